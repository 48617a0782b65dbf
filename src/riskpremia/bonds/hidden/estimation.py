"""Maximum likelihood for the hidden factor model: from the data alone, or from a nearby fit."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np

from riskpremia.arrays import Array, Indices
from riskpremia.bonds.filling import filled
from riskpremia.bonds.hidden.coordinates import Coordinates
from riskpremia.bonds.hidden.starts import cold_start, warm_start
from riskpremia.data.curve import Curve
from riskpremia.estimation.covariance import robust_covariance
from riskpremia.estimation.objective import Objective
from riskpremia.estimation.optimizer import Search, multistart, optimize
from riskpremia.estimation.transforms import jacobian
from riskpremia.statespace.stationary import StationaryFilter
from riskpremia.statespace.system import Observations

if TYPE_CHECKING:
    from riskpremia.bonds.hidden.model import HiddenFactorModel

FEWEST_STARTS = 6
ERROR_MEMORY = 12  # months over which errors may be correlated, for standard errors


def months_of(curve: Curve) -> Indices:
    """Each date's month, counted from the first. Quarterly data leave two months in three empty."""
    return curve.steps * round(12 * curve.step)


def observations_of(curve: Curve) -> Observations:
    return Observations.from_table(curve.values, months_of(curve))


@dataclass(frozen=True, eq=False)
class Problem:
    """One model on one sample. `yields` are the sample's, with gaps filled for starting values."""

    space: Coordinates
    likelihood: Objective
    yields: Array

    @classmethod
    def of(cls, model: "HiddenFactorModel", sample: Curve) -> Self:
        yields, real = filled(sample), model.roots == "real"
        options = (model.factors, model.exactly_hidden, real)
        space = Coordinates.of(yields, 12 * sample.maturities, *options)
        return cls(space, Objective(space, observations_of(sample), StationaryFilter()), yields)

    def search(self, seed: int = 0) -> Search:
        """Run from scattered starts until the best optimum recurs."""
        starts = partial(cold_start, self.space, self.yields)
        return multistart(self.likelihood, starts, seed=seed, fewest=FEWEST_STARTS)

    def search_from(self, params: Array) -> Search:
        """Run from `params`, and from scattered starts only if that fails."""
        starts = partial(cold_start, self.space, self.yields)
        return multistart(self.likelihood, starts, warm=warm_start(self.space, params))

    def highest(self, seed: int, starts: int = FEWEST_STARTS) -> float:
        """The best log-likelihood of a few climbs, be it at an optimum or on an endless ridge."""
        rng = np.random.default_rng(seed)
        thetas = (cold_start(self.space, self.yields, i, rng) for i in range(starts))
        return max(optimize(self.likelihood, theta, budget=600).value for theta in thetas)

    def covariance(self, theta: Array) -> Array:
        """Of the parameters of Table 1; its rank is at most the number of free ones."""
        slopes = jacobian(self.space.decode, theta)
        return (
            slopes
            @ robust_covariance(
                self.likelihood.information(theta), self.likelihood.scores(theta), ERROR_MEMORY
            )
            @ slopes.T
        )
