import numpy as np
import pandas as pd

from riskpremia.report.chartdata import ChartData
from riskpremia.report.drawing import lines


def test_a_daily_series_takes_under_three_characters_a_date_and_is_stored_once():
    days = pd.bdate_range("1990", "2025")
    walk = pd.Series(np.random.default_rng(0).normal(0, 0.04, len(days)).cumsum(), days, name="A")
    data = ChartData(credit="")
    for title in ("One", "Another"):
        data.describe(lines(walk, title=title, y_title="%"))
    assert len(data.columns) == 2  # the dates and the values
    assert sum(len(column["bytes"]) for column in data.columns) < 3 * len(days)
