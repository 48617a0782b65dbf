from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.studies.staleness import lagging, too_old


@pytest.mark.parametrize(
    ("every", "limit", "allowed"), [("B", None, 14), ("W", None, 18), ("W", 3, 3), ("B", 0, 0)]
)
def test_data_are_stale_from_the_day_after_their_limit(every, limit, allowed):
    dates = pd.date_range("2020", periods=30, freq=every)
    last_good_day = dates[-1].date() + timedelta(allowed)
    assert too_old(dates, last_good_day, limit) == []
    assert f"{allowed + 1} days ago" in too_old(dates, last_good_day + timedelta(1), limit)[0]


@pytest.mark.parametrize(("waited", "stale"), [(180, False), (181, True)])
def test_a_survey_is_stale_after_one_and_a_half_intervals_and_a_month(waited, stale):
    rounds = pd.date_range("2020", periods=6, freq="100D")
    question = {"variable": "short_rate", "start": 1.0, "end": 1.0, "value": 2.0, "series": "a"}
    surveys = rp.Surveys.from_rows(pd.DataFrame({"date": rounds, **question}))
    dates = pd.date_range(end=rounds[-1] + timedelta(waited), periods=9, freq="7D")
    curve = rp.Curve.from_arrays(dates, [1, 10], np.ones((9, 2)))
    assert len(lagging(curve, surveys)) == stale
