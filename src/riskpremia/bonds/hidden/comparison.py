"""One fit against others on the same data: fewer or more factors, or exactly hidden ones."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from riskpremia.bonds.dynamics import evaluate
from riskpremia.bonds.hidden.estimation import HiddenFactorForm
from riskpremia.bonds.hidden.evidence import by_month
from riskpremia.bonds.hidden.factors import FactorFit
from riskpremia.bonds.hidden.population import HORIZONS, MONTH
from riskpremia.bonds.maturity import holding_months
from riskpremia.estimation.replication import replicate
from riskpremia.results import Summarized, Summary


@dataclass(frozen=True, eq=False, repr=False)
class FactorComparison(Summarized):
    """Fits by their number of factors, on the same dates and maturities."""

    fits: Mapping[int, FactorFit]

    def excess_returns(
        self, maturity: float | None = None, horizons: Iterable[float] = HORIZONS
    ) -> pd.DataFrame:
        """Table 2, by horizon and number of factors.

        Parameters
        ----------
        maturity, horizons
            As for a fit's `excess_returns`.
        """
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

        Parameters
        ----------
        horizons
            In years.
        out_of_sample
            Judge the forecasts made from `estimate_end` on, not those within the sample.
        """
        horizons, columns = list(horizons), {}
        for factors, fit in self.fits.items():
            errors = _forecast_errors(fit, horizons)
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

    restricted: FactorFit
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
        """The share of samples from the restricted fit whose ratio is at least as large.

        Parameters
        ----------
        n, seed, jobs, scheduler
            As for a fit's `bootstrap`.
        """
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


def _forecast_errors(fit: FactorFit, horizons: Iterable[float]) -> pd.DataFrame:
    """Errors of the `model` and of a `random_walk`, in points, by horizon, date and maturity."""
    yields, dynamics, errors = by_month(fit.curve.yields), fit.dynamics, {}
    factors = by_month(fit.factors()).to_numpy()
    for months in (holding_months(100, horizon) for horizon in horizons):
        rows = [dynamics.ahead(row, months)[0][-1] for row in dynamics.yields(yields.columns)]
        later = yields.shift(-months)
        both = {"model": later - evaluate(np.array(rows), factors), "random_walk": later - yields}
        errors[months] = pd.DataFrame({name: e.stack() for name, e in both.items()}).dropna()
    return pd.concat(errors, names=["months"])


def simulated_ratio(null: FactorFit, index: int, rng: np.random.Generator) -> dict[str, float]:
    """The test's statistic on one sample drawn from `null`."""
    sample = null.simulate(rng).curve.between(None, null.estimate_end)
    models = null.model, replace(null.model, exactly_hidden=0)
    restricted, free = (HiddenFactorForm(model, sample).highest(index) for model in models)
    return {"statistic": max(0.0, 2 * (free - restricted))}
