import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.data.splicing import extend_curve, extend_surveys
from tests.data.made import assert_same, forecasts, save, yields


@pytest.fixture(scope="module")
def daily():
    dates = pd.bdate_range("2020", "2021-06-16")
    walk = 0.03 * np.random.default_rng(0).standard_normal((len(dates), 4)).cumsum(axis=0)
    return pd.DataFrame(3 + walk, dates, [0.25, 2, 5, 10])


@pytest.mark.parametrize("every", ["W-FRI", "W-WED", "BME", "BQE"])
def test_daily_rows_continue_the_models_own_dates(daily, every):
    wanted = daily.asfreq(every)
    extended = extend_curve(rp.Curve(wanted[:"2020-12"]), rp.Curve(daily))
    assert list(extended.dates) == list(wanted.index)
    np.testing.assert_array_equal(extended.values, wanted)


def test_daily_rows_never_replace_other_dates(daily):
    with pytest.raises(rp.DataError, match="may be averages"):
        extend_curve(rp.Curve(daily[:"2020-12"].resample("MS").mean()), rp.Curve(daily))
    monthly = rp.Curve(daily[:"2020-12"].asfreq("BME"))
    for rows in (daily["2020-12-15":"2020-12-15"], daily["2021-01-04":"2021-01-08"]):
        with pytest.raises(rp.DataError, match="none that is due"):
            extend_curve(monthly, rp.Curve(rows))


def test_one_row_may_lack_a_yield_or_correct_one(daily):
    held = rp.Curve(daily[:-1])
    added = extend_curve(held, rp.Curve(daily[-1:].drop(columns=0.25)))
    np.testing.assert_array_equal(added.values[-1], [np.nan, *daily.iloc[-1, 1:]])
    corrected = daily[-2:-1] + np.array([0, 0, 0, 0.4])
    np.testing.assert_array_equal(extend_curve(held, rp.Curve(corrected)).values[-1:], corrected)
    with pytest.raises(rp.DataError, match="same curve"):
        extend_curve(held, rp.Curve(daily[-2:-1] + 1))


DAYS = yields(80, "B")
HELD = rp.Curve(DAYS[:-1])


def changed(frame, row, column, value):
    frame = frame.copy()
    frame.iloc[row, column] = value
    return frame


@pytest.mark.parametrize("rows", [1, 2, 5, 80])
def test_a_new_slip_is_left_out_however_many_rows_come_with_it(rows):
    extended = extend_curve(HELD, rp.Curve(changed(DAYS, -1, 4, 6.2)[-rows:]))
    assert_same(extended, changed(DAYS, -1, 4, np.nan))
    assert [(cell.series, cell.value) for cell in extended.left_out] == [("10y", 6.2)]
    corrected = extend_curve(extended, rp.Curve(DAYS[-rows:]))
    assert_same(corrected, DAYS)
    assert corrected.left_out == ()
    assert extend_curve(extended, rp.Curve(DAYS[-2:-1])).left_out == extended.left_out


@pytest.mark.parametrize("rows", [1, 2])
def test_a_new_row_that_jumps_is_refused_unless_it_is_vouched_for(rows):
    jumped = changed(DAYS, -1, slice(None), DAYS.iloc[-1] + 1.5)
    with pytest.raises(rp.DataError, match=r"2001-04-20.*keep_outliers"):
        extend_curve(HELD, rp.Curve(jumped[-rows:]))
    assert_same(extend_curve(HELD, rp.Curve(jumped[-rows:], keep_outliers=True)), jumped)


@pytest.mark.parametrize("overlap", [0, 3])
def test_new_rows_that_go_on_at_another_level_are_refused(overlap):
    other = changed(DAYS, slice(60, None), slice(None), DAYS[60:] + 1.5)
    new = rp.Curve(other[60 - overlap :], keep_outliers=True)
    with pytest.raises(rp.DataError, match="same curve"):
        extend_curve(rp.Curve(DAYS[:60]), new.with_source(HELD.source))


@pytest.mark.parametrize("rows", [slice(70, 71), slice(60, None)])
def test_a_slip_never_replaces_a_stored_yield(rows):
    extended = extend_curve(rp.Curve(DAYS), rp.Curve(changed(DAYS, 70, 2, 44.0)[rows]))
    assert_same(extended, DAYS)
    assert [cell.value for cell in extended.left_out] == [44]


def test_the_next_day_can_show_that_the_last_was_wrong():
    spiked = changed(DAYS, -2, slice(None), DAYS.iloc[-2] + 0.8)
    extended = extend_curve(rp.Curve(spiked[:-1]), rp.Curve(DAYS[-1:]))
    assert_same(extended, DAYS.drop(DAYS.index[-2]))


def test_a_stored_slip_goes_when_the_file_shows_it_unless_it_was_vouched_for():
    slipped = changed(DAYS, 50, 2, 44.0)
    vouched = rp.Curve(slipped[:-1], keep_outliers=True)
    kept = extend_curve(vouched, rp.Curve(slipped))
    assert (kept.values[50, 2], kept.left_out) == (44, ())
    unscreened = vouched.with_source(HELD.source)
    assert_same(extend_curve(unscreened, rp.Curve(slipped)), changed(DAYS, 50, 2, np.nan))


