"""A bond model's forecasts of yields."""

from typing import Any

import numpy as np

from riskpremia.arrays import Array
from riskpremia.bonds.dynamics import evaluate
from riskpremia.bonds.fit import BondFit

MATURITIES = (0.25, 2, 10)  # the curve's nearest are forecast; the first stands for the short rate
MONTHS_AHEAD = (3, 6, 12, 24)


def snapshot(fit: BondFit) -> dict[str, Any]:
    """What a real-time run keeps of a window: the headline yield's split, and the `outlook`."""
    years = fit.headline_maturity
    return {"estimates": fit.decompose(years).iloc[-1], "maturity": years, "outlook": outlook(fit)}


def outlook(fit: BondFit) -> Array:
    """From the fit's last date, rows of maturity, years ahead, expected yield and forward rate."""
    dynamics, state, available = fit.dynamics, fit.factors().to_numpy()[-1], fit.curve.maturities
    rows = []
    for years in np.unique(available[np.abs(available - np.c_[list(MATURITIES)]).argmin(axis=1)]):
        path = evaluate(dynamics.ahead(dynamics.yields(years)[0], max(MONTHS_AHEAD))[0], state)
        for months in MONTHS_AHEAD:
            near, far = evaluate(dynamics.yields([months / 12, months / 12 + years]), state)
            rows.append(
                [years, months / 12, path[months], far + (far - near) * months / 12 / years]
            )
    return np.array(rows)
