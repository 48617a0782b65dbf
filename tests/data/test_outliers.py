import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskpremia as rp
from riskpremia.data.source import Source
from tests.data.made import LABELS, assert_same, save, yields


def named(data):
    return [(cell.date, cell.series) for cell in data.left_out]


def days(frame, rows):
    return frame.index[rows].strftime("%Y-%m-%d").tolist()


@given(
    st.integers(0, 39),
    st.integers(0, 4),
    st.sampled_from([-3.5, 2.5, 4, 12]),
    st.sampled_from([100, 10, 0.1, 0.01, -1, 0]),
    st.sampled_from(["B", "ME"]),
)
def test_one_slipped_cell_is_left_out_and_no_other(row, column, level, factor, freq):
    frame = yields(freq=freq, level=level)
    frame.iloc[row, column] *= factor
    curve = rp.Curve(frame)
    assert named(curve) == [(*days(frame, [row]), LABELS[column])]
    assert curve.left_out[0].value == frame.iloc[row, column]
    frame.iloc[row, column] = np.nan
    assert_same(curve, frame)


@pytest.mark.parametrize("row", [0, 17, -1])
@pytest.mark.parametrize("slip", ["digit", "copy", "low rates"])
def test_small_slips(row, slip):
    frame = yields(freq="B", level=-0.3 if slip == "low rates" else 4).rolling(5).mean()[4:]
    was = frame.iloc[row]
    frame.iloc[row, 4] = {"digit": was["10y"] + 0.4, "copy": was["5y"]}.get(slip, was["10y"] / 10)
    assert named(rp.Curve(frame)) == [(*days(frame, [row]), "10y")]


def test_a_slip_is_named_with_its_cell_and_what_it_should_be(tmp_path):
    frame = yields() / 100
    right = 100 * frame.iloc[3, 1]
    frame.iloc[3, 1] *= 100
    curve = rp.read_curve(save(tmp_path, frame), units="decimal")
    (cell,) = curve.left_out
    assert cell.place == "yields.csv, row 5, column '1y'"
    assert float(cell.reason.split()[-1][:-1]) == pytest.approx(right, abs=0.05)
    assert str(cell) in curve.describe()["Left out"]
    assert rp.Curve.from_dict(json.loads(json.dumps(curve.to_dict()))).left_out == (cell,)


@pytest.mark.parametrize("rows", [slice(0, 3), slice(7, 12), slice(-3, None)])
def test_a_run_of_slips(rows):
    frame = yields(freq="B")
    frame.iloc[rows, 2] *= 10
    assert named(rp.Curve(frame)) == [(day, "2y") for day in days(frame, rows)]


def test_two_neighbouring_cells_of_a_dense_curve():
    frame = pd.DataFrame({f"{n}y": yields(freq="B")["5y"] + n / 50 for n in range(1, 31)})
    frame.iloc[9, 10:12] += 1
    assert named(rp.Curve(frame)) == [("2001-01-12", "11y"), ("2001-01-12", "12y")]


def test_a_slip_beside_missing_cells():
    frame = yields(freq="B")
    frame.iloc[5:30, 3] = frame.iloc[18:20, 4] = np.nan
    frame.iloc[20, 4] += 1
    assert named(rp.Curve(frame)) == [(*days(frame, [20]), "10y")]


def test_a_slipped_par_yield_spoils_no_other_zero():
    slipped, emptied = yields(), yields()
    slipped.iloc[9, 2], emptied.iloc[9, 2] = 45.0, np.nan
    assert_same(rp.Curve(slipped, quote="par"), rp.Curve(emptied, quote="par").yields)


ROW_SLIPS = {
    "zeros": lambda rows: 0 * rows,
    "tenth": lambda rows: rows / 10,
    "garbage": lambda rows: rows - np.array([0, 0.1, 0.9, 2.5, 4]),
    "shifted": lambda rows: rows.shift(-1, axis=1),
}


@pytest.mark.parametrize("slip", ROW_SLIPS)
@pytest.mark.parametrize("rows", [slice(1, 2), slice(20, 24), slice(38, 39)])
def test_dates_that_jump_and_jump_back_are_left_out_whole(slip, rows):
    frame = yields(44, "B").rolling(5).mean()[4:]
    frame.iloc[rows] = ROW_SLIPS[slip](frame.iloc[rows])
    curve = rp.Curve(frame)
    assert named(curve) == [(day, None) for day in days(frame, rows)]
    assert_same(curve, frame.drop(frame.index[rows]))


