import numpy as np
import pandas as pd
import pytest

from riskpremia import OptionError
from riskpremia.studies.changes import period_changes


def rising(dates):
    return pd.DataFrame({"a": np.arange(len(dates)) / 100}, dates)


def starts(table):
    return table["from"].dt.strftime("%Y-%m-%d").to_dict()


def test_daily_changes_reach_back_over_weekends_and_holidays():
    dates = pd.bdate_range("2024-04-01", "2024-06-03").drop("2024-05-27")
    table = period_changes(rising(dates), {"then": "2024-04"})
    assert starts(table) == {
        "day": "2024-05-31",
        "week": "2024-05-24",
        "month": "2024-05-03",
        "then": "2024-04-30",
    }
    assert table["a"].tolist() == pytest.approx([1, 5, 20, 23])


def test_month_ends_of_different_lengths():
    table = period_changes(rising(pd.date_range("2020", "2023-03", freq="ME")))
    assert starts(table) == {"month": "2023-01-31", "quarter": "2022-11-30", "year": "2022-02-28"}


def test_quarterly_data_have_no_monthly_change():
    assert list(period_changes(rising(pd.date_range("2020", "2024", freq="QS"))).index) == [
        "quarter",
        "year",
    ]


@pytest.mark.parametrize("when", ["2019", "2030-01-01", "soon"])
def test_a_date_outside_the_data_is_refused(when):
    with pytest.raises(OptionError, match=when):
        period_changes(rising(pd.bdate_range("2020", "2021")), {"then": when})


def test_a_change_across_a_gap_is_not_called_a_day_or_a_month():
    dates = pd.bdate_range("2023", "2024-12-31").append(pd.DatetimeIndex(["2025-05-30"]))
    assert starts(period_changes(rising(dates))) == {"year": "2024-05-30"}
