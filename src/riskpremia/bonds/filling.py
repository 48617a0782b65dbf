"""Complete tables of yields, for checks and starting values: no estimate rests on a filled cell."""

import numpy as np

from riskpremia.arrays import Array
from riskpremia.data.curve import Curve


def filled(curve: Curve) -> Array:
    """The yields with gaps filled along time, and ragged ends along maturity."""
    if curve.is_complete:
        return curve.values
    yields, dates = curve.values.copy(), np.arange(len(curve))
    for column in np.flatnonzero((curve.counts > 0) & (curve.counts < len(curve))):
        seen = ~np.isnan(yields[:, column])
        yields[:, column] = np.interp(dates, dates[seen], yields[seen, column], np.nan, np.nan)
    for row in np.flatnonzero(np.isnan(yields).any(axis=1)):
        seen = ~np.isnan(yields[row])
        yields[row] = np.interp(curve.maturities, curve.maturities[seen], yields[row, seen])
    return yields