@pytest.mark.parametrize("row", [0, 20, 39])
@pytest.mark.parametrize("lost", [0, 1, 2, None])
def test_a_shifted_row_or_one_of_zeros_is_left_out_wherever_it_is(row, lost):
    frame = yields(44, level=-0.3).rolling(5).mean()[4:]
    frame.iloc[row] = 0 if lost is None else [*np.delete(frame.iloc[row], lost), np.nan]
    assert named(rp.Curve(frame)) == [(*days(frame, [row]), None)]


def test_a_row_may_lack_its_last_yield_and_bills_may_yield_nothing():
    frame = yields()
    frame.iloc[[0, 20, 39], -1] = np.nan
    assert_same(rp.Curve(frame), frame)
    bills = pd.DataFrame({"1m": [0.01, 0, 0.02], "3m": [0.02, 0, 0.03]}, frame.index[:3])
    assert len(rp.Curve(bills, units="percent")) == 3


@pytest.mark.parametrize("slip", ["tenth", "garbage"])
@pytest.mark.parametrize(("rows", "row"), [(slice(1), 2), (slice(39, 40), 41), (slice(37, 40), 39)])
def test_a_wrong_first_or_last_row_is_refused(tmp_path, slip, rows, row):
    frame = yields(freq="B")
    frame.iloc[rows] = ROW_SLIPS[slip](frame.iloc[rows])
    path = save(tmp_path, frame)
    with pytest.raises(rp.DataError, match=f"yields.csv, row {row}, .*keep_outliers"):
        rp.read_curve(path)
    assert_same(rp.read_curve(path, keep_outliers=True), frame)
    assert_same(rp.read_curve(path, start=frame.index[1], end=frame.index[36]), frame[1:37])


def test_nothing_outside_the_part_asked_for_is_refused_or_named(tmp_path):
    frame = yields(60)
    frame.iloc[:25] *= 100
    frame.iloc[40:, 3] /= 100
    frame.iloc[33, 0] *= 10
    wanted = frame.iloc[25:, [1, 2, 4]]
    curve = rp.read_curve(save(tmp_path, frame), start="2003-02", maturities=[1, 2, 10])
    np.testing.assert_array_equal(curve.values, wanted)
    assert curve.left_out == ()


def test_a_part_of_a_curve_names_its_own_cells():
    frame = yields()
    frame.iloc[5, 1] = frame.iloc[30, 4] = 40
    curve = rp.Curve(frame)
    assert named(curve.between(2002)) == named(curve.select([2, 10])) == [("2003-07-31", "10y")]


def test_a_last_date_a_year_late_is_refused():
    frame = yields(freq="B")
    frame = frame.rename({frame.index[-1]: pd.Timestamp("2002-02-25")})
    with pytest.raises(rp.DataError, match=r"row 40.*from the nearest other"):
        rp.Curve(frame)
    assert len(rp.Curve(frame, end=2001)) == 39


@pytest.mark.parametrize("end", [21, 22, 40])
@pytest.mark.parametrize(
    "news",
    [
        [[-0.75, -0.7, -0.6, -0.5, -0.4]] * 20,  # an emergency cut
        [[-0.8, -0.25, -0.2, -0.1, -0.05]],  # a day's flight to bills
        np.outer([0.5, 1, 1.2, 0.6, 0.5, 0.3, 0.2], [0.4, 0.8, 1, 1, 0.8]),  # a rout, and a rescue
    ],
)
def test_news_stays_in(news, end):
    frame = yields(freq="B", level=1.5)
    frame.iloc[20 : 20 + len(news)] += np.array(news)
    assert_same(rp.Curve(frame[:end]), frame[:end])


def test_what_is_a_slip_in_a_calm_market_is_usual_in_a_wild_one():
    frame = yields(200, "B") + np.random.default_rng(1).normal(0, 0.25, (200, 5))
    assert rp.Curve(frame).left_out == ()


