"""The present-value model with its parameters and its data."""

from dataclasses import asdict, dataclass, field, replace
from datetime import date
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from riskpremia.data.dates import When
from riskpremia.errors import OptionError
from riskpremia.estimation.bands import LEVEL, normal_band, with_band
from riskpremia.estimation.optimizer import Convergence
from riskpremia.estimation.regression import Regression, regress
from riskpremia.estimation.replication import replicate
from riskpremia.results import Fit, Summary
from riskpremia.statespace.filtering import KALMAN, States, loglikelihood
from riskpremia.statespace.system import Observations, System
from riskpremia.valuation import diagnostics, forecasting, hypotheses
from riskpremia.valuation.data.valuation import Valuation
from riskpremia.valuation.expectations import (
    COLUMNS,
    expected_average,
    observed_table,
    ratio_weights,
    state_weights,
)
from riskpremia.valuation.intervals import profile_intervals
from riskpremia.valuation.parameters import Linearization, Parameters
from riskpremia.valuation.search import Optimum, find_optima, scattered_optima
from riskpremia.valuation.simulation import draw_on
from riskpremia.valuation.specification import Region, Specification
from riskpremia.valuation.system import system_of
from riskpremia.valuation.uncertainty import Estimates, PresentValueBootstrap, estimate_again

DRAWS = 200  # of the bootstrap behind the default errors and bands


