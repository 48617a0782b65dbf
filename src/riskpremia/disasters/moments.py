"""Statistics of simulated returns: the moments of Table 2 and the regressions of Table 3."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.errors import OptionError
from riskpremia.estimation.bands import percentile_band
from riskpremia.estimation.replication import check_seed
from riskpremia.immutable import Immutable

MOMENTS = ("riskfree_mean", "riskfree_sd", "equity_mean", "equity_sd", "premium")
HORIZONS = (1, 2, 3, 4, 5)
REGRESSION = ("slope", "slope_error", "slope_lower", "slope_upper", "r_squared", "r_squared_error")

_CONSTANT = 1e-7  # a log dividend yield that varies less than this predicts nothing


@dataclass(frozen=True)
class Returns:
    """Logs, (years, paths): gross returns over each year, and the dividend yield at its start."""

    riskfree: Array
    equity: Array
    dividend_yield: Array


@dataclass(frozen=True, eq=False)
class ReturnStatistics(Immutable):
    """Averages over simulated paths of each path's statistics.

    Attributes
    ----------
    moments, errors
        Means and standard deviations of simple annual returns in percent, and their Monte Carlo
        standard errors.
    regressions
        By horizon in years, the regression of the log excess return on the log dividend yield:
        the mean slope and R², their Monte Carlo errors, and the range of 90% of paths' slopes.
        NaN where the dividend yield is constant.
    note
        Why some or all of the figures are missing; empty if none is.
    infinite
        Whether the reason is that a price is not finite.
    """

    moments: pd.Series
    errors: pd.Series
    regressions: pd.DataFrame
    note: str
    infinite: bool

    @classmethod
    def missing(cls, note: str, infinite: bool) -> "ReturnStatistics":
        """Statistics that are all NaN.

        Parameters
        ----------
        note, infinite
            As the attributes.
        """
        blank = pd.Series(np.nan, MOMENTS)
        return cls(blank, blank, _by_horizon(np.nan), note, infinite)


def _by_horizon(values: Array | float) -> pd.DataFrame:
    return pd.DataFrame(values, pd.Index(HORIZONS, name="horizon"), REGRESSION)


def check_draws(paths: int, years: int, seed: int) -> None:
    """Refuse a simulation that is too small to measure anything, or too large to finish."""
    if not 2 <= paths <= 1_000_000:
        raise OptionError(f"Cannot simulate {paths} paths. Ask for 2 to 1,000,000.")
    if not 10 <= years <= 1000:
        raise OptionError(f"Cannot simulate paths of {years} years. Ask for 10 to 1,000.")
    check_seed(seed)


def summarise(batches: Iterable[Returns], note: str) -> ReturnStatistics:
    """Reduce each batch of paths to its statistics as it arrives, then average.

    `note` says why equity has no finite price, if it has none.
    """
    parts = [(_path_moments(batch), *_path_regressions(batch)) for batch in batches]
    moments, slopes, fits = (np.hstack(each) for each in zip(*parts, strict=True))
    regressions: Array | float = np.nan
    defined = np.isfinite(slopes).all(axis=0)
    if defined.sum() > 1:
        slopes, fits = slopes[:, defined], fits[:, defined]
        band = percentile_band(slopes.T)
        regressions = np.column_stack([*_mean_and_error(slopes), *band, *_mean_and_error(fits)])
    means, errors = (pd.Series(each, MOMENTS) for each in _mean_and_error(moments))
    return ReturnStatistics(means, errors, _by_horizon(regressions), note, bool(note))


def _mean_and_error(values: Array) -> tuple[Array, Array]:
    error = (values - values[:, :1]).std(axis=1, ddof=1) / np.sqrt(values.shape[1])
    return values.mean(axis=1), error


def _path_moments(returns: Returns) -> Array:
    rows = []
    for simple in (100 * np.expm1(returns.riskfree), 100 * np.expm1(returns.equity)):
        # Measured from the first year, a constant rate has a deviation of exactly zero.
        rows += [simple.mean(axis=0), (simple - simple[0]).std(axis=0, ddof=1)]
    return np.array([*rows, rows[2] - rows[0]])


def _path_regressions(returns: Returns) -> tuple[Array, Array]:
    """Slopes and R² (horizons, paths) of equation 3.1, on overlapping returns."""
    excess = returns.equity - returns.riskfree
    slopes, fits = np.full((2, len(HORIZONS), excess.shape[1]), np.nan)
    total = excess
    for row, horizon in enumerate(HORIZONS):
        if row:
            total = total[:-1] + excess[horizon - 1 :]
        x, y = returns.dividend_yield[: len(total)], total - total.mean(axis=0)
        x = x - x.mean(axis=0)
        xx, xy, yy = (np.einsum("tp,tp->p", a, b) for a, b in ((x, x), (x, y), (y, y)))
        varies = xx > len(x) * _CONSTANT**2
        np.divide(xy, xx, out=slopes[row], where=varies)
        np.divide(xy**2, xx * yy, out=fits[row], where=varies)
    return slopes, fits
