"""The ACM model with its parameters and its data."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.acm import regressions
from riskpremia.bonds.acm.options import ACMOptions
from riskpremia.bonds.decomposition import Solution, small_sample_widening
from riskpremia.bonds.dynamics import evaluate
from riskpremia.bonds.fit import BondFit
from riskpremia.bonds.pricer import Pricer
from riskpremia.bonds.simulated import BondSample
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.data.splicing import extend_curve
from riskpremia.data.zeros import interpolate_zeros
from riskpremia.estimation.optimizer import Convergence
from riskpremia.results import Summary
from riskpremia.statespace.simulation import accumulate

DRAWS = 500  # behind the default bands


@dataclass(frozen=True, eq=False, repr=False)
class ACMFit(BondFit):
    """A fitted `ACMModel`. It has no likelihood, and its factors are observed, not filtered.

    Attributes
    ----------
    portfolios
        Each factor's weights on the curve's maturities.
    seed
        Of the bootstrap behind the bands; None where the parameters were given.
    known_covariance
        That bootstrap's result, once a save or an update has fixed it.
    """

    kind: ClassVar[str] = "acm"

    model: ACMOptions
    portfolios: pd.DataFrame
    seed: int | None
    known_covariance: pd.DataFrame | None = None

    @property
    def widening(self) -> float:
        if self.uncertainty == "full":
            return 1.0
        return small_sample_widening(self.curve.dates[0], self.estimate_end, anchored=False)

    @property
    def factor_names(self) -> list[str]:
        return self.portfolios.columns.tolist()

    @property
    def convergence(self) -> Convergence:
        """Empty: nothing is searched for."""
        return Convergence()

    @cached_property
    def covariance(self) -> pd.DataFrame | None:
        """Of the parameters, over a residual bootstrap; None where they were given."""
        if self.seed is None or self.known_covariance is not None:
            return self.known_covariance
        return self.bootstrap(DRAWS, seed=self.seed, jobs=1).draws.cov()

    def solve(self, params: Array, smoothed: bool = False) -> Solution:
        return Solution(
            Pricer(regressions.dynamics(params, tuple(self.factor_names))), *self._observed
        )

    def simulate(self, seed: int = 0) -> BondSample:
        """Draw month-end yields from this fit, over its estimation sample.

        Parameters
        ----------
        seed
            Of the draw.
        """
        factors, yields = self._draw(np.random.default_rng(seed))
        curve = self._sample.simulated(yields)
        labelled = pd.DataFrame(factors, curve.dates, self.factor_names)
        return BondSample(curve, None, self.params, labelled, self.pricer)

    def reestimate(self, index: int, rng: np.random.Generator) -> dict[str, Array]:
        yields, weights = self._draw(rng)[1], self.portfolios.to_numpy()
        return {"params": regressions.estimate(yields, self._sample.steps, self._bonds, weights)}

    def update(self, new_data: Curve) -> Self:
        """The same parameters on newer yields.

        Parameters
        ----------
        new_data
            The latest rows, or a whole history.
        """
        return self.on(priced_dates(extend_curve(self.curve, new_data)))

    def on(self, curve: Curve) -> Self:
        return replace(self, curve=curve, known_covariance=self.covariance)

    def summary(self) -> Summary:
        tables = self._tables()
        sample = self._sample
        data = "simulated month-ends" if sample.source.simulated else "month-ends"
        notes = [
            f"Estimated on {len(sample)} {data} from {sample.dates[0]:%Y-%m} to "
            f"{sample.dates[-1]:%Y-%m}."
            if self.seed is not None
            else "Parameters given.",
            f"The term premium {self.convexity}s convexity.",
        ]
        return Summary(f"ACM model, {len(self.factor_names)} factors", tables, notes)

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": asdict(self.model),
            "params": self.params,
            "covariance": None if self.covariance is None else self.covariance.to_numpy(),
            "portfolios": self.portfolios.to_dict("list"),
            "estimate_end": self.estimate_end,
            "seed": self.seed,
            "curve": self.curve.to_dict(),
        }

    @cached_property
    def _observed(self) -> tuple[Array, Array]:
        factors = _complete(self.curve).values @ self.portfolios.to_numpy()
        return factors, np.broadcast_to(0.0, (*factors.shape, factors.shape[1]))

    @cached_property
    def _sample(self) -> Curve:
        return month_ends(self.curve, self.estimate_end)

    @cached_property
    def _bonds(self) -> regressions.Bonds:
        return regressions.Bonds.of(self.curve.maturities, len(self.factor_names))

    @cached_property
    def _residuals(self) -> tuple[Array, Array, Array, Array]:
        """The sample's factors and their shocks; the yields' regression on them, and its errors."""
        sample = self._sample
        x = sample.values @ self.portfolios.to_numpy()
        now = np.flatnonzero(np.diff(sample.steps) == 1)
        shocks = x[now + 1] - x[now] @ self.dynamics.transition.T
        rows = regressions.slopes(np.column_stack([np.ones(len(x)), x]), sample.values).T
        return x, shocks - shocks.mean(axis=0), rows, sample.values - evaluate(rows, x)

    def _draw(self, rng: np.random.Generator) -> tuple[Array, Array]:
        """Factors from resampled shocks, and yields with the sample's own errors, rotated."""
        x, shocks, rows, errors = self._residuals
        steps = self._sample.steps
        path = self.dynamics.drift + shocks[rng.integers(len(shocks), size=steps[-1] + 1)]
        path[0] = x[0]
        accumulate(np.ascontiguousarray(self.dynamics.transition), path)
        factors = path[steps]
        return factors, evaluate(rows, factors) + np.roll(errors, rng.integers(len(x)), axis=0)


def priced_dates(curve: Curve) -> Curve:
    """The dates with the longest yield and at least half of the others."""
    if curve.is_complete:
        return curve
    seen = ~np.isnan(curve.values)
    return curve.on_dates(seen[:, -1] & (seen.mean(axis=1) >= 0.5))


def month_ends(curve: Curve, end: When) -> Curve:
    """The sample to estimate on, with any missing yield interpolated."""
    return _complete(curve.resample("monthly").between(None, end))


def _complete(curve: Curve) -> Curve:
    if curve.is_complete:
        return curve
    values, holed = curve.values.copy(), np.isnan(curve.values).any(axis=1)
    values[holed] = interpolate_zeros(values[holed], curve.maturities, curve.maturities)
    return curve.with_yields(values)