@dataclass(frozen=True, eq=False, repr=False)
class PresentValueFit(Fit):
    """Expected returns and expected growth, and what they say of the price.

    Series are in percent a year, and an expectation is dated when it is held. Parameters are per
    period, as decimals.

    Attributes
    ----------
    estimate_end
        The last date of the estimation sample. Later dates are only filtered.
    optima
        The optimum of each region, the one in use first. Empty when parameters were given.
    drawn
        The estimates of `with_bootstrap`, which are saved, and which an update reuses.
    """

    kind = "present_value"

    data: Valuation
    parameters: Parameters
    linearization: Linearization
    estimate_end: pd.Timestamp
    optima: dict[Region, Optimum] = field(default_factory=dict)
    seed: int = 0
    drawn: Estimates = ()

    @property
    def params(self) -> pd.Series:
        return self.parameters.to_series()

    @cached_property
    def loglikelihood(self) -> float:
        """Exact, over the estimation sample."""
        sample = Observations.from_table(self._table[: self._estimated])
        return loglikelihood(self._system, sample)

    @property
    def persistent(self) -> str:
        """The more persistent expectation: "returns" or "growth"."""
        return next(iter(self.optima), self.parameters.persistent)

    @property
    def convergence(self) -> Convergence:
        return next((optimum.convergence for optimum in self.optima.values()), Convergence())

    @cached_property
    def rival(self) -> Self | None:
        """The fit at the other optimum, where the other expectation is the more persistent."""
        if not self.optima:
            return None
        swapped = dict(reversed(self.optima.items()))
        parameters = next(iter(swapped.values())).parameters
        return replace(self, parameters=parameters, optima=swapped, drawn=())

    def expected(self, years: float | None = None, *, smoothed: bool = False) -> pd.DataFrame:
        """expected_return and expected_growth: for the next period, or on average over `years`.

        They are filtered, from data up to each date; `smoothed` uses all the data instead.
        """
        states, periods = self._states(smoothed).means, self._periods(years)
        per_period = expected_average(self._system, self.linearization, states, periods)
        return pd.DataFrame(self._percent * per_period, self.data.dates[1:], COLUMNS)

    def bands(
        self,
        years: float | None = None,
        *,
        smoothed: bool = False,
        level: float = LEVEL,
    ) -> pd.DataFrame:
        """`expected`, with `_lower` and `_upper` limits for the filter's and the estimates' error.

        The latter comes from `uncertainty`. Given parameters have none.
        """
        periods = self._periods(years)
        weights = state_weights(self._system, self.linearization, periods)
        variance = (weights @ self._states(smoothed).covariances * weights).sum(axis=-1).clip(0)
        if self.optima:
            variance += self.uncertainty.estimation_variance(periods, smoothed)
        centers, sds = self.expected(years, smoothed=smoothed), self._percent * np.sqrt(variance)
        bands = [
            with_band(centers[name], normal_band(centers[name], sd, level))
            for name, sd in zip(COLUMNS, sds.T, strict=True)
        ]
        return pd.concat(bands, axis=1)

    def decompose(self, *, smoothed: bool = False) -> pd.DataFrame:
        """The log ratio's `deviation` from its long-run level, times 100, in its two parts.

        `discount_rates` is positive when expected returns are low, and `growth` when expected
        growth is high. At a gap in the data the deviation is the model's estimate.
        """
        parts = (
            100 * self._states(smoothed).means @ ratio_weights(self._system, self.linearization).T
        )
        frame = pd.DataFrame(parts, self.data.dates[1:], ["discount_rates", "growth"])
        frame.insert(0, "deviation", parts.sum(axis=1))
        return frame

    def variance_shares(self, *, in_sample: bool = False) -> pd.Series:
        """Percent of the ratio's variance due to discount_rates, growth and their covariance.

        It is the model's long-run variance or, `in_sample`, that of the parts of `decompose`.
        """
        weights = ratio_weights(self._system, self.linearization)
        spread = weights @ self._system.initial_covariance @ weights.T
        if in_sample:
            spread = self.decompose().iloc[:, 1:].cov().to_numpy()
        shares = 100 * np.append(spread.diagonal(), 2 * spread[0, 1]) / spread.sum()
        return pd.Series(shares, ["discount_rates", "growth", "covariance"], name="share")

    @cached_property
    def uncertainty(self) -> PresentValueBootstrap:
        """The bootstrap behind the errors and bands, run when first needed."""
        jobs = 1 if self.drawn else None
        return self._bootstrap(len(self.drawn) or DRAWS, self.drawn, seed=self.seed, jobs=jobs)

    def with_bootstrap(
        self, n: int, *, jobs: int | None = None, scheduler: str | None = None
    ) -> Self:
        """The same fit with errors and bands from `n` draws, which are saved with it."""
        uncertainty = self.bootstrap(n, seed=self.seed, jobs=jobs, scheduler=scheduler)
        fit = replace(self, drawn=uncertainty.estimates)
        vars(fit)["uncertainty"] = uncertainty
        return fit

    @property
    def standard_errors(self) -> pd.Series:
        """From `uncertainty`, because the Hessian's are invalid at the correlations' edge."""
        return self.uncertainty.standard_errors

    def intervals(self, level: float = LEVEL) -> pd.DataFrame:
        """Each parameter's estimate and standard error, and its likelihood-ratio interval."""
        if not self.optima:
            raise OptionError("Given parameters have no intervals. Estimate them with fit().")
        spec = self._spec().under(self.persistent)
        limits = profile_intervals(spec, self.parameters, level)
        return pd.concat([self.params, self.standard_errors, limits], axis=1)

    def bootstrap(
        self, n: int, *, seed: int = 0, jobs: int | None = None, scheduler: str | None = None
    ) -> PresentValueBootstrap:
        """Estimate again, near this optimum, on `n` samples drawn from it."""
        return self._bootstrap(n, (), seed=seed, jobs=jobs, scheduler=scheduler)

    def simulate(self, seed: int = 0) -> Valuation:
        """Data drawn from these parameters, on the same dates."""
        rng, data = np.random.default_rng(seed), self.data
        return draw_on(self.parameters, self.linearization, data.dates, data.frequency, rng)[0]

    def update(self, new_data: Valuation) -> Self:
        """The same parameters on newer data, which may hold the whole history or only its end."""
        return replace(self, data=self.data.extended(new_data))

    def until(self, end: str | date) -> Self:
        return replace(self, data=self.data.cut(end=end))

    def moments(self) -> pd.DataFrame:
        """Moments of the filtered series, with tests of normality and of a unit root."""
        return self.expected().apply(diagnostics.moments)

    def autoregression(self, *, seed: int = 0) -> pd.DataFrame:
        """An AR(1) on each filtered series, with tests of serial correlation, form and breaks."""
        return self.expected().apply(diagnostics.autoregression, seed=seed)

    def likelihood_ratio_tests(
        self,
        draws: int = 0,
        *,
        seed: int = 0,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> pd.DataFrame:
        """Test that each expectation is not persistent, and that it is constant.

        The alternative is the higher optimum, whichever is in use. `chi2_p_value` is only a guide:
        a constant expectation lies on a boundary. `draws` of each null add a bootstrap `p_value`
        and a 5% `critical_value`.
        """
        spec = self._spec()
        optima = self.optima or find_optima(spec, seed)
        highest = max(optimum.loglikelihood for optimum in optima.values())
        return hypotheses.likelihood_ratio_tests(
            spec, highest, draws, seed, jobs=jobs, scheduler=scheduler
        )

    def random_starts(
        self, n: int = 200, *, seed: int = 0, jobs: int | None = None, scheduler: str | None = None
    ) -> pd.DataFrame:
        """Optimise from `n` points of the paper's wide box of starts; a row for each that ends."""
        return scattered_optima(self._spec(), n, seed=seed, jobs=jobs, scheduler=scheduler)

    def predictive_regression(self) -> Regression:
        """Regress the return on the expected return of the period before, in sample.

        The return is in excess of bills where the data have a bill rate. Errors are Newey-West's.
        """
        returns = self.data.returns
        if self.data.reading.riskfree:
            returns = returns - self.data.riskfree
        forecast = self.expected()["expected_return"].shift()
        return regress(returns, forecast, lags=self.data.periods_per_year)

    def out_of_sample(
        self, start: When = None, *, every: int | None = None, seed: int = 0
    ) -> forecasting.OutOfSample:
        """Forecast one period ahead from `start`, by default mid-sample, under both optima.

        They are estimated again `every` so many periods: by default each, up to 100 times.
        """
        return forecasting.out_of_sample(self.data, start, every, seed)

    def compare_optima(self) -> pd.DataFrame:
        """A column for each optimum: its likelihood, its parameters and what it implies."""
        columns = {}
        for fit in filter(None, (self, self.rival)):
            columns[fit.persistent] = {
                "loglikelihood": fit.loglikelihood,
                **fit.params,
                **fit.variance_shares().add_suffix("_share"),
                **fit.expected(1).iloc[-1].add_suffix("_1y"),
                **fit.expected(10).iloc[-1].add_suffix("_10y"),
            }
        return pd.DataFrame(columns).rename_axis(columns="persistent")

    def summary(self) -> Summary:
        parameters = self.intervals() if self.optima else self.params
        tables = {
            "Parameters": parameters,
            "Expected, percent a year": pd.DataFrame(
                {f"{years} years": self.expected(years).iloc[-1] for years in (1, 5, 10)}
            ).rename(columns={"1 years": "1 year"}),
            "Optima": self.compare_optima(),
        }
        notes = [
            f"Log-likelihood {self.loglikelihood:.2f} on {self._estimated:,} {self.data.frequency} "
            f"periods to {self.estimate_end:%Y-%m-%d}; {self.convergence}.",
            f"Expectations are as of {self.data.dates[-1]:%Y-%m-%d}. Parameters are per period.",
        ]
        simulated = " (simulated data)" if self.data.source.simulated else ""
        return Summary(f"Present-value model{simulated}", tables, notes)

    def to_dict(self) -> dict[str, Any]:
        return {
            "parameters": asdict(self.parameters),
            "linearization": self.linearization._asdict(),
            "estimate_end": self.estimate_end,
            "optima": [{"persistent": region} | asdict(o) for region, o in self.optima.items()],
            "seed": self.seed,
            "bootstrap": [draw and draw.to_array() for draw in self.drawn],
            "data": self.data.to_dict(),
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        optima = {
            optimum["persistent"]: Optimum(
                Parameters.checked(optimum["parameters"]),
                optimum["loglikelihood"],
                Convergence.from_dict(optimum["convergence"]),
            )
            for optimum in saved["optima"]
        }
        return cls(
            Valuation.from_dict(saved["data"]),
            Parameters.checked(saved["parameters"]),
            Linearization(**saved["linearization"]),
            pd.Timestamp(saved["estimate_end"]),
            optima,
            saved["seed"],
            tuple(row and Parameters(*row) for row in saved["bootstrap"]),
        )

    @cached_property
    def _table(self) -> np.ndarray:
        return observed_table(self.data)

    @cached_property
    def _observations(self) -> Observations:
        return Observations.from_table(self._table)

    @property
    def _estimated(self) -> int:
        return int((self.data.dates[1:] <= self.estimate_end).sum())

    @property
    def _percent(self) -> int:
        return 100 * self.data.periods_per_year

    def _spec(self) -> Specification:
        return Specification.of(self._table[: self._estimated], self.linearization)

    def _bootstrap(self, n: int, kept: Estimates, **work: Any) -> PresentValueBootstrap:
        spec = self._spec().under(self.persistent)
        task = partial(estimate_again, spec, self.parameters, self._observations, kept)
        runs = replicate(task, n, label="Bootstrap", **work)
        return PresentValueBootstrap.collect(
            self.params,
            runs,
            _truth=self.parameters,
            _point=self.linearization,
            _states=runs.stack("states"),
        )

    @cached_property
    def _system(self) -> System:
        return system_of(self.parameters, self.linearization)

    def _states(self, smoothed: bool) -> States:
        return KALMAN.states(self._system, self._observations, smoothed)

    def _periods(self, years: float | None) -> int:
        periods = 1.0 if years is None else years * self.data.periods_per_year
        if not 0.999 < periods < 1e6 or abs(periods - round(periods)) > 1e-3:
            raise OptionError(
                f"{years} years is not a whole number of {self.data.frequency} periods. "
                "Give a horizon such as 1, 5 or 10."
            )
        return round(periods)
