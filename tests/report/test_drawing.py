import io
import re

import altair as alt
import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.report.drawing import bars, choice, histogram, lines, multiples, points

BANDED = pd.DataFrame({"A": [1.0, 2], "A_lower": [0, 1], "A_upper": [2, 3], "B_lower": [3, 1]})


def svg(chart):
    text = io.StringIO()
    chart.save(text, format="svg")
    return text.getvalue()


def test_every_kind_of_chart_is_valid_vega_lite_and_can_be_joined():
    dated = BANDED.set_axis(pd.to_datetime(["2020", "2021"]))
    shade = pd.Series([True, False], dated.index)
    line = lines(dated, title="", y_title="", dots=dated["A"], shade=shade, levels=[0])
    panels = multiples([line, points(BANDED, title="", y_title="")], title="").to_altair()
    bar = bars(BANDED, title="", value_title="").to_altair()
    joined = panels & (bar | histogram([1, 2], title="", x_title="", mark=1).to_altair())
    assert len(joined.to_dict(validate=True)["vconcat"]) == 2
    assert svg(joined).count("mark-line") == 2


def test_the_public_charts_are_altair_charts_that_can_be_changed():
    sample = rp.samples.termpremium(start="2020", every="ME")
    fit = rp.AffineModel().fix(sample.params, sample.curve, sample.surveys)
    chart = rp.charts.decomposition(fit, 5)
    assert isinstance(chart, alt.LayerChart)
    assert chart.title.text == "The 5-year yield and its parts"
    changed = chart.properties(title="Mine", width=300).interactive().configure_axis(grid=False)
    assert ">Mine<" in svg(changed)
    assert isinstance(rp.charts.survey_fit(fit), alt.ConcatChart)
    assert not hasattr(rp.charts, "pie")


def test_limits_are_a_band_only_beside_their_series():
    traces = lines(BANDED, title="", y_title="").plots[0].traces
    assert [(trace.label, trace.bands) for trace in traces] == [("A", ["band"]), ("B_lower", [])]


@pytest.mark.parametrize("scale", [1e-6, 1, 1e12])
def test_inline_data_keep_six_figures_at_any_scale(scale):
    frame = pd.DataFrame({"a.b": scale * np.array([1.23456789, -0.5])})
    [layer] = lines(frame, title="", y_title="").to_vega_lite()["layer"]
    back = pd.read_csv(io.StringIO(layer["data"]["values"]))
    np.testing.assert_allclose(back["y"], frame["a.b"], rtol=1e-5)


def test_lines_break_at_long_gaps_and_not_at_holidays():
    def pieces(days):
        chart = lines(pd.Series(1.0, days), title="", y_title="").to_altair()
        return len(re.findall("mark-line role-mark", svg(chart)))

    days = pd.bdate_range("2020", "2023")
    assert pieces(days.delete(range(100, 110))) == 1
    assert pieces(days[days.year != 2021]) == 2


def test_a_choice_is_exported_as_the_chart_that_it_opens_with():
    charts = {name: lines(BANDED, title=name, y_title="") for name in ("a", "b")}
    assert choice(charts, label="Pick", shown="b").to_vega_lite() == charts["b"].to_vega_lite()