def test_a_fitted_curve_may_flare_at_its_short_end():
    frame = pd.DataFrame({f"{n}m": yields()["1y"] for n in (1, 2, 3, 6, 12)})
    frame.iloc[20] += np.array([5, 1.2, 0.3, 0, 0])
    assert rp.Curve(frame).left_out == ()


@pytest.mark.parametrize(("level", "count"), [(4, 1), (40, 0)])
def test_high_rates_may_move_more(level, count):
    frame = yields(freq="B", level=level)
    frame.iloc[20, 3] += 0.6
    assert len(rp.Curve(frame).left_out) == count


@pytest.mark.parametrize(("offset", "count"), [(0, 1), (-0.01, 0)])
def test_an_exact_copy_needs_less_of_a_jump(offset, count):
    frame = yields(freq="B").assign(**{"10y": lambda frame: frame["5y"] + 0.13})
    frame.iloc[20, 4] = frame.iloc[20, 3] + offset
    frame["2y"] = frame["5y"] - 0.2
    assert len(rp.Curve(frame).left_out) == count


def test_an_impossible_yield_with_no_witness_is_refused():
    frame = yields(1)
    frame.iloc[0, 4] *= 100
    with pytest.raises(rp.DataError, match=r"column '10y'.*no credible yield"):
        rp.Curve(frame)


def test_a_broken_par_yield_that_is_not_wanted_spoils_no_zero(tmp_path):
    frame = yields()
    frame.iloc[20:, 2] /= 100
    curve = rp.read_curve(save(tmp_path, frame), quote="par", maturities=[1, 10])
    right = rp.Curve(yields(), quote="par").select([1, 10])
    np.testing.assert_allclose(curve.values, right.values, atol=0.005)


def test_the_reserve_bank_of_australias_holidays(real_data):
    curve = rp.read_curve(real_data / "formats/rba/f17hist.xlsx", sheet="Yields")
    dates = pd.DatetimeIndex([cell.date for cell in curve.left_out if cell.series is None])
    assert len(dates) == len(curve.left_out) == 10
    assert (set(dates.day_name()), set(dates.month)) == ({"Monday"}, {8, 10})


@pytest.mark.parametrize(
    "path",
    ["us/feds200628.csv", "curves/euro*", "curves/gsw_monthend*", "formats/mof", "formats/fed_h15"],
)
def test_real_crises_stay_in(real_data, path):
    assert rp.read_curve(real_data / path).left_out == ()


def test_the_bank_of_englands_one_stray_cell(real_data):
    """14.28 at the end of a curve that runs 13.29, 13.19, 13.08."""
    assert named(rp.read_curve(real_data / "formats/boe")) == [("1982-01-31", "18.5y")]


@pytest.mark.parametrize(("jumps", "whole"), [([0, 0.25, 0.7], True), ([0, 0, 1.5], False)])
def test_with_few_maturities_a_date_goes_whole_if_a_second_shares_its_jump(jumps, whole):
    frame = yields(freq="B")[["2y", "5y", "10y"]].rolling(5).mean()[4:]
    frame.iloc[20] += jumps
    assert named(rp.Curve(frame)) == [(*days(frame, [20]), None if whole else "10y")]


@pytest.mark.parametrize(("level", "count"), [(7, 0), (40, 2)])
def test_two_months_of_crisis_stay_in_but_not_two_of_slips(level, count):
    frame = yields()
    frame.iloc[20:22] *= level / 4
    assert len(rp.Curve(frame).left_out) == count


def test_a_fit_cannot_be_changed_through_the_recipe_of_its_data():
    source = Source(recipe={"options": {"maturities": [2]}})
    source.recipe["options"]["maturities"].append(10)
    assert source.to_dict()["recipe"] == {"options": {"maturities": [2]}}


def test_many_bad_dates_make_one_caution():
    sample = rp.samples.termpremium(every="W-WED")
    frame = sample.curve.yields.copy()
    frame.iloc[100:600:100] += 6
    fit = rp.AffineModel().fix(sample.params, rp.Curve(frame), sample.surveys)
    report = rp.make_report(fit)
    (caution,) = [each for each in report.page.cautions if each.startswith("Left out")]
    assert all(f"{day:%Y-%m-%d}" in caution for day in frame.index[100:600:100])
    assert len(report.summary["left_out"]) == 5
