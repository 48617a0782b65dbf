"""Data drawn from the inflation model, with the truth behind them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.dynamics import evaluate
from riskpremia.bonds.simulated import BondSample
from riskpremia.data.curve import Curve
from riskpremia.data.frequency import DAYS_PER_YEAR
from riskpremia.data.prices import PriceIndex
from riskpremia.data.source import SIMULATED
from riskpremia.inflation.pricer import InflationPricer


@dataclass(frozen=True, eq=False)
class InflationSample(BondSample):
    """A `BondSample` with simulated real yields or breakevens, and prices."""

    real: Curve | None = None
    breakevens: Curve | None = None
    prices: PriceIndex | None = None


def draw_prices(
    like: PriceIndex,
    factors: pd.DataFrame,
    pricer: InflationPricer,
    price_shocks: Array,
    sd: float,
    rng: np.random.Generator,
) -> PriceIndex:
    """An index for the periods of `like` that `factors` cover: the price level's average in each.

    `sd` is that of a month's unexpected inflation, at an annual rate.
    """
    d, x = pricer.dynamics, factors.to_numpy()
    beta = np.pad(price_shocks, (0, x.shape[1] - len(price_shocks)))
    days = (factors.index - factors.index[0]).days.to_numpy()
    months = 12 * np.diff(days) / DAYS_PER_YEAR
    shocks = np.diff(x, axis=0) - months[:, None] * (d.drift + x[:-1] @ d.transition.T - x[:-1])
    path = np.append(0, months / 12 * evaluate(pricer.inflation, x[:-1]) + shocks @ beta).cumsum()
    middles = (like.rows["middle"] - factors.index[0]).dt.days
    middles = middles[middles.between(15 * like.months, days[-1] - 15 * like.months)]
    times = middles.to_numpy()[:, None] + like.months * np.linspace(-14, 15, 30)
    own = max(sd**2 / 144 - 2 / 3 * float(beta @ d.shock_covariance @ beta), 0) * like.months
    logs = np.interp(times, days, path).mean(axis=1)
    logs += (own**0.5 * rng.standard_normal(len(logs))).cumsum()
    levels = pd.Series(100 * np.exp(logs / 100), middles.index)
    return PriceIndex(levels, release_lag=like.release_lag, keep_outliers=True).with_source(
        SIMULATED
    )
