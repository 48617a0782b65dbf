import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from tests.data.made import forecasts, save


def named(surveys):
    return [(cell.date, cell.series) for cell in surveys.left_out]


@pytest.mark.parametrize("row", [0, 2, 30, 32, 57, 59])
@pytest.mark.parametrize("factor", [100, 10, 0.1, -1, 0])
def test_a_slipped_forecast_is_left_out(row, factor):
    rows = forecasts()
    rows.loc[row, "value"] *= factor
    surveys = rp.Surveys(rows)
    assert named(surveys) == [(f"{rows['date'][row]:%Y-%m-%d}", rows["series"][row])]
    assert surveys.left_out[0].place == f"The data frame, row {row + 1}, column 'value'"
    assert surveys.rows["value"].tolist() == rows["value"].drop(row).tolist()
    assert len(rp.Surveys(rows, keep_outliers=True)) == 60


def test_one_digit_of_a_long_forecast():
    rows = forecasts()
    rows.loc[32, "value"] += 1
    assert named(rp.Surveys(rows)) == [("2003-08-15", "long")]


@pytest.mark.parametrize("slipped", [[30, 31, 32], [29, 32]], ids=["a round", "two rounds"])
def test_slips_that_support_each_other(slipped):
    rows = forecasts()
    rows.loc[slipped, "value"] *= 10
    assert rp.Surveys(rows).rows["value"].tolist() == rows["value"].drop(slipped).tolist()


@pytest.mark.parametrize("series", [["near", "next", "long"], ["long"]])
def test_a_last_round_that_nothing_contradicts_but_the_past_is_refused(series):
    rows = forecasts()
    rows.loc[57:, "value"] *= 10
    rows = rows[rows["series"].isin(series)]
    with pytest.raises(rp.DataError, match=r"row \d+, .*2005-11-15.*keep_outliers"):
        rp.Surveys(rows)
    assert len(rp.Surveys(rows, end="2005-10")) == 19 * len(series)


@pytest.mark.parametrize("rounds", [11, 12, 20])
@pytest.mark.parametrize("series", [["near", "next", "long"], ["near"]])
def test_a_collapse_of_forecasts_is_news(rounds, series):
    rows = forecasts(level=1.7)
    rows.loc[30:, "value"] *= np.tile([0.1, 0.15, 0.8], 10)
    rows = rows[: 3 * rounds]
    assert rp.Surveys(rows[rows["series"].isin(series)]).left_out == ()


def test_a_calendar_years_forecast_jumps_in_january():
    rows = forecasts()
    near = rows["series"] == "near"
    rows.loc[near, ["start", "end"]] = -0.1, 0.9
    rows.loc[near & (rows.index < 57), "value"] -= 3
    assert rp.Surveys(rows).left_out == ()


def test_a_noisy_series_may_jump_further():
    rows = forecasts(40, level=5)
    rows["value"] += np.random.default_rng(0).normal(0, 0.6, len(rows))
    assert rp.Surveys(rows).left_out == ()


def test_no_round_of_the_spf_is_doubted_when_it_is_the_latest(real_data):
    rows = rp.us.surveys(real_data / "us", series="all", keep_outliers=True).rows
    for end in pd.to_datetime(["2008-03", "2009-03", "2020-06", "2022-06", "2023-03", "2026-01"]):
        assert rp.Surveys(rows[rows["date"] < end]).left_out == ()


@pytest.mark.parametrize("wrong", [slice(0, 36), slice(-15, None)])
def test_other_units_outside_the_dates_asked_for_refuse_nothing(tmp_path, wrong):
    rows = forecasts(30)
    rows.iloc[wrong, rows.columns.get_loc("value")] /= 100
    path = save(tmp_path, rows, index=False)
    with pytest.raises(rp.DataError, match="hundredfold"):
        rp.read_surveys(path)
    surveys = rp.read_surveys(path, start="2004", end="2006")
    assert (len(surveys.rows), surveys.left_out) == (36, ())
