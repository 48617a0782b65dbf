"""One fit against others on the same data: fewer or more factors, or exactly hidden ones."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from riskpremia.bonds.hidden.estimation import Problem
from riskpremia.bonds.hidden.evidence import forecast_errors
from riskpremia.bonds.hidden.population import HORIZONS, MONTH
from riskpremia.errors import OptionError
from riskpremia.estimation.replication import replicate
from riskpremia.results import Summarized, Summary

if TYPE_CHECKING:
    from riskpremia.bonds.hidden.fit import HiddenFactorFit


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Summarized):
    """Fits by their number of factors, on the same dates and maturities."""

    fits: Mapping[int, "HiddenFactorFit"]

    def excess_returns(
        self, maturity: float | None = None, horizons: Iterable[float] = HORIZONS
    ) -> pd.DataFrame:
        """Table 2, by horizon and number of factors."""
        horizons = list(horizons)
        tables = {n: fit.excess_returns(maturity, horizons) for n, fit in self.fits.items()}
        return pd.concat(tables, names=["factors"]).swaplevel().sort_index()

    @property
    def likelihoods(self) -> pd.DataFrame:
        """Each model's log-likelihood, free parameters, and measurement error in basis points."""
        rows = [
            (fit.loglikelihood, fit.model.free_parameters, 100 * fit.population.error_sd)
            for fit in self.fits.values()
        ]
        columns = ["loglikelihood", "parameters", "error_bp"]
        return pd.DataFrame(rows, pd.Index(list(self.fits), name="factors"), columns)

    def forecast_errors(
        self, horizons: Iterable[float] = (MONTH, 0.25, 1), *, out_of_sample: bool = False
    ) -> pd.DataFrame:
        """RMSE of yield forecasts in basis points, by horizon and maturity, beside a random walk's.

        It is over the dates that the models were estimated on or, if `out_of_sample`, over
        forecasts made from `estimate_end` on.
        """
        horizons, columns = list(horizons), {}
        for factors, fit in self.fits.items():
            errors = forecast_errors(fit, horizons)
            columns[f"{factors} factors"] = errors["model"]
        table = pd.DataFrame({**columns, "random walk": errors["random_walk"]})
        months, dates = (table.index.get_level_values(name) for name in ("months", "date"))
        before = 12 * (fit.estimate_end.year - dates.year) + fit.estimate_end.month - dates.month
        table = table[before <= 0 if out_of_sample else before >= months]
        return 100 * (table**2).groupby(["months", "years"]).mean() ** 0.5

    def summary(self) -> Summary:
        tables = {
            "Excess returns, percent": self.excess_returns(),
            "Likelihoods": self.likelihoods,
            "In-sample forecast RMSE, basis points": self.forecast_errors(),
        }
        return Summary("Hidden factor models side by side", tables)


@dataclass(frozen=True, eq=False, repr=False)
class ExactTest:
    """A likelihood-ratio test of exactly hidden factors, against the same number left free.

    The `p_value` is from the chi-squared distribution. That is an approximation, even in large
    samples, since a hidden factor's own shock is not identified. `simulated_p_value` checks it.
    """

    restricted: "HiddenFactorFit"
    statistic: float

    @property
    def restrictions(self) -> int:
        model = self.restricted.model
        return replace(model, exactly_hidden=0).free_parameters - model.free_parameters

    @property
    def p_value(self) -> float:
        return float(chdtrc(self.restrictions, self.statistic))

    def simulated_p_value(
        self, n: int = 199, *, seed: int = 0, jobs: int | None = None, scheduler: str | None = None
    ) -> float:
        """The share of `n` samples from the restricted fit whose ratio is at least as large."""
        task = partial(simulated_ratio, self.restricted)
        runs = replicate(task, n, seed=seed, jobs=jobs, scheduler=scheduler, label="Test")
        ratios = runs.stack("statistic")
        return float((1 + (ratios >= self.statistic).sum()) / (1 + len(ratios)))

    def __repr__(self) -> str:
        model = self.restricted.model
        return (
            f"{model.exactly_hidden} of {model.factors} factors exactly hidden: likelihood ratio "
            f"{self.statistic:.1f} on {self.restrictions} restrictions, p = {self.p_value:.2g}"
        )


def compare(fit: "HiddenFactorFit", factors: Iterable[int] | None, seed: int) -> Comparison:
    if factors is None:
        factors = range(3, min(6, len(fit.curve.maturities)))
    hidden = dict.fromkeys(factors, 0) | {fit.model.factors: fit.model.exactly_hidden}
    return Comparison({n: _variant(fit, n, hidden[n], seed) for n in sorted(hidden)})


def exact_test(fit: "HiddenFactorFit", count: int, seed: int) -> ExactTest:
    if count < 1:
        raise OptionError(f"Cannot test for {count} exactly hidden factors. Give 1 or more.")
    restricted, free = _variant(fit, fit.model.factors, count, seed), fit.loglikelihood
    if fit.model.exactly_hidden or not fit.convergence.converged:
        sample = fit.curve.between(None, fit.estimate_end)
        free = max(free, Problem.of(replace(fit.model, exactly_hidden=0), sample).highest(seed))
    return ExactTest(restricted, max(0.0, 2 * (free - restricted.loglikelihood)))


def simulated_ratio(
    null: "HiddenFactorFit", index: int, rng: np.random.Generator
) -> dict[str, float]:
    """The test's statistic on one sample drawn from `null`."""
    sample = null.draw(rng).curve.between(None, null.estimate_end)
    models = null.model, replace(null.model, exactly_hidden=0)
    restricted, free = (Problem.of(model, sample).highest(index) for model in models)
    return {"statistic": max(0.0, 2 * (free - restricted))}


def _variant(fit: "HiddenFactorFit", factors: int, hidden: int, seed: int) -> "HiddenFactorFit":
    model = replace(fit.model, factors=factors, exactly_hidden=hidden)
    if model == fit.model and fit.convergence.converged:
        return fit
    model = replace(model, maturities=tuple(fit.curve.maturities))
    return model.fit(fit.curve, estimate_end=fit.estimate_end, seed=seed)
