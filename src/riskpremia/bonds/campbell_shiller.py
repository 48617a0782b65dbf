"""Campbell and Shiller's regression, in a model's population and in the sample.

For a bond of N years held for h:  y(N - h)[t + h] - y(N)[t]  on  h / (N - h) (y(N)[t] - y(h)[t]).
"""

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.pricer import Pricer
from riskpremia.data.curve import Curve
from riskpremia.errors import OptionError
from riskpremia.estimation.regression import regress


def campbell_shiller(pricer: Pricer, curve: Curve, factors: Array, months: int) -> pd.DataFrame:
    """The slopes `model` and `sample`, and the latter's Newey-West `standard_error`.

    A yield that the curve lacks is the fitted one plus the errors of its neighbours, interpolated.
    """
    horizon = months / 12
    steps = round(horizon / curve.step)
    if not 1 <= steps <= curve.steps[-1] / 2 or abs(steps * curve.step - horizon) > 0.02:
        raise OptionError(
            f"A horizon of {horizon:g} years does not fit this {curve.frequency} sample. Give a "
            "whole number of its periods, and at most half its length."
        )
    errors = curve.values - pricer.rates(curve.maturities.tolist()).at(factors)

    def observed(years: float) -> pd.Series:
        weights = np.array([np.interp(years, curve.maturities, e) for e in np.eye(errors.shape[1])])
        error = errors[:, weights > 0] @ weights[weights > 0]
        values = pricer.rates([years]).at(factors)[:, 0] + error
        return pd.Series(values, curve.steps).reindex(range(curve.steps[-1] + 1))

    states, table = pricer.long_run_states(factors[-1]), {}
    for years in curve.maturities[curve.maturities > 1.5 * horizon]:
        scale = horizon / (years - horizon)
        long, short = pricer.rates([years, horizon]).at(states).T
        change = pricer.ahead(years - horizon, months).at(states)[:, -1] - long
        moments = np.cov(scale * (long - short), change)
        y = observed(years - horizon).shift(-steps) - observed(years)
        x = (scale * (observed(years) - observed(horizon))).rename("spread")
        sample = {"sample": np.nan, "standard_error": np.nan}
        if (y + x).count() > 2 * steps + 2:
            fit = regress(y, x, lags=3 * steps // 2)
            sample = {
                "sample": fit.coefficients["spread"],
                "standard_error": fit.standard_errors["spread"],
            }
        table[years] = {"model": moments[0, 1] / moments[0, 0], **sample}
    columns = ["model", "sample", "standard_error"]
    return pd.DataFrame(list(table.values()), pd.Index(list(table), name="years"), columns)