@pytest.mark.parametrize("rows", [1, 5])
@pytest.mark.parametrize("layout", ["frame", "wide", "long"])
def test_an_emptied_cell_removes_the_stored_yield(tmp_path, rows, layout):
    emptied = changed(DAYS, -1, 3, np.nan)
    new = emptied[-rows:]
    if layout == "long":
        new = new.rename_axis(columns="maturity").stack().rename("yield")
    new = rp.Curve(new) if layout == "frame" else rp.read_curve(save(tmp_path, new))
    extended = extend_curve(rp.Curve(DAYS), new)
    assert_same(extended, emptied)
    assert [(cell.series, cell.value) for cell in extended.left_out] == [("5y", DAYS.iloc[-1, 3])]


def test_an_emptied_row_removes_its_date():
    new = rp.Curve(changed(DAYS, -2, slice(None), np.nan)[-5:])
    assert_same(extend_curve(rp.Curve(DAYS), new), DAYS.drop(DAYS.index[-2]))


def test_a_cell_that_no_file_has_removes_nothing(tmp_path):
    files = [save(tmp_path, DAYS.iloc[:, :4], "a.csv"), save(tmp_path, DAYS["10y"][-5:], "b.csv")]
    assert_same(extend_curve(HELD, rp.read_curve(files)), DAYS)


def test_future_dates_are_refused_but_the_running_month_is_not():
    today = pd.Timestamp.today().normalize()
    months = yields().set_axis(pd.period_range(end=today, periods=40, freq="M"))
    held = rp.Curve(months[:-1])
    assert len(extend_curve(held, rp.Curve(months[-2:]))) == 40
    with pytest.raises(rp.DataError, match="future"):
        extend_curve(held, rp.Curve(months[-2:].shift(2, freq="M")))
    with pytest.raises(rp.DataError, match="future"):
        late = forecasts()[-1:].assign(date=today + pd.Timedelta(days=3))
        extend_surveys(rp.Surveys(forecasts()), rp.Surveys(late))


def test_surveys_merge_round_by_round():
    rows = forecasts()
    new = rows.loc[[5, 32, 59]].assign(value=rows["value"] + 0.1)
    new.loc[32, "date"] -= pd.Timedelta(days=12)  # its release date was corrected
    rows.loc[new.index] = new
    merged = extend_surveys(rp.Surveys(forecasts()[:-1]), rp.Surveys(new))
    pd.testing.assert_frame_equal(merged.rows, rp.Surveys(rows).rows)


@pytest.mark.parametrize("given", [slice(59, 60), slice(None)])
@pytest.mark.parametrize("held", [59, 60])
def test_a_slipped_forecast_neither_enters_nor_replaces_one(given, held):
    rows = forecasts()
    merged = extend_surveys(rp.Surveys(rows[:held]), rp.Surveys(changed(rows, 59, 4, 45.0)[given]))
    assert sorted(merged.rows["value"]) == sorted(rows["value"][:held])
    assert [cell.value for cell in merged.left_out] == [45]
    assert extend_surveys(merged, rp.Surveys(rows[-1:])).left_out == ()


@pytest.mark.parametrize("layout", ["frame", "file"])
def test_an_emptied_forecast_is_removed(tmp_path, layout):
    rows = forecasts()
    new = changed(rows, 58, 4, np.nan)[-3:]
    new = rp.Surveys(new) if layout == "frame" else rp.read_surveys(save(tmp_path, new))
    merged = extend_surveys(rp.Surveys(rows), new)
    assert merged.rows["value"].tolist() == rows["value"].drop(58).tolist()
    assert [(cell.series, cell.value) for cell in merged.left_out] == [("next", rows["value"][58])]


def day_by_day(frame, first):
    held = rp.Curve(frame[:first])
    for row in range(first, len(frame)):
        held = extend_curve(held, rp.Curve(frame[row : row + 1], units="percent"))
    return held


def test_one_maturity_that_moves_for_good_is_taken_after_five_days():
    frame = yields(60, "B")
    frame.iloc[40:, 4] += 1
    held = day_by_day(frame, 40)
    assert len(held.left_out) == 5
    np.testing.assert_array_equal(held.values[45:], frame[45:])


def test_one_maturity_that_stays_in_other_units_is_refused():
    frame = yields(60, "B")
    frame.iloc[40:, 4] /= 10
    with pytest.raises(rp.DataError, match="alone, and stays there"):
        day_by_day(frame, 40)


def test_a_bill_may_jump_in_an_update_as_at_a_debt_ceiling():
    frame = yields(41, "B").rename(columns={"3m": "1m"})
    frame.iloc[-1, 0] += 1.2
    np.testing.assert_array_equal(day_by_day(frame, 40).values, frame)
