"""What an estimate maximises, as a function of the unconstrained coordinates `theta`.

A model supplies only a map from a (batch, k) array of thetas to a batch of systems, with NaN in a
system that is impossible. Thetas should be of order one. The map is differentiated numerically, all
parameters in one batch, and contracted with the filter's exact gradient.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np

from riskpremia.arrays import Array
from riskpremia.statespace.filtering import KALMAN, KalmanFilter
from riskpremia.statespace.system import Observations

MAP_STEP = 1e-5  # central differences of the map
ROUGH_STEP = 1e-7  # one-sided differences of the scores
HESSIAN_STEP = 1e-4  # central differences of the gradient

Prior = Callable[[Any], Array]
"""From a batch of systems to (batch, m) residuals, which are standard normal a priori."""


@dataclass(frozen=True, eq=False)
class Objective:
    """The log-likelihood of `observations`, plus the log density of any `priors`.

    A prior on something that moves with the state is better given as dummy observations.
    """

    systems: Callable[[Array], Any]
    observations: Observations
    filter: KalmanFilter = KALMAN
    priors: tuple[Prior, ...] = ()

    def system(self, theta: Array) -> Any:
        """The system at one theta."""
        return self.filter.member(self.systems(np.array([theta], dtype=float)), 0)

    def loglikelihood(self, theta: Array) -> float:
        """The value without `priors`; minus infinity where the parameters are impossible."""
        return self.filter.terms(self.system(theta), self.observations)[0]

    def value_and_gradient(self, theta: Array) -> tuple[float, Array]:
        """The objective and its gradient."""
        k = len(theta)
        batch = self.systems(theta + _stencil(k))
        value, by_matrix = self.filter.gradient(self.filter.member(batch, 0), self.observations)
        if value == -np.inf:
            return value, np.zeros(k)
        linear = np.zeros(2 * k + 1)
        with np.errstate(invalid="ignore", over="ignore"):
            for matrices, derivative in zip(batch, by_matrix, strict=True):
                linear += matrices.reshape(2 * k + 1, -1) @ derivative.ravel()
            for prior in self.priors:
                residuals = prior(batch)
                value -= residuals[0] @ residuals[0] / 2
                linear -= residuals @ residuals[0]
            gradient = (linear[1 : k + 1] - linear[k + 1 :]) / (2 * MAP_STEP)
        return (value, gradient) if np.isfinite(gradient).all() else (-np.inf, np.zeros(k))

    def information(self, theta: Array) -> Array:
        """Minus the Hessian."""
        moves = HESSIAN_STEP * np.eye(len(theta))
        up = np.array([self.value_and_gradient(theta + move)[1] for move in moves])
        down = np.array([self.value_and_gradient(theta - move)[1] for move in moves])
        slopes = (down - up) / (2 * HESSIAN_STEP)
        return (slopes + slopes.T) / 2

    def scores(self, theta: Array, *, rough: bool = False) -> Array:
        """Rows whose outer product estimates the information; zero where they are undefined.

        They are the gradients of each step's log-likelihood, then of each prior residual. `rough`
        takes one-sided differences, at half the cost.
        """
        k = len(theta)
        moves = _stencil(k)[: k + 1] * (ROUGH_STEP / MAP_STEP) if rough else _stencil(k)[1:]
        batch = self.systems(theta + moves)
        members = (self.filter.member(batch, i) for i in range(len(moves)))
        runs = (self.filter.terms(system, self.observations) for system in members)
        undefined = np.full(self.observations.length, np.nan)
        steps = np.array([terms if value > -np.inf else undefined for value, terms in runs])
        terms = np.hstack([steps, *(prior(batch) for prior in self.priors)])
        if rough:
            return np.nan_to_num((terms[1:] - terms[0]).T / ROUGH_STEP)
        return np.nan_to_num((terms[:k] - terms[k:]).T / (2 * MAP_STEP))

    def after(self, mapping: Callable[[Array], Array]) -> Self:
        """The same objective, for thetas that first pass through `mapping`."""
        return replace(self, systems=lambda thetas: self.systems(mapping(thetas)))


@cache
def _stencil(k: int) -> Array:
    return MAP_STEP * np.vstack([np.zeros(k), np.eye(k), -np.eye(k)])
