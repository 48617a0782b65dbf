"""Refusing data from which no honest split into real and inflation follows."""

import numpy as np
import pandas as pd

from riskpremia.bonds.filling import filled
from riskpremia.bonds.identification import REFUSAL
from riskpremia.data.curve import Curve
from riskpremia.data.parsing.quotes import KIND_NAMES
from riskpremia.errors import DataError, EstimationError
from riskpremia.inflation.form import InflationForm
from riskpremia.inflation.measurements import FEWEST_PRICES, INFLATION, on_dates_of
from riskpremia.inflation.starts import inflation_readings

FEWEST_INDEXED_YEARS = 2
FEWEST_INDEXED_DATES = 20
# How far breakevens may lie from inflation on average: points, or a share of inflation if more.
WIDEST_GAP, WIDEST_SHARE = 1.4, 0.6
SUSPECT_JUMP = 0.75  # points, in a breakeven from one date to the next
LONGEST_JOIN = 100  # days between two dates, beyond which a jump says nothing

_ARGUMENTS = {"nominal": "the first argument", "real": "`real`", "breakeven": "`breakevens`"}


def check_kind(curve: Curve, kind: str) -> None:
    """Refuse a curve whose labels say that it is of another kind."""
    if not isinstance(curve, Curve):
        raise DataError("A model takes a Curve. Wrap a data frame as rp.Curve(frame).")
    if (said := curve.source.kind) not in (None, kind):
        raise DataError(
            f"{curve.source.file_list() or 'The curve'} holds {KIND_NAMES[said]}, by its labels, "
            f"and was given as {KIND_NAMES[kind]}. Give it as {_ARGUMENTS[said]}."
        )


def check_form(form: InflationForm) -> None:
    """Refuse a sample that says too little of inflation, or whose curves are not what they seem."""
    span = f"from {form.curve.dates[0]:%Y-%m-%d} to {form.curve.dates[-1]:%Y-%m-%d}"
    if form.prices and form.comovement is None:
        raise DataError(
            f"The price index has under {FEWEST_PRICES} changes {span}, the dates to estimate on, "
            "or they never vary. Check it, or leave out `prices`."
        )
    if not form.prices and (
        form.surveys is None or INFLATION not in form.forecasts["variable"].array
    ):
        raise DataError(
            f"Nothing says what inflation is {span}: yields alone cannot tell it from its premium. "
            "Give `prices`, or `surveys` with forecasts of inflation, or better both."
        )
    if form.indexed:
        yields = on_dates_of(form.curve, form.indexed)
        count = (~np.isnan(yields)).sum(axis=0).min()
        if count < FEWEST_INDEXED_DATES or count * form.curve.step < FEWEST_INDEXED_YEARS:
            raise EstimationError(
                f"{REFUSAL}: there are indexed yields on {count} of the {form.curve.frequency} "
                f"dates {span}, and it needs {FEWEST_INDEXED_YEARS} years and "
                f"{FEWEST_INDEXED_DATES} dates. Give more, on the nominal yields' days, or none."
            )
        _check_breakevens(form, yields[:, -1], form.indexed.maturities[-1])


def check_continuation(form: InflationForm, last: pd.Timestamp) -> None:
    """Refuse data after `last` whose breakevens jump, but would not if the curves were others."""
    assert form.indexed is not None
    given = on_dates_of(form.curve, form.indexed)[:, -1]
    seen = np.flatnonzero(~np.isnan(given))
    old = (form.curve.dates[seen] <= last).sum()
    if not 0 < old < len(seen):
        return
    join = seen[old - 1 : old + 1]
    dates = form.curve.dates[join]
    other = _nominal(form, form.indexed.maturities[-1])[join] - given[join]
    (was, now), real = (other, given[join]) if form.real else (given[join], other)
    if abs(now - was) < SUSPECT_JUMP or (dates[1] - dates[0]).days > LONGEST_JOIN:
        return
    mix_ups = {
        "real yields and breakevens were mixed up": abs(real[1] - was),
        "the nominal and the real yields changed places": abs(now + was),
        "one curve was given twice": 0 if abs(other[1]) < 0.01 else np.inf,
    }
    if mix_ups[cause := min(mix_ups, key=mix_ups.__getitem__)] < abs(now - was) / 3:
        raise DataError(
            f"The new data take the breakeven from {was:z.2f}% on {dates[0]:%Y-%m-%d} to "
            f"{now:z.2f}% on {dates[1]:%Y-%m-%d}, as if {cause}. Check which file is which, or "
            "give `keep_outliers=True` if the move is real."
        )


def _nominal(form: InflationForm, years: float) -> np.ndarray:
    maturities = form.curve.maturities
    return filled(form.curve) @ [np.interp(years, maturities, e) for e in np.eye(len(maturities))]


def _check_breakevens(form: InflationForm, given: np.ndarray, years: float) -> None:
    """Over years, breakevens lie near inflation, and vary less than real yields do."""
    seen = np.flatnonzero(~np.isnan(given))
    other = (_nominal(form, years) - given)[seen]
    breakevens, real = (other, given[seen]) if form.real else (given[seen], other)
    positions, values = inflation_readings(form)
    during = (positions >= seen[0]) & (positions <= seen[-1])
    inflation = values[during].mean() if during.any() else values.mean()
    name, swapped = ("real", "breakevens") if form.real else ("breakevens", "real")
    if form.real and np.abs(breakevens).mean() < 0.1:
        raise DataError(
            "The yields given as `real` are all but the same as the nominal ones. Give indexed "
            "bonds' yields as `real`, and nominal bonds' as the curve."
        )
    as_given, if_swapped = (np.sqrt(np.mean((x - inflation) ** 2)) for x in (breakevens, real))
    if if_swapped < as_given / 2 and real.std() < breakevens.std() / 2:
        raise DataError(
            f"The yields given as `{name}` look like {'breakevens' if form.real else 'real yields'}"
            f": as given, breakevens lie {as_given:.1f} points from average inflation, and read "
            f"the other way {if_swapped:.1f}. Give them as `{swapped}`."
        )
    if abs(breakevens.mean() - inflation) > max(WIDEST_GAP, WIDEST_SHARE * abs(inflation)):
        raise DataError(
            f"These yields put breakeven inflation at {breakevens.mean():.1f}% on average, while "
            f"inflation was near {inflation:.1f}%. Check that the curve is nominal, that `{name}` "
            "is what its name says, and that both are of one market and in percent."
        )
