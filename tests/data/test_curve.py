import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskpremia as rp
from tests.data.made import LABELS, YEARS, assert_same, yields

FRAME = yields()
LONG = FRAME.reset_index().melt("date", var_name="maturity", value_name="yield")


@pytest.mark.parametrize(
    "frame",
    [
        FRAME.reset_index(),
        FRAME.reset_index().sample(frac=1, random_state=0),
        FRAME.to_period("M"),
        FRAME.tz_localize("Asia/Tokyo"),
        FRAME.set_axis(FRAME.index.date),
        FRAME.set_axis(YEARS, axis=1),
        FRAME.astype("Float64"),
        FRAME.astype("float32"),
        FRAME.astype(object),
        LONG,
        LONG.set_index(["date", "maturity"]),
    ],
)
def test_any_frame(frame):
    assert_same(rp.Curve(frame), FRAME)


@pytest.mark.parametrize(
    ("freq", "frequency"),
    [
        ("B", "daily"),
        ("W-FRI", "weekly"),
        ("BME", "monthly"),
        ("QS", "quarterly"),
        ("YE", "annual"),
    ],
)
@given(dropped=st.sets(st.integers(1, 38), max_size=10))
def test_a_dropped_date_is_a_gap(freq, frequency, dropped):
    kept = sorted(set(range(40)) - dropped)
    frame = yields(freq=freq).iloc[kept]
    curve = rp.Curve.from_arrays(frame.index, YEARS, frame)
    assert (curve.frequency, curve.steps.tolist()) == (frequency, kept)


def test_a_week_moved_by_a_holiday_keeps_its_step():
    frame = yields(freq="W-FRI")
    curve = rp.Curve(frame.rename({frame.index[5]: frame.index[5] + pd.Timedelta(days=3)}))
    assert (curve.frequency, curve.steps.tolist()) == ("weekly", list(range(40)))


def test_weekends_are_left_out_of_a_daily_curve():
    frame = yields(freq="D")
    curve = rp.Curve(frame)
    assert_same(curve, frame[frame.index.day_of_week < 5])
    assert "10 dates that fall on weekends" in curve.describe()["Notes"]


def test_resampling_picks_dates_and_never_fills():
    frame = yields(100, "B").drop(pd.Timestamp("2001-01-17"))
    weekly, monthly = (rp.Curve(frame).resample(to) for to in ("weekly", "monthly"))
    assert_same(weekly, frame[frame.index.day_of_week == 2])
    assert weekly.steps[:4].tolist() == [0, 1, 3, 4]
    assert_same(monthly, frame.loc[pd.date_range("2001-01", periods=4, freq="BME")])
    with pytest.raises(rp.DataError, match="cannot be made"):
        monthly.resample("weekly")


def test_cutting():
    curve = rp.Curve(FRAME)
    assert_same(curve.between("2001Q3", 2002), FRAME["2001-07":"2002-12"])
    assert curve.between("2002-03", "2002-03").frequency == "monthly"
    assert curve.select([10, 0.25]).maturities.tolist() == [0.25, 10]
    with pytest.raises(rp.DataError, match="2001-01-31 to 2004-04-30"):
        curve.between(2010)
    with pytest.raises(rp.OptionError, match="no maturity of 7y"):
        curve.select([7])


def test_a_curve_survives_json_and_its_own_frame():
    frame = FRAME.set_axis(["3y", "6y", "12y", "24y", "36y"], axis=1)
    frame.iloc[3, 2] = np.nan
    curve = rp.Curve(frame, compounding="annual")
    saved = rp.Curve.from_dict(json.loads(json.dumps(curve.to_dict(), allow_nan=False)))
    assert saved.source == curve.source
    for again in (saved, rp.Curve(curve.yields)):
        pd.testing.assert_frame_equal(again.yields, curve.yields, check_exact=True)


def test_a_curve_cannot_be_changed():
    curve = rp.Curve(FRAME)
    copy = curve.yields
    copy.iloc[0, 0] = 99
    assert_same(curve, FRAME)
    with pytest.raises(ValueError, match="read-only"):
        curve.values[0, 0] = 99


def test_wrong_arguments():
    with pytest.raises(rp.OptionError, match="percent, decimal, bp"):
        rp.Curve(FRAME, units="pct")
    with pytest.raises(rp.DataError, match="DataFrame"):
        rp.Curve("yields.csv")
    for undated in (FRAME.reset_index(drop=True), FRAME.iloc[:0], pd.DataFrame()):
        with pytest.raises(rp.DataError, match="no rows with dates"):
            rp.Curve(undated)


def test_maturities_may_be_labels():
    assert rp.Curve(yields()).select(["3m", 10]).maturities.tolist() == [0.25, 10]


@pytest.mark.parametrize(
    ("start", "end", "option"), [(None, 1990, "`estimate_end`"), (2030, None, "`start`")]
)
def test_dates_outside_the_curve_name_the_option_at_fault(start, end, option):
    with pytest.raises(rp.DataError, match=option):
        rp.Curve(yields()).between(start, end)


def test_a_month_ends_on_its_last_date_with_long_yields():
    frame = yields(90, "B")
    frame.loc["2001-01-31", LABELS[1:]] = frame.loc["2001-02-15":, "10y"] = np.nan
    frame.loc["2001-03-30", "3m"] = np.nan
    ends = ["2001-01-30", "2001-02-28", "2001-03-30", "2001-04-30"]
    for count in range(1, 5):  # later data change no earlier choice
        monthly = rp.Curve(frame[: ends[count - 1][:7]]).resample("monthly")
        assert monthly.dates.strftime("%Y-%m-%d").tolist() == ends[:count]


def test_acm_is_the_same_on_a_daily_curve_and_on_its_month_ends(real_data):
    daily = rp.us.curve(real_data / "us")
    monthly = rp.ACMModel().fit(daily.resample("monthly")).decompose(10)
    same = rp.ACMModel().fit(daily).decompose(10).loc[monthly.index]
    pd.testing.assert_frame_equal(same, monthly, atol=1e-8)


def test_a_typed_frame_never_loads_the_table_reader():
    code = (
        "import sys, riskpremia as rp; from tests.data.made import LABELS, forecasts, yields; "
        "rp.Curve(yields()); rp.Curve(yields().reset_index()); rp.Surveys(forecasts()); "
        "sys.exit(any('parsing' in name and 'riskpremia' in name or name == 'numba' "
        "for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_nothing_that_a_curve_hands_out_can_change_it():
    frame = yields()
    curve = rp.Curve(frame)
    frame.iloc[0] = 0
    curve.dates.name = curve.yields.index.name = "other"
    for array in (curve.values, curve.maturities, curve.steps, curve.counts, curve.dates.values):
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
    assert curve.dates.name == "date"
    assert_same(curve, yields())
