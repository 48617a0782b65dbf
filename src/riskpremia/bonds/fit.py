"""What every fitted bond model can answer, given its dynamics and its factors."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtr

from riskpremia.arrays import Array
from riskpremia.bonds.campbell_shiller import campbell_shiller
from riskpremia.bonds.dynamics import Convexity, Dynamics, Maturity, evaluate, segment
from riskpremia.bonds.resampling import BondBootstrap
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When, span
from riskpremia.data.frequency import DAYS_PER_YEAR
from riskpremia.errors import OptionError
from riskpremia.estimation.bands import LEVEL, normal_band, with_band
from riskpremia.estimation.replication import replicate
from riskpremia.results import Fit
from riskpremia.statespace.filtering import States
from riskpremia.statespace.simulation import square_root

SHORT_RATE = 1 / 12  # the maturity of the model's short rate, in years
NUDGE = 1e-6  # of a standard error, for the delta method


@dataclass(frozen=True, eq=False, repr=False)
class BondFit(Fit):
    """A bond model with its parameters and its data. Rates are percent a year; times are years.

    Attributes
    ----------
    curve
        The yields that the model reads, on every date that it is evaluated on.
    params
        The labelled parameters.
    """

    curve: Curve
    params: pd.Series

    if TYPE_CHECKING:  # a subclass may hold it as a field, or compute it on request

        @property
        def covariance(self) -> pd.DataFrame | None:
            """The covariance of `params`; None where they were given."""

    @abstractmethod
    def evaluate(self, params: Array, smoothed: bool = False) -> tuple[Dynamics, States]:
        """The dynamics at `params`, and the factors that they imply on each date of the curve."""

    @abstractmethod
    def reestimate(self, index: int, rng: np.random.Generator) -> dict[str, Array]:
        """One bootstrap replication: "params", estimated on a sample drawn from this fit."""

    @property
    @abstractmethod
    def factor_names(self) -> list[str]: ...

    @property
    def convexity(self) -> Convexity:
        """Whether this fit's term premium includes convexity, unless a call says otherwise."""
        return "include"

    @property
    def widening(self) -> float:
        """The factor by which bands stretch the error that comes from the parameters."""
        return 1.0

    @property
    def headline_maturity(self) -> float:
        """Ten years, or the curve's last whole year if it stops sooner."""
        longest = float(self.curve.maturities[-1])
        return min(10, int(longest + 0.01)) or longest

    @property
    def dynamics(self) -> Dynamics:
        """The short rate, and the monthly dynamics under both measures."""
        return self._filtered[0]

    @property
    def standard_errors(self) -> pd.Series:
        """By parameter; NaN where there is no `covariance`."""
        variances = np.nan if self.covariance is None else np.diag(self.covariance)
        return pd.Series(np.sqrt(variances), self.params.index, name="standard_error")

    def factors(self, *, smoothed: bool = False) -> pd.DataFrame:
        """The factors on each date: from the data up to that date or, if `smoothed`, from all."""
        return pd.DataFrame(
            self._states(smoothed).means, self.curve.dates, self._factor_labels.copy()
        )

    def decompose(
        self, maturity: Maturity = 10, *, smoothed: bool = False, convexity: Convexity | None = None
    ) -> pd.DataFrame:
        """Split a yield, or a forward such as "5y5y" or (9, 10), on every date.

        `expected` is the average expected short rate, and `convexity`, which is negative, is what
        uncertainty alone would add to it. `term_premium` is `fitted` less `expected` and, with
        convexity="exclude", less `convexity` too.
        """
        factors = self.factors(smoothed=smoothed)
        return self.dynamics.decompose(factors, maturity, convexity or self.convexity)

    def bands(
        self,
        maturity: Maturity = 10,
        *,
        part: str = "term_premium",
        level: float = LEVEL,
        smoothed: bool = False,
        convexity: Convexity | None = None,
    ) -> pd.DataFrame:
        """A column of `decompose` beside its limits, for uncertain parameters and factors alike."""
        series = self.decompose(maturity, smoothed=smoothed, convexity=convexity).get(part)
        if series is None:
            raise OptionError(f"There is no part {part!r}. Give 'term_premium' or 'expected'.")
        definition = convexity or self.convexity
        variance = self._variance(lambda d: d.split(maturity, definition)[part][None], smoothed)
        return with_band(series, normal_band(series, np.sqrt(variance[:, 0]), level))

    def long_run_expectation(self, start: float = 5, end: float = 10) -> pd.Series:
        """On every date, the short rate expected on average from `start` to `end` years ahead."""
        return self.decompose((start, end))["expected"]

    def expected_path(
        self, years: float = 10, *, date: When = None, maturity: Maturity = SHORT_RATE
    ) -> pd.DataFrame:
        """The short rate, a yield or a forward expected each month after `date`, or the last date.

        Its band is for what is expected, not for what will happen: see `forecast` for that.
        """
        mean, unsure, _ = self._outlook(years, date, maturity)
        return with_band(mean, normal_band(mean, np.sqrt(unsure)))

    def forecast(
        self,
        years: float = 10,
        *,
        date: When = None,
        maturity: Maturity = SHORT_RATE,
        floor: float = 0.0,
    ) -> pd.DataFrame:
        """The fan for the short rate, a yield or a forward, each month ahead of `date`.

        It counts future shocks as well as uncertain parameters and factors. The columns are
        `expected`, `sd`, the limits of central bands of 50, 70 and 90%, and `below_floor`, the
        probability of a rate under `floor`. The model itself knows no floor.
        """
        mean, unsure, shocks = self._outlook(years, date, maturity)
        sd = np.sqrt(unsure + shocks)
        fan = pd.DataFrame({"expected": mean, "sd": sd})
        for percent in (50, 70, 90):
            fan[f"lower_{percent}"], fan[f"upper_{percent}"] = normal_band(mean, sd, percent / 100)
        return fan.assign(below_floor=ndtr((floor - mean) / sd.clip(1e-12)))

    def floor_probability(self, floor: float = 0.0, years: float = 1) -> pd.Series:
        """On every date, the highest probability of a short rate under `floor` within `years`.

        Where it is high, say over 0.25, a real floor would bend the curve, and the split is weaker.
        """
        dynamics = self.dynamics
        path, shocks = dynamics.ahead(dynamics.yields(SHORT_RATE)[0], _months(years))
        gaps = (floor - evaluate(path[1:], self._filtered[1].means)) / np.sqrt(shocks[1:])
        return pd.Series(ndtr(gaps.max(axis=1)), self.curve.dates, name="below_floor")

    @property
    def prices_of_risk(self) -> pd.DataFrame:
        """Each factor's monthly drift less its pricing drift: a constant, and slopes."""
        d, names = self.dynamics, self.factor_names
        table = np.column_stack([d.drift - d.pricing_drift, d.transition - d.pricing_transition])
        return pd.DataFrame(table, pd.Index(names, name="shock"), ["constant", *names])

    @property
    def residuals(self) -> pd.DataFrame:
        """Observed less fitted yields, in percentage points."""
        rows = self.dynamics.yields(self.curve.maturities)
        return self.curve.yields - evaluate(rows, self._filtered[1].means)

    @property
    def yield_errors(self) -> pd.DataFrame:
        """By maturity, the number of yields, and their mean error and RMSE in basis points."""
        errors = 100 * self.residuals
        rmse = (errors**2).mean() ** 0.5
        return pd.DataFrame({"count": errors.count(), "mean_bp": errors.mean(), "rmse_bp": rmse})

    def campbell_shiller(self, horizon: float = 1) -> pd.DataFrame:
        """By maturity, the Campbell-Shiller slope that the model implies, beside the sample's.

        The change in a bond's yield over `horizon` years is regressed on its scaled spread. The
        slope would be one if premia were constant.
        """
        months = _months(horizon)
        return campbell_shiller(self.dynamics, self.curve, self._filtered[1].means, months)

    def bootstrap(
        self, n: int, *, seed: int = 0, jobs: int | None = None, scheduler: str | None = None
    ) -> BondBootstrap:
        """Draw `n` samples from this fit and estimate the model again on each.

        The same seed gives the same result on any number of `jobs`, or on a Dask `scheduler`.
        """
        runs = replicate(
            self.reestimate, n, seed=seed, jobs=jobs, scheduler=scheduler, label="Bootstrap"
        )
        return BondBootstrap.collect(self.params, runs, fit=self, seed=seed)

    def _tables(self) -> dict[str, pd.DataFrame | pd.Series]:
        """What every bond model's summary starts with."""
        longest = self.headline_maturity
        years = pd.Index([y for y in (1, 2, 5) if y < longest] + [longest], name="years")
        latest = [self.decompose(y).join(self.bands(y).iloc[:, 1:]).iloc[-1] for y in years]
        title = f"Split on {self.curve.dates[-1]:%Y-%m-%d}, percent, with a 90% band"
        return {
            title: pd.DataFrame(latest, years),
            "Parameters": pd.concat([self.params, self.standard_errors], axis=1),
            "Yield errors": self.yield_errors,
        }

    @cached_property
    def _factor_labels(self) -> pd.Index:
        return pd.Index(self.factor_names)

    @cached_property
    def _filtered(self) -> tuple[Dynamics, States]:
        return self.evaluate(self.params.to_numpy())

    def _states(self, smoothed: bool) -> States:
        return (self.evaluate(self.params.to_numpy(), True) if smoothed else self._filtered)[1]

    def _nudge(self, smoothed: bool) -> list[tuple[Dynamics, Array]]:
        """The model a small step away along each independent direction of parameter error."""
        if self.covariance is None:
            return []
        errors = self.standard_errors.to_numpy().clip(1e-150)
        moves = NUDGE * errors * square_root(self.covariance.to_numpy() / np.outer(errors, errors))
        runs = (self.evaluate(self.params.to_numpy() + move, smoothed) for move in moves)
        return [(dynamics, states.means) for dynamics, states in runs]

    @cached_property
    def _nudged(self) -> list[tuple[Dynamics, Array]]:
        return self._nudge(smoothed=False)

    def _variance(
        self, rows_of: Callable[[Dynamics], Array], smoothed: bool, dates: slice = slice(None)
    ) -> Array:
        """(dates, rows) variance of linear quantities, from factors and parameters."""
        rows, states = rows_of(self.dynamics), self._states(smoothed)
        center = evaluate(rows, states.means[dates])
        variance = np.einsum("tir,ri->tr", states.covariances[dates] @ rows[:, 1:].T, rows[:, 1:])
        step = NUDGE / self.widening
        for dynamics, means in self._nudge(smoothed) if smoothed else self._nudged:
            variance += ((evaluate(rows_of(dynamics), means[dates]) - center) / step) ** 2
        return variance.clip(0)

    def _outlook(
        self, years: float, date: When, maturity: Maturity
    ) -> tuple[pd.Series, Array, Array]:
        """The expected path, the variance of its estimate, and the variance that shocks add."""
        months = _months(years)
        position = self.curve.dates.searchsorted(span(None, date)[1], side="right") - 1
        if position < 0:
            raise OptionError(f"The curve starts on {self.curve.dates[0]:%Y-%m-%d}. Ask for later.")

        def ahead(dynamics: Dynamics) -> tuple[Array, Array]:
            return dynamics.ahead(dynamics.split(maturity)["fitted"], months)

        path, shocks = ahead(self.dynamics)
        mean = evaluate(path, self._filtered[1].means[position])
        unsure = self._variance(lambda d: ahead(d)[0], False, slice(position, position + 1))[0]
        horizons = pd.Index(np.arange(months + 1) / 12, name="years_ahead")
        return pd.Series(mean, horizons, name="expected"), unsure, shocks


def small_sample_widening(first: pd.Timestamp, last: pd.Timestamp, anchored: bool) -> float:
    """How far standard errors fall short when rates are as persistent as real ones.

    A sample understates how long rates stay high or low: by more if it is short, and at any usual
    length without surveys. The constants restore 90% coverage in simulations of 6 to 35 years.
    """
    years = (last - first).days / DAYS_PER_YEAR
    return (1 + (5.5 / max(years, 5)) ** 2) * (1 if anchored else 1.3)


def _months(years: float) -> int:
    return max(1, round(12 * segment(years)[1]))
