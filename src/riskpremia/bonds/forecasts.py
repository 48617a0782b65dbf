"""A bond model's forecasts of yields."""

from typing import Any

import numpy as np

from riskpremia.arrays import Array
from riskpremia.bonds.fit import BondFit

MATURITIES = (0.25, 2, 10)  # the curve's nearest are forecast; the first stands for the short rate
MONTHS_AHEAD = (3, 6, 12, 24)


def snapshot(fit: BondFit) -> dict[str, Any]:
    """What a real-time run keeps of a window: the headline yield's split, and the `outlook`."""
    years = fit.headline_maturity
    return {"estimates": fit.decompose(years).iloc[-1], "maturity": years, "outlook": outlook(fit)}


def outlook(fit: BondFit) -> Array:
    """From the fit's last date, rows of maturity, years ahead, expected yield and forward rate."""
    pricer, state, available = fit.pricer, fit.solution().factors[-1:], fit.curve.maturities
    rows = []
    for years in np.unique(available[np.abs(available - np.c_[list(MATURITIES)]).argmin(axis=1)]):
        path = pricer.ahead(years, max(MONTHS_AHEAD)).at(state)[0]
        forwards = pricer.rates([(m / 12, m / 12 + years) for m in MONTHS_AHEAD]).at(state)[0]
        rows += [[years, m / 12, path[m], f] for m, f in zip(MONTHS_AHEAD, forwards, strict=True)]
    return np.array(rows)
