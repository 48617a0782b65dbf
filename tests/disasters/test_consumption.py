import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.disasters.consumption import annual_levels


def test_quarters_are_averaged_over_whole_years_and_divided_by_population(tmp_path):
    quarters = pd.period_range("1999Q4", "2002Q2", freq="Q")
    rows = [f"{quarter};{100 + n},5;2" for n, quarter in enumerate(quarters)]
    path = tmp_path / "accounts.csv"
    path.write_text("\n".join(["Quarter;Spending;People", *rows]))
    assert rp.read_consumption(path, population="people").to_dict() == {2000: 51.5, 2001: 53.5}
    with pytest.raises(rp.DataError, match=r"--column.*Spending"):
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
