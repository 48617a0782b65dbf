"""A simulated housing market, with the truth behind it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskpremia.valuation.data.valuation import Valuation
from riskpremia.valuation.parameters import Parameters
from riskpremia.valuation.simulation import draw_history

# Round quarterly figures: a rental yield near 5%, slow discount rates and quicker growth.
PARAMETERS = Parameters(
    growth_mean=0.003,
    return_mean=0.015,
    growth_persistence=0.7,
    return_persistence=0.96,
    expected_growth_sd=0.004,
    expected_return_sd=0.0015,
    growth_shock_sd=0.004,
    expected_growth_return_correlation=0.4,
    growth_shock_return_correlation=-0.2,
)
QUARTERS = 240


@dataclass(frozen=True, eq=False)
class ValuationSample:
    """Simulated `data`, the `params` that made them, and the `truth` of both expectations."""

    data: Valuation
    params: pd.Series
    truth: pd.DataFrame

    def expected(self, years: int | None = None) -> pd.DataFrame:
        """The truth for the next quarter, or on average over `years`, as a fit's `expected`."""
        long_run = 400 * self.params[["return_mean", "growth_mean"]].to_numpy()
        persistences = self.params[["return_persistence", "growth_persistence"]].to_numpy()
        weights = (persistences ** np.arange(4 * years if years else 1)[:, None]).mean(axis=0)
        return long_run + weights * (self.truth - long_run)


def valuation(seed: int = 0) -> ValuationSample:
    """Sixty years of quarterly prices and rents.

    Parameters
    ----------
    seed
        Each gives another draw.
    """
    data, truth = draw_history(PARAMETERS, QUARTERS, "quarterly", np.random.default_rng(seed))
    return ValuationSample(data, PARAMETERS.to_series().rename("true"), truth)
