"""A fitted hidden factor model, and the search that gives it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self, cast

from riskpremia.arrays import Array
from riskpremia.bonds.hidden.bootstrap import HiddenFactorBootstrap
from riskpremia.bonds.hidden.comparison import ExactTest, FactorComparison
from riskpremia.bonds.hidden.estimation import HiddenFactorForm
from riskpremia.bonds.hidden.evidence import EvidenceFit
from riskpremia.bonds.hidden.options import HiddenFactorOptions
from riskpremia.bonds.identification import check_estimate, check_sample
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.data.splicing import extend_curve
from riskpremia.errors import EstimationError, OptionError
from riskpremia.results import Summary

ERROR_MEMORY = 12  # months over which errors may be correlated, for standard errors
NEAR = 7.0  # in log-likelihood: an exactly hidden factor is not rejected at 0.1%
LOCAL = 20.0  # by which one run may fall short of a whole search


@dataclass(frozen=True, eq=False, repr=False)
class HiddenFactorFit(EvidenceFit):
    """A fitted `HiddenFactorModel`. Its `params` are those of the paper's Table 1."""

    kind: ClassVar[str] = "hidden"

    @property
    def prior_penalty(self) -> float:
        """What the prior takes off the log-likelihood at the estimate; zero if it has no effect."""
        starts = self.convergence.starts
        peak = starts["loglikelihood"][starts["converged"]].max()
        return self.loglikelihood - peak if self.loglikelihood - peak > 1e-6 else 0.0

    @cached_property
    def without_prior(self) -> "HiddenFactorFit | None":
        """The estimate by plain maximum likelihood; None if that is the same, or has no optimum."""
        if self.prior_penalty:
            with suppress(EstimationError):
                return self._with(0, {name: self.params[name] for name in self.held}, prior="none")
        return None

    def compare(self, factors: Iterable[int] | None = None, *, seed: int = 0) -> FactorComparison:
        """Estimate the model with other numbers of factors on the same data, side by side.

        Parameters
        ----------
        factors
            By default 3, 4 and 5, as far as the curve has more maturities than that. The other
            models hold no parameter, and are not made to hide a factor exactly.
        seed
            As for the model's `fit`.
        """
        if factors is None:
            factors = range(3, min(6, len(self.curve.maturities)))
        hidden = dict.fromkeys(factors, 0) | {self.model.factors: self.model.exactly_hidden}
        fits = {n: self._with(seed, factors=n, exactly_hidden=hidden[n]) for n in sorted(hidden)}
        return FactorComparison(fits)

    def test_exactly_hidden(self, count: int = 1, *, seed: int = 0) -> ExactTest:
        """The likelihood-ratio test that some factors move no yield (equation 18).

        Parameters
        ----------
        count
            How many.
        seed
            As for the model's `fit`.
        """
        if count < 1:
            raise OptionError(f"Cannot test for {count} exactly hidden factors. Give 1 or more.")
        restricted, free = self._with(seed, exactly_hidden=count), self._peak
        if self.model.exactly_hidden or self.held or not self.convergence.converged:
            form = HiddenFactorForm(replace(self.model, exactly_hidden=0), self.sample)
            free = max(free, form.highest(seed))
        return ExactTest(restricted, max(0.0, 2 * (free - restricted._peak)))

    def bootstrap(
        self, n: int, *, seed: int = 0, jobs: int | None = None, scheduler: str | None = None
    ) -> HiddenFactorBootstrap:
        """The paper's Monte Carlo: draw samples from this fit, and estimate the model on each.

        Parameters
        ----------
        n
            How many; the paper takes 1,000.
        seed
            The same seed gives the same result on any number of workers.
        jobs, scheduler
            The number of processes, or the address of a Dask cluster.
        """
        runs = super().bootstrap(n, seed=seed, jobs=jobs, scheduler=scheduler)
        return cast("HiddenFactorBootstrap", runs)

    @property
    def _bootstrap_type(self) -> type[HiddenFactorBootstrap]:
        return HiddenFactorBootstrap

    def update(self, new_data: Curve) -> Self:
        """The same parameters on newer yields. Earlier values move only if the past is revised.

        Parameters
        ----------
        new_data
            The latest rows, or a whole history.
        """
        return replace(self, curve=extend_curve(self.curve, new_data))

    def summary(self) -> Summary:
        heading = f"Excess returns of the {self.bond():g}-year bond, percent"
        tables = {heading: self.excess_returns(), **self._tables()}
        data = "simulated data" if self.curve.source.simulated else "data"
        notes = [
            f"Log-likelihood {self.loglikelihood:.2f} on {data} from {self.curve.dates[0]:%Y-%m} "
            f"to {self.estimate_end:%Y-%m}; {self.convergence}.",
            "Standard errors are asymptotic; `bootstrap` gives the paper's Monte Carlo errors.",
        ]
        if self.likelihood_ratio:
            notes.append(str(self.likelihood_ratio))
        if self.prior_penalty:
            notes.append("A prior on Sharpe ratios restrains the estimate; see `without_prior`.")
        return Summary(f"Hidden factor model, {self.model.label}", tables, notes)

    @property
    def _peak(self) -> float:
        """What the search maximised."""
        return self.loglikelihood - self.prior_penalty

    def _with(
        self, seed: int, hold: Mapping[str, float] | None = None, **options: Any
    ) -> "HiddenFactorFit":
        """The estimate under other options, on the same dates and maturities."""
        model = replace(self.model, **options)
        if model == self.model and self.convergence.converged:
            return self
        model = replace(model, maturities=tuple(self.curve.maturities))
        return best_fit(model, self.curve, self.estimate_end, seed, hold=hold)


def best_fit(
    model: HiddenFactorOptions,
    curve: Curve,
    estimate_end: When,
    seed: int,
    start: Array | None = None,
    hold: Mapping[str, float] | None = None,
    covariance: bool = True,
) -> HiddenFactorFit:
    """The estimate of `model`, or of its limit with an exactly hidden factor if that is better."""
    sample = curve.between(None, estimate_end)
    check_sample(sample, model.factors)

    def fitted(model: HiddenFactorOptions, start: Array | None) -> HiddenFactorFit:
        form = HiddenFactorForm(model, sample)
        found = form.estimate(seed, start, hold, ERROR_MEMORY if covariance else None)
        fit = HiddenFactorFit(
            curve=curve,
            params=found.params,
            estimate_end=sample.dates[-1],
            covariance=found.covariance,
            loglikelihood=form.objective.loglikelihood(found.theta),
            convergence=found.convergence,
            model=model,
            held=tuple(hold or ()),
            likelihood_ratio=found.likelihood_ratio,
        )
        check_estimate(fit, sample, "Use a longer sample, or lower `factors`.", bands=covariance)
        return fit

    def limit_reaching(least: float) -> HiddenFactorFit | None:
        limit = replace(model, exactly_hidden=1)
        if HiddenFactorForm(limit, sample).highest(seed, runs=1) > least - LOCAL:
            with suppress(EstimationError):
                fit = fitted(limit, None)
                return fit if fit._peak >= least else None
        return None

    if model.exactly_hidden or model.factors == 2 or hold:
        return fitted(model, start)
    try:
        fit = fitted(model, start)
    except EstimationError:
        if nearest := limit_reaching(HiddenFactorForm(model, sample).highest(seed) - NEAR):
            return nearest
        raise
    if not covariance and len(fit.convergence.finished) == 1:  # the start sufficed
        return fit
    return limit_reaching(fit._peak) or fit
