import numpy as np
import pytest

import riskpremia as rp
from tests.data.made import YEARS, assert_same, save, yields


@pytest.mark.parametrize(("units", "scale"), [("percent", 1), ("decimal", 0.01), ("bp", 100)])
def test_declared_units_give_one_curve(units, scale):
    assert_same(rp.Curve(yields() * scale, units=units), yields())


@pytest.mark.parametrize("level", [-0.8, 0.1, 4, 18, 45])
@pytest.mark.parametrize("scale", [0.01, 100])
def test_undeclared_decimals_and_basis_points_are_refused(level, scale):
    with pytest.raises(rp.DataError, match="units='" + ("bp" if scale > 1 else "decimal")):
        rp.Curve(yields(level=level) * scale)


@pytest.mark.parametrize(
    "frame",
    [
        yields(level=-1.5),
        yields(level=-0.3),
        yields(level=-0.4) / 10,
        (yields(level=0.1) / 4).abs(),
        yields(level=40),
    ],
    ids=["negative", "crossing zero", "tiny", "just above zero", "very high"],
)
def test_real_curves_near_zero_or_far_from_it_pass(frame):
    assert_same(rp.Curve(frame), frame)


@pytest.mark.parametrize(("units", "scale"), [("decimal", 1), ("bp", 0.01), ("percent", 100)])
def test_wrongly_declared_units_are_refused(units, scale):
    with pytest.raises(rp.DataError, match="`units`"):
        rp.Curve(yields() * scale, units=units)


@pytest.mark.parametrize(
    ("rows", "columns", "factor", "message"),
    [
        (slice(20, None), slice(None), 0.01, "row 22.*changes in scale"),
        (slice(20, None), slice(None), 10, "row 22.*changes in scale"),
        (slice(None), slice(1, 2), 0.01, "column '1y'.*100 times smaller"),
        (slice(20, None), slice(3, 4), 0.01, "row 22, column '5y'"),
        (slice(0, 9), slice(4, 5), 0, "row 11, column '10y'.*from 0 to"),
    ],
)
def test_units_that_change_within_a_file_are_refused(tmp_path, rows, columns, factor, message):
    frame = yields()
    frame.iloc[rows, columns] *= factor
    with pytest.raises(rp.DataError, match=message):
        rp.read_curve(save(tmp_path, frame), units="percent" if factor > 1 else None)


def test_years_near_zero_show_their_units_beside_the_others():
    frame = yields(80).mul(np.geomspace(1, 0.005, 80), axis=0)
    with pytest.raises(rp.DataError, match="look like decimals"):
        rp.Curve(frame["2007":])
    assert_same(rp.Curve(frame, start=2007), frame["2007":])


def test_steep_or_once_extreme_decimals_are_refused():
    crisis = yields(level=12)
    crisis.iloc[:4] += 100
    for frame in (crisis, yields(level=12) + np.array([0, 2, 4, 6, 8])):
        with pytest.raises(rp.DataError, match="units='decimal'"):
            rp.Curve(frame / 100)


@pytest.mark.parametrize("par", [1, 100])
@pytest.mark.parametrize("level", [0.5, 4, 18])
def test_bond_prices_are_not_sent_on_as_yields_in_other_units(par, level):
    with pytest.raises(rp.DataError, match="like discount factors or bond prices"):
        rp.Curve(par * np.exp(-yields(level=level) / 100 * YEARS))
