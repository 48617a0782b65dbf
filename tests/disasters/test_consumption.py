from functools import partial

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.disasters.consumption import annual_levels
from riskpremia.disasters.outliers import suspect_moves


def test_quarters_are_averaged_over_whole_years_and_divided_by_population(tmp_path):
    quarters = pd.period_range("1999Q4", "2002Q2", freq="Q")
    rows = [f"{quarter};{100 + n},5;2" for n, quarter in enumerate(quarters)]
    path = tmp_path / "accounts.csv"
    path.write_text("\n".join(["Quarter;Spending;People", *rows]))
    assert rp.read_consumption(path, population="people").to_dict() == {2000: 51.5, 2001: 53.5}
    with pytest.raises(rp.DataError, match=r"`column`.*Spending"):
        rp.read_consumption(path)


def test_years_periods_and_dates_give_the_same_levels():
    days = pd.to_datetime(["2001-07-01", "2000-07-01", "2002-07-01"])
    for index in (days, days.to_period("Y"), days.year, days.tz_localize("UTC")):
        found = annual_levels(pd.Series([101, 100, 103], index))
        assert found.to_dict() == {2000: 100, 2001: 101, 2002: 103}


@pytest.mark.parametrize(
    ("values", "index", "cause"),
    [
        ([2.1, -0.5, 1.9], [2000, 2001, 2002], "not growth rates"),
        ([2.1, 0.4, 1.9], [2000, 2001, 2002], "not growth rates"),
        ([100, np.nan, 102], [2000, 2001, 2002], "missing or incomplete in 2001"),
        ([100, 101, 102], [2000, 2000, 2001], "two values for 2000"),
        ([100], [2000], "at least 2"),
        ([100, 101], ["a", "b"], "not indexed"),
        ([100, 101, 102], pd.date_range("2000-01-03", periods=3), "not annual"),
    ],
)
def test_a_series_that_would_mislead_is_refused(values, index, cause):
    with pytest.raises(rp.DataError, match=cause):
        annual_levels(pd.Series(values, index))


def test_us_consumption_is_in_dollars_per_head(tmp_path):
    (tmp_path / "PCECCA.csv").write_text("DATE,PCECCA\n2000-01-01,9000\n2001-01-01,9300\n")
    people = "DATE,B230RC0A052NBEA\n2000-01-01,300000\n2001-01-01,300000\n2002-01-01,301000\n"
    (tmp_path / "B230RC0A052NBEA.csv").write_text(people)
    assert rp.us_consumption(tmp_path).to_dict() == pytest.approx({2000: 30_000, 2001: 31_000})


def test_a_bad_cell_of_population_names_the_file_once(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("Year;Real;People\n2000;1000;10,000\n2001;1020;10,100\n2002;1040;10,200\n")
    with pytest.raises(rp.DataError) as refusal:
        rp.read_consumption(path, column="Real", population="People")
    assert str(refusal.value).count("mine.csv") == 1


def history(tmp_path, changes=(), *, periods=40, per_year=1, slipped=None):
    """A file of steady growth from 1960, with these log changes added by period."""
    noise = np.random.default_rng(0).standard_normal(periods)
    growth = pd.Series((0.02 + 0.015 * noise) / per_year).add(pd.Series(changes), fill_value=0)
    dates = pd.period_range("1960", periods=periods, freq="Y" if per_year == 1 else "Q")
    frame = pd.DataFrame({"Real": 100 * np.exp(growth.cumsum().to_numpy(float)), "People": 5.0})
    if slipped:
        frame.loc[slipped[0], "People"] = slipped[1]
    frame.set_axis(dates.astype(str)).rename_axis("Date").to_csv(tmp_path / "history.csv")
    return partial(rp.read_consumption, tmp_path / "history.csv", column="Real")


@pytest.mark.parametrize(
    ("changes", "per_year", "named"),
    [
        ({20: 0.18, 21: -0.18}, 1, r"in 1980, and back"),  # 3,819 for 3,189
        ({20: -0.3, 21: 0.3}, 1, r"in 1980, and back"),
        ({20: -0.5}, 1, r"\(-38%\) in 1980, amid"),
        ({20: 0.25}, 1, "in 1980"),
        ({39: -0.4}, 1, "in 1999"),
        ({21: -0.5, 22: 0.5}, 4, "in 1965Q2"),  # only 10% of the year's average
    ],
)
def test_a_slip_or_a_break_is_refused_unless_kept_or_cut_off(tmp_path, changes, per_year, named):
    read = history(tmp_path, changes, per_year=per_year)
    with pytest.raises(rp.DataError, match=f"{named}.*keep.outliers"):
        read()
    assert len(read(keep_outliers=True)) == 40 / per_year
    assert read(end=1964).index.tolist() == [1960, 1961, 1962, 1963, 1964]


def test_a_slip_in_population_is_refused(tmp_path):
    with pytest.raises(rp.DataError, match=r"Population goes from 5 to 6.*1970"):
        history(tmp_path, slipped=(10, 6))(population="People")


@pytest.mark.parametrize(
    "changes",
    [
        {20: -0.09, 21: -0.06, 22: -0.12, 23: -0.05, 24: 0.05},  # a depression
        {19: -0.1, 20: -0.2, 21: -0.45, 22: 0.35, 23: 0.15},  # a war, and the recovery
        {20: -0.5, 21: -0.15, 22: -0.05},  # a civil war
        {20: -0.16, 21: 0.05, 22: 0.05},  # a pandemic
    ],
)
def test_real_disasters_stay_in(tmp_path, changes):
    growth = np.log(history(tmp_path, changes)()).diff()
    assert growth[1980] == pytest.approx(changes[20] + 0.02, abs=0.04)


def test_a_lockdown_quarter_stays_in_and_is_named(tmp_path):
    with pytest.warns(UserWarning, match="1965Q2"):
        assert len(history(tmp_path, {21: -0.27, 22: 0.2}, per_year=4)()) == 10


def test_seasons_and_us_history_are_not_outliers(real_data):
    assert not list(suspect_moves(rp.us_consumption(real_data / "us")))
    seasons = pd.Series(np.tile([100.0, 101, 100, 118], 20))
    assert not list(suspect_moves(seasons, 4))
