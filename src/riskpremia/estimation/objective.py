"""What an estimate maximises, as a function of the unconstrained coordinates `theta`.

A model supplies only a map from a (batch, k) array of thetas to a batch of systems, with NaN in a
system that is impossible. Thetas should be of order one. The map is differentiated numerically, all
parameters in one batch, and contracted with the filter's exact gradient.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np

from riskpremia.arrays import Array
from riskpremia.compiled import exact_kernel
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
        batch = self.systems(theta + stencil(k))
        value, by_matrix = self.filter.gradient(self.filter.member(batch, 0), self.observations)
        if value == -np.inf:
            return value, np.zeros(k)
        matrices, derivatives = (
            tuple(map(np.ndarray.ravel, batch)),
            tuple(map(np.ndarray.ravel, by_matrix)),
        )
        for prior in self.priors:
            with np.errstate(invalid="ignore", over="ignore"):
                residuals = prior(batch)
                value -= residuals[0] @ residuals[0] / 2
            matrices, derivatives = (*matrices, residuals.ravel()), (*derivatives, -residuals[0])
        gradient = np.zeros(k)
        defined = chain_rule(matrices, derivatives, gradient)
        return (value, gradient) if defined else (-np.inf, np.zeros(k))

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
        moves = stencil(k)[: k + 1] * (ROUGH_STEP / MAP_STEP) if rough else stencil(k)[1:]
        terms = self._terms(theta + moves)
        scores = (
            (terms[1:] - terms[0]) / ROUGH_STEP
            if rough
            else (terms[:k] - terms[k:]) / (2 * MAP_STEP)
        )
        return np.where(np.isfinite(scores), scores, 0).T

    def after(self, mapping: Callable[[Array], Array]) -> Self:
        """The same objective, for thetas that first pass through `mapping`."""
        return replace(self, systems=lambda thetas: self.systems(mapping(thetas)))

    def _terms(self, thetas: Array) -> Array:
        """A row for each theta: each step's log-likelihood or NaN, then the prior residuals."""
        batch = self.systems(thetas)
        terms = np.full((len(thetas), self.observations.length), np.nan)
        for i in range(len(thetas)):
            value, steps = self.filter.terms(self.filter.member(batch, i), self.observations)
            if value > -np.inf:
                terms[i] = steps
        return np.hstack([terms, *(prior(batch) for prior in self.priors)])


@exact_kernel
def chain_rule(matrices: tuple[Array, ...], derivatives: tuple[Array, ...], out: Array) -> bool:
    """Add each flat matrix's central differences times its derivative; false unless finite."""
    k, total = len(out), 0.0
    linear = np.zeros(2 * k + 1)
    for m in range(len(matrices)):
        terms = matrices[m].reshape(2 * k + 1, len(derivatives[m])) @ derivatives[m]
        for i in range(2 * k + 1):
            linear[i] += terms[i]
    for i in range(k):
        out[i] = (linear[1 + i] - linear[1 + k + i]) / (2 * MAP_STEP)
        total += out[i]
    return math.isfinite(total)


@cache
def stencil(k: int) -> Array:
    """The moves of theta that `chain_rule` expects: none, then each up, then each down."""
    return MAP_STEP * np.vstack([np.zeros(k), np.eye(k), -np.eye(k)])
