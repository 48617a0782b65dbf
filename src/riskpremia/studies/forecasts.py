"""How forecasts of yields fare against simple rules."""

import numpy as np
import pandas as pd

from riskpremia.estimation.regression import CONSTANT, regress

RULES = ["model", "random_walk", "forward"]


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
