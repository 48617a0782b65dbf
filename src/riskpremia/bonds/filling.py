"""Complete tables of yields, for checks and starting values: no estimate rests on a filled cell."""

import numpy as np

from riskpremia.arrays import Array
from riskpremia.data.curve import Curve


def filled(curve: Curve) -> Array:
    """The yields with gaps filled along time, and ragged ends along maturity."""
    if curve.is_complete:
        return curve.values
    yields = curve.yields.interpolate(limit_area="inside").to_numpy(copy=True)
    for row in np.flatnonzero(np.isnan(yields).any(axis=1)):
        seen = ~np.isnan(yields[row])
        yields[row] = np.interp(curve.maturities, curve.maturities[seen], yields[row, seen])
    return yields
