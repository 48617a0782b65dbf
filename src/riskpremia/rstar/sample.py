"""Simulated yields, surveys and intraday quotes, with the true r* behind them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.data.curve import Curve
from riskpremia.data.source import SIMULATED
from riskpremia.data.surveys import Surveys
from riskpremia.rstar.model import NaturalRateModel
from riskpremia.studies.events.times import NEW_YORK

_MATURITIES = np.array([0.25, 0.5, 1.0, 2.0, 3.0, 5.0, 7.0, 10.0])
_QUOTED = np.array([2.0, 5.0, 10.0])
_DECAY = 0.6  # of the Nelson-Siegel loadings, per year
_HALF_LIVES = np.array([0.7, 1.5, 0.7])  # years: level, slope, curvature
_DAILY_SHOCKS = np.array([0.04, 0.05, 0.09])  # percentage points
_YIELD_ERROR = 0.02  # of the maturities that are not regressors by default
_EVENT_DAYS = 33  # weekdays between announcements
_ANNOUNCED = pd.Timedelta(hours=14, minutes=15)


@dataclass(frozen=True, eq=False)
class NaturalRateSample:
    """Simulated data for `NaturalRateModel` and `EventStudy`.

    Attributes
    ----------
    curve, surveys
        Daily yields for 30 years, and four long-range surveys a year.
    truth
        The true `rstar`, `nominal` and `inflation` on each date.
    quotes
        On-the-run yields, a futures `rate` and `stocks`, every five minutes on announcement days.
    events
        The times of the announcements.
    """

    curve: Curve
    surveys: Surveys
    truth: pd.DataFrame
    quotes: pd.DataFrame
    events: pd.DataFrame


def true_inflation(yields: pd.DataFrame) -> pd.Series:
    """Anchored near 2% while the 10-year yield is low, and following it above 5%."""
    return 2.1 + 0.3 * np.logaddexp(0, 2 * (yields[10.0] - 5))


def true_nominal(yields: pd.DataFrame) -> pd.Series:
    """Inflation plus an r* that falls from about 2% to about 0 as the 10-year yield passes 3%."""
    slope = yields[10.0] - yields[0.5]
    return true_inflation(yields) + 1.2 + np.tanh(0.7 * (yields[10.0] - 3)) - 0.05 * slope


def simulate_sample(seed: int = 0) -> NaturalRateSample:
    """Thirty years of falling yields, with expectations that are nonlinear in them.

    Parameters
    ----------
    seed
        Of every draw.
    """
    rng = np.random.default_rng(seed)
    dates = pd.bdate_range("1995-01-02", "2024-12-31")
    factors = _factors(len(dates), rng)
    yields = factors @ _loadings(_MATURITIES)
    others = ~np.isin(_MATURITIES, NaturalRateModel().maturities)
    yields += others * rng.normal(0, _YIELD_ERROR, yields.shape)
    curve = Curve.from_arrays(dates, _MATURITIES, yields, source=SIMULATED)
    surveys = NaturalRateModel().simulate(
        curve, true_nominal, true_inflation, seed=int(rng.integers(2**32))
    )
    nominal, inflation = true_nominal(curve.yields), true_inflation(curve.yields)
    truth = pd.DataFrame({"rstar": nominal - inflation, "nominal": nominal, "inflation": inflation})
    days = slice(len(dates) // 2, None, _EVENT_DAYS)
    events = pd.DataFrame(index=(dates[days] + _ANNOUNCED).tz_localize(NEW_YORK).rename("time"))
    return NaturalRateSample(
        curve, surveys, truth, _quotes(dates[days], factors[days], rng), events
    )


def _loadings(maturities: Array) -> Array:
    decayed = np.exp(-_DECAY * maturities)
    slope = (1 - decayed) / (_DECAY * maturities)
    return np.array([np.ones_like(slope), slope, slope - decayed])


def _factors(days: int, rng: np.random.Generator) -> Array:
    """Level, slope and curvature: autoregressions, the level's about a falling trend."""
    persistence = 0.5 ** (1 / (261 * _HALF_LIVES))
    factors = rng.normal(size=(days, 3)) * _DAILY_SHOCKS
    for day in range(1, days):
        factors[day] += persistence * factors[day - 1]
    factors[:, 0] += np.linspace(8.0, 2.2, days)
    return factors + np.array([0.0, -1.5, -0.5])


def _quotes(days: pd.DatetimeIndex, closes: Array, rng: np.random.Generator) -> pd.DataFrame:
    """Each day's path to its close at 15:30. An announcement moves the slope, not the level."""
    clock = pd.timedelta_range("11:00:00", "17:00:00", freq="5min")
    surprise = np.outer(rng.normal(0, 0.06, len(days)), clock > _ANNOUNCED)
    path = (rng.normal(size=(*surprise.shape, 3)) * _DAILY_SHOCKS / 10).cumsum(axis=1)
    path[..., 1] += surprise
    path += (closes - path[:, clock.get_loc("15:30:00")])[:, None]
    factors = path.reshape(-1, 3)
    times = pd.DatetimeIndex(np.add.outer(days.to_numpy(), clock.to_numpy()).ravel(), name="time")
    on_the_run = factors @ _loadings(_QUOTED) - 0.05 + rng.normal(0, 0.001, factors.shape)
    quotes = pd.DataFrame(on_the_run, times.tz_localize(NEW_YORK), _QUOTED.tolist())
    returns = rng.normal(0, 0.001, surprise.shape).cumsum(axis=1) - 0.06 * surprise
    return quotes.assign(rate=factors[:, 0] + factors[:, 1], stocks=1000 * np.exp(returns.ravel()))
