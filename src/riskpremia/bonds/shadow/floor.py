"""Where the floor lies on each date, and whether a curve has sat on one."""

import math
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from riskpremia.bonds.filling import filled
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.errors import DataError, OptionError

SLACK = 0.3  # points that yields may lie under a given floor, as US bills do under 0.25%
DATED_SLACK = 0.1  # likewise under a series, which seldom is the very floor of these yields
HIGHEST = 0.5  # a policy rate above this is no floor
NEAR = 0.25  # one step of a policy rate; a rate so close to the floor is at it
STILL = 0.3  # points, between the highest and lowest month of a year at the floor
LONG = 18  # months at the floor that call for this model
ABSURD = 2.0  # percent; a higher floor is a slip of units

Changes = tuple[tuple[str, float], ...]
"""A dated floor: each day on which it changed, and its level from then on."""


def as_option(floor: Any) -> float | Changes | None:
    """A caller's floor, checked, in a form that is immutable and can be saved."""
    if floor is None:
        return None
    if isinstance(floor, Real) and math.isfinite(floor):
        if float(floor) > ABSURD:
            raise OptionError(f"{floor}% is too high for a floor. Give `floor` in percent.")
        return float(floor)
    try:
        series = pd.Series(dict(floor)) if isinstance(floor, list | tuple) else floor
        if pd.api.types.is_numeric_dtype(series.index):
            raise TypeError
        dates = pd.DatetimeIndex(series.index.astype(str)).strftime("%Y-%m-%d")
        levels = pd.Series(series.to_numpy(float), dates).dropna().sort_index(kind="stable")
    except (AttributeError, TypeError, ValueError):
        levels = pd.Series(dtype=float)
    if levels.empty or not np.isfinite(levels).all():
        raise OptionError("Give `floor` as a rate in percent, or as a series of them by date.")
    levels = levels.groupby(level=0).last()
    return tuple((str(day), level) for day, level in levels[levels.diff() != 0].items())


def known_floors(floor: float | Changes | None, follow: bool, curve: Curve) -> pd.Series:
    """The floor on each date of the curve; NaN where it is to be estimated.

    The model cannot price a yield under its floor, and would drive the shadow rate down without
    limit to try. So once yields have fallen through it, it may `follow` their lowest so far. They
    have done so when one has lain under it, or under zero, for a month, or far under it for a day.
    """
    if isinstance(floor, tuple):
        days, levels = zip(*floor, strict=True)
        floors = pd.Series(levels, pd.DatetimeIndex(days)).reindex(curve.dates, method="ffill")
        floors, slack = floors.where(floors <= HIGHEST, 0.0), DATED_SLACK
    else:
        floors = pd.Series(np.nan if floor is None else floor, curve.dates)
        slack = 0.0 if floor is None else SLACK
    under = shortfalls(floors.fillna(0.0), curve) - slack
    lasting = under.rolling(max(3, round(1 / 12 / curve.step))).min() > 0
    broken = (lasting | (under > NEAR)).cummax()
    return floors.mask(follow & broken, np.fmin(floors, curve.yields.min(axis=1).cummin()))


def shortfalls(floors: pd.Series, curve: Curve) -> pd.Series:
    """How far the lowest yield is under the floor on each date; negative if it is above."""
    return floors.loc[curve.dates] - np.fmin.reduce(curve.values, axis=1)


def check_floors(floors: pd.Series, sample: Curve) -> None:
    """Refuse a floor that the yields plainly ignore."""
    if (under := shortfalls(floors, sample)).quantile(0.95) > SLACK:
        raise DataError(
            f"Yields lie far under this floor, by {under.max():.2f} points on "
            f"{under.idxmax():%Y-%m-%d}. Give a lower `floor`, or let it `follow` them."
        )


def months_at_floor(curve: Curve, end: When = None) -> int:
    """The longest spell up to `end`, in months, when the shortest yield was low and still.

    Low means under 0.75%, and within as much of any negative low so far.
    """
    known = curve.between(None, end)
    shortest = pd.Series(filled(known)[:, 0], known.dates).resample("ME").median().interpolate()
    years = shortest.rolling(12)
    low = shortest.cummin().clip(upper=0) + HIGHEST + NEAR
    still = (years.max() < low) & (years.max() - years.min() < STILL)
    inside = still[::-1].rolling(12, min_periods=1).max()
    return int(inside.groupby((inside == 0).cumsum()).sum().max())
