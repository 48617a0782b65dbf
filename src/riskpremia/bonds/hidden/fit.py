"""The hidden factor model with its parameters and its data."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.decomposition import Solution
from riskpremia.bonds.dynamics import Dynamics, evaluate
from riskpremia.bonds.hidden import comparison, evidence, uncertainty
from riskpremia.bonds.hidden.bootstrap import HiddenFactorBootstrap
from riskpremia.bonds.hidden.estimation import Problem, months_of, observations_of
from riskpremia.bonds.hidden.parameters import checked, system_of, unpack
from riskpremia.bonds.hidden.population import HORIZONS, Population
from riskpremia.bonds.hidden.premium import HiddenFactorSample, premium_parts
from riskpremia.bonds.likelihood import LikelihoodFit
from riskpremia.bonds.pricer import Convexity, LinearRates, Pricer
from riskpremia.data.curve import Curve
from riskpremia.data.splicing import extend_curve
from riskpremia.data.surveys import Surveys
from riskpremia.estimation.bands import LEVEL, normal_band, with_band
from riskpremia.estimation.regression import Regression
from riskpremia.results import Summary
from riskpremia.statespace import filtering
from riskpremia.statespace.simulation import simulate
from riskpremia.statespace.system import Observations

if TYPE_CHECKING:
    from riskpremia.bonds.hidden.model import HiddenFactorModel


@dataclass(frozen=True, eq=False, repr=False)
class HiddenFactorFit(LikelihoodFit):
    """A fitted `HiddenFactorModel`. Its `params` are those of the paper's Table 1.

    Where a method takes a bond's `maturity`, it is 5 years by default, or the curve's longest.
    """

    kind: ClassVar[str] = "hidden"

    model: "HiddenFactorModel"

    @property
    def convexity(self) -> Convexity:
        return self.model.convexity

    @property
    def factor_names(self) -> list[str]:
        hidden = self.model.exactly_hidden
        priced = ["level", "slope", "curvature", "fourth", "fifth", "sixth", "seventh"]
        return priced[: self.model.factors - hidden] + [f"hidden {i + 1}" for i in range(hidden)]

    @cached_property
    def population(self) -> Population:
        """What the parameters imply, whatever the sample."""
        return Population(*unpack(self.params.to_numpy()), self.curve.maturities)

    def solve(self, params: Array, smoothed: bool = False) -> Solution:
        dynamics, error_sd = unpack(params)
        infer = filtering.smoothed if smoothed else filtering.filtered
        states = infer(system_of(dynamics, error_sd, self.curve.maturities), self._observations)
        return Solution(Pricer(dynamics), *(part[months_of(self.curve)] for part in states))

    def risk_premium(self, *, smoothed: bool = False) -> pd.DataFrame:
        """On every date, the `risk_premium_factor`, which is the sum of the other two columns.

        It is -(level_price + lambda1 x): the paper's equation 24 with its constant, and signed to
        be high when bonds are expected to do well. `spanned_component` is what that date's yields
        alone say of it, and `hidden_component` is the rest.
        """
        return premium_parts(self.population, self.curve, self.solution(smoothed).factors)

    def risk_premium_bands(self, *, level: float = LEVEL, smoothed: bool = False) -> pd.DataFrame:
        """The factor and its hidden component, with limits for uncertain parameters and factors."""
        center = self.risk_premium(smoothed=smoothed).drop(columns="spanned_component")
        errors = self._smoothed_errors if smoothed else self._filtered_errors
        return uncertainty.bounded(center, *normal_band(center, errors, level))

    def excess_returns(
        self, maturity: float | None = None, horizons: Iterable[float] = HORIZONS
    ) -> pd.DataFrame:
        """Table 2: long-run moments of a bond's log excess return, in percent, over each horizon.

        `horizons` are in years, and label the rows in months. `observed_variance` adds measurement
        error to `true_variance`. `r2` is the share of the latter that the factors predict, and
        `spanned_share` the share of that which observed yields predict (equation 21).
        """
        return self.population.excess_returns(self.bond(maturity), horizons)

    def excess_return_bands(
        self,
        maturity: float | None = None,
        horizons: Iterable[float] = HORIZONS,
        *,
        level: float = uncertainty.PAPER_LEVEL,
    ) -> pd.DataFrame:
        """Table 2 with asymptotic bounds. A `bootstrap` gives the paper's Monte Carlo ones."""
        return uncertainty.return_bands(self, self.bond(maturity), horizons, level)

    def expected_excess_return(
        self, maturity: float | None = None, horizon: float = 1, *, smoothed: bool = False
    ) -> pd.DataFrame:
        """On every date, a bond's log excess return expected over `horizon` years, with a band."""

        def row(dynamics: Dynamics) -> Array:
            population = replace(self.population, dynamics=dynamics)
            return population.excess_return(self.bond(maturity), horizon)[0]

        values = evaluate(row(self.dynamics), self.solution(smoothed).factors)
        sd = np.sqrt(self.variance(lambda p: LinearRates(row(p.dynamics)[None]), smoothed)[:, 0])
        series = pd.Series(values, self.curve.dates, name="expected_excess_return")
        return with_band(series, normal_band(values, sd))

    def sharpe_ratios(self, maturity: float | None = None) -> pd.DataFrame:
        """On every date, monthly Sharpe ratios: the `bond`'s, and any portfolio's `maximum`."""
        ratios = self.population.sharpe_ratios(self.bond(maturity), self.solution().factors)
        return pd.DataFrame(ratios, self.curve.dates)

    def responses(self, maturity: float | None = None, years: float = 5) -> pd.DataFrame:
        """What a hidden component of one standard deviation adds to expectations, in points.

        By months ahead: the short rate, each observed yield, and the bond's excess return over the
        month and the year that start then.
        """
        return self.population.responses(self.bond(maturity), years)

    def loadings(self, maturities: Iterable[float] | None = None) -> pd.DataFrame:
        """Figure 1: each yield's move, in basis points, on a shock of one standard deviation."""
        years = pd.Index(self.curve.maturities if maturities is None else maturities, name="years")
        return pd.DataFrame(self.population.loadings(years), years, self.factor_names)

    def yield_coefficients(self) -> pd.DataFrame:
        """Equation 8: each yield's `intercept`, and its slope on each factor."""
        years, labels = self.curve.yields.columns, ["intercept", *self.factor_names]
        return pd.DataFrame(self.dynamics.yields(years), years, labels)

    def sample_loadings(self) -> pd.DataFrame:
        """As `loadings`, from regressions of the observed yields on the smoothed factors."""
        return evidence.sample_loadings(self)

    def yield_moments(self) -> pd.DataFrame:
        """Each yield's mean and deviation, and its monthly change's, in model and sample."""
        sample = evidence.sample_moments(self.curve.between(None, self.estimate_end).yields)
        return self.population.yield_moments().join(sample.add_prefix("sample_"))

    def return_regressions(
        self,
        maturity: float | None = None,
        horizon: float = 1,
        controls: pd.DataFrame | pd.Series | None = None,
    ) -> pd.DataFrame:
        """In-sample regressions of realised excess returns, with and without dated `controls`.

        A row for each set of predictors, with the estimate and Newey-West error of the last one
        named: the model's forecast, or the filtered hidden component in standard deviations.
        """
        return evidence.return_regressions(self, self.bond(maturity), horizon, controls)

    def regress_hidden(
        self, series: pd.DataFrame | pd.Series, *, lags: int = 12, smoothed: bool = True
    ) -> Regression:
        """Regress the hidden component, in standard deviations, on dated series, month by month."""
        return evidence.regress_hidden(self, series, lags, smoothed)

    def macro_regressions(self, series: pd.DataFrame | pd.Series) -> pd.DataFrame:
        """A table of `regress_hidden` on each series alone, and the R² of all together."""
        return evidence.macro_regressions(self, series)

    def survey_regressions(self, surveys: Surveys, *, smoothed: bool = True) -> pd.DataFrame:
        """A regression of the hidden component, in standard deviations, on each survey series.

        A short-rate forecast enters less the current 3-month yield; the model implies a negative
        slope if the component lowers expected rates. Each forecast meets the last earlier curve.
        """
        return evidence.survey_regressions(self, surveys, smoothed)

    def compare(
        self, factors: Iterable[int] | None = None, *, seed: int = 0
    ) -> comparison.Comparison:
        """Estimate the model with other numbers of factors on the same data, side by side.

        By default they are 3, 4 and 5, as far as the curve has more maturities than that. The
        others are not made to hide a factor exactly.
        """
        return comparison.compare(self, factors, seed)

    def test_exactly_hidden(self, count: int = 1, *, seed: int = 0) -> comparison.ExactTest:
        """The likelihood-ratio test that `count` of the factors move no yield (equation 18)."""
        return comparison.exact_test(self, count, seed)

    def bootstrap(
        self, n: int, *, seed: int = 0, jobs: int | None = None, scheduler: str | None = None
    ) -> HiddenFactorBootstrap:
        """The paper's Monte Carlo: draw `n` samples from this fit, and estimate the model on each.

        The same seed gives the same result on any number of `jobs`, or on a Dask `scheduler`.
        """
        runs = super().bootstrap(n, seed=seed, jobs=jobs, scheduler=scheduler)
        return HiddenFactorBootstrap(runs.estimate, runs.draws, runs.failures, self, seed)

    def reestimate(self, index: int, rng: np.random.Generator) -> dict[str, Array]:
        problem = Problem.of(self.model, self.draw(rng).curve.between(None, self.estimate_end))
        theta = problem.search_from(self.params.to_numpy()).best.theta
        return {"params": problem.space.decode(theta)}

    def simulate(self, seed: int = 0) -> HiddenFactorSample:
        """Draw yields from this fit, in the cells that its own data fill."""
        return self.draw(np.random.default_rng(seed))

    def draw(self, rng: np.random.Generator) -> HiddenFactorSample:
        """As `simulate`, from a random stream."""
        curve, population = self.curve, self.population
        system = system_of(population.dynamics, population.error_sd, curve.maturities)
        states, drawn = simulate(system, self._observations, rng)
        values = curve.values.copy()
        values[~np.isnan(values)] = drawn.values
        curve = curve.simulated(values)
        factors = pd.DataFrame(states[months_of(curve)], curve.dates, self.factor_names)
        return HiddenFactorSample(curve, None, self.params, factors, self.pricer, population)

    def update(self, new_data: Curve) -> Self:
        """The same parameters on newer yields: the latest rows, or a whole history.

        Earlier filtered values move only where `new_data` revise the past.
        """
        return replace(self, curve=extend_curve(self.curve, new_data))

    def bond(self, maturity: float | None = None) -> float:
        """`maturity`, or by default 5 years if the yields reach that far."""
        return float(np.clip(self.curve.maturities[-1], 2, 5)) if maturity is None else maturity

    def summary(self) -> Summary:
        heading = f"Excess returns of the {self.bond():g}-year bond, percent"
        tables = {heading: self.excess_returns(), **self._tables()}
        data = "simulated data" if self.curve.source.simulated else "data"
        notes = [
            f"Log-likelihood {self.loglikelihood:.2f} on {data} from {self.curve.dates[0]:%Y-%m} "
            f"to {self.estimate_end:%Y-%m}; {self.convergence}.",
            "Standard errors are asymptotic; `bootstrap` gives the paper's Monte Carlo errors.",
        ]
        return Summary(f"Hidden factor model, {self.model.label}", tables, notes)

    def to_dict(self) -> dict[str, Any]:
        return {"model": asdict(self.model), **super().to_dict()}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        from riskpremia.bonds.hidden.model import HiddenFactorModel

        model = HiddenFactorModel(**saved["model"])
        return cls(**cls.fields_from(saved, checked(saved["params"], model.factors)), model=model)

    @cached_property
    def _filtered_errors(self) -> Array:
        return uncertainty.premium_errors(self, smoothed=False)

    @cached_property
    def _smoothed_errors(self) -> Array:
        return uncertainty.premium_errors(self, smoothed=True)

    @cached_property
    def _observations(self) -> Observations:
        return observations_of(self.curve)
