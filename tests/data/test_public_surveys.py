"""The ECB's survey, the FOMC's dots, and tables under other people's headings."""

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from tests.data.made import ecb_round, save

HEADINGS = """\
,Indicador,Data,Referencia,Media,Mediana
0,Selic,2021-03-05,2021,4.1,4.0
1,Selic,2021-03-05,2022,5.6,5.5
"""


def windows(surveys):
    """Each series' first and last day, and its value."""
    rows = surveys.rows.set_index("series")
    edges = (
        rows["date"] + pd.to_timedelta((365.25 * rows[e]).round(), "D") for e in ("start", "end")
    )
    found = zip(*(edge.astype(str) for edge in edges), rows["value"].round(4), strict=True)
    return dict(zip(rows.index, found, strict=True))


def test_a_round_of_the_ecbs_survey(tmp_path):
    surveys = rp.read_surveys(save(tmp_path, ecb_round(pd.Period("2023Q1")), "2023Q1.csv"))
    inflation = round(100 * np.log(1.02), 4)
    assert windows(surveys) == {
        "HICP year +1": ("2023-07-01", "2024-07-01", inflation),
        "HICP 12 months +0": ("2023-01-01", "2024-01-01", inflation),
        "HICP long run": ("2026-07-01", "2027-07-01", inflation),
        "MRO quarter +1": ("2023-04-01", "2023-07-01", 3),
        "MRO year +2": ("2025-01-01", "2026-01-01", 3),
    }
    assert len(surveys.select(variable="policy_rate")) == 2
    assert set(surveys.rows["date"]) == {pd.Timestamp("2023-02-15")}


def test_a_round_must_be_named_and_whole(tmp_path):
    text = ecb_round(pd.Period("2023Q1"))
    with pytest.raises(rp.DataError, match="which round"):
        rp.read_surveys(save(tmp_path, text, "latest.csv"))
    with pytest.raises(rp.DataError, match="row 3 is damaged"):
        rp.read_surveys(save(tmp_path, text.replace("1.8", "x"), "2023Q1.csv"))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (
            "date,midpoint,2024,longer_run|2023-06-14,5.125,3,|2023-06-14,4.625,2,1|2023-06-14,2.5,1,4",
            "a.csv",
        ),
        (
            "Midpoint of target range (Percent),2024,Longer run|5.125,3,|4.625,2,1|2.5,1,4",
            "dots20230614.csv",
        ),
    ],
)
def test_the_dots_give_their_medians(tmp_path, text, name):
    assert windows(rp.read_surveys(save(tmp_path, text.replace("|", "\n"), name))) == {
        "dots year +1": ("2024-12-31", "2024-12-31", 4.875),
        "dots longer run": ("2028-06-13", "2033-06-13", 2.5),
    }


def test_other_headings(tmp_path):
    path, columns = save(tmp_path, HEADINGS), {"date": "Data", "value": "Mediana"}
    with pytest.raises(rp.DataError, match="`columns="):
        rp.read_surveys(path)
    with pytest.raises(rp.DataError, match="what is forecast"):
        rp.read_surveys(path, columns=columns | {"period": "Referencia"})
    average = rp.read_surveys(path, columns=columns | {"period": "Referencia"}, variable="10y")
    assert windows(average)["10y yield year +1"] == ("2022-01-01", "2023-01-01", 5.5)
    point = rp.read_surveys(
        path, columns=columns | {"period_end": "Referencia", "variable": "Indicador"}
    )
    assert windows(point)["policy_rate end of year +1"] == ("2022-12-31", "2022-12-31", 5.5)


def test_forecasts_of_any_rate_survive_a_frame_and_saving(tmp_path):
    variables = {"3m": 0.25, "Bank Rate": 0, "10-year yield": 10, "2y": 2, "yield": 5}
    frame = pd.DataFrame({"date": "2024-01-26", "variable": list(variables), "horizon": "1y"})
    surveys = rp.read_surveys(save(tmp_path, frame.assign(value=3.0, maturity="5y"), index=False))
    assert surveys.rows["maturity"].tolist() == list(variables.values())
    assert surveys.rows["variable"].tolist() == ["short_rate", "policy_rate", *3 * ["yield"]]
    for again in (rp.Surveys(surveys.rows), rp.Surveys.from_dict(surveys.to_dict())):
        pd.testing.assert_frame_equal(again.rows, surveys.rows)
    with pytest.raises(rp.DataError, match="no known variable"):
        rp.Surveys(frame.assign(value=3.0, variable="5y breakeven"))


def test_the_real_rounds(real_data):
    rows = rp.read_surveys(real_data / "formats" / "ecb_spf").select("MRO quarter +0").rows
    assert len(rows) == 63
    assert rows.set_index("date")["value"]["2017":"2019"].abs().max() < 0.05  # the rate was zero
