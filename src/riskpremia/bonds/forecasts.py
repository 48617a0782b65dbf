"""A bond model's forecasts of yields, and how they fare against simple rules."""

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.dynamics import evaluate
from riskpremia.bonds.fit import BondFit
from riskpremia.estimation.regression import CONSTANT, regress

MATURITIES = (0.25, 2, 10)  # the curve's nearest are forecast; the first stands for the short rate
MONTHS_AHEAD = (3, 6, 12, 24)
RULES = ["model", "random_walk", "forward"]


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


def forecast_accuracy(forecasts: pd.DataFrame) -> pd.DataFrame:
    """By maturity and years ahead: each rule's RMSE in basis points, on the same `count` of dates.

    `p_value` is Diebold and Mariano's two-sided test that the model and the random walk are equally
    accurate, with Newey-West errors over one and a half times the horizon.
    """
    table = {}
    for (years, ahead), rows in forecasts.dropna().groupby(["maturity", "years_ahead"]):
        squares = (100 * rows[RULES].sub(rows["outcome"], axis=0)) ** 2
        gain = (squares["random_walk"] - squares["model"]).to_numpy()
        months_apart = np.fmax(1, np.round(rows.reset_index()["date"].diff().dt.days.median() / 30))
        lags, p_value = round(18 * ahead / months_apart), np.nan
        if len(gain) > 3 * lags:
            p_value = regress(gain, np.empty((len(gain), 0)), lags=lags).p_values[CONSTANT]
        table[years, ahead] = [len(rows), *squares.mean() ** 0.5, p_value]
    index = pd.MultiIndex.from_tuples(list(table), names=["maturity", "years_ahead"])
    return pd.DataFrame(list(table.values()), index, ["count", *RULES, "p_value"])
