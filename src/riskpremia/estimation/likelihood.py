"""A model's likelihood as a function of its free parameters, `theta`.

A model supplies only a map from a (batch, k) array of thetas to a batch of systems, with NaN in a
system that is impossible. Thetas should be of order one. The map is differentiated numerically, all
parameters in one batch, and contracted with the filter's exact gradient.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from riskpremia.arrays import Array
from riskpremia.statespace.filtering import loglikelihood, loglikelihood_and_gradient, run_filter
from riskpremia.statespace.system import Observations, System

MAP_STEP = 1e-5  # central differences of the map
ROUGH_STEP = 1e-7  # one-sided differences of the scores
HESSIAN_STEP = 1e-4  # central differences of the gradient
FLATTEST = 1e-2  # curvature given to a direction that the data say nothing about


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The log-likelihood of `observations` under the systems that a parameter map gives."""

    systems: Callable[[Array], System]
    observations: Observations

    def system(self, theta: Array) -> System:
        """The system at one theta."""
        return self._member(self.systems(np.array([theta], dtype=float)), 0)

    def value(self, theta: Array) -> float:
        """The log-likelihood; minus infinity where the parameters are impossible."""
        return loglikelihood(self.system(theta), self.observations)

    def value_and_gradient(self, theta: Array) -> tuple[float, Array]:
        """The log-likelihood and its gradient."""
        k = len(theta)
        batch = self.systems(theta + _stencil(k))
        value, by_matrix = self._derivatives(self._member(batch, 0))
        if value == -np.inf:
            return value, np.zeros(k)
        linear = np.zeros(2 * k + 1)
        with np.errstate(invalid="ignore", over="ignore"):
            for matrices, derivative in zip(batch, by_matrix, strict=True):
                linear += matrices.reshape(2 * k + 1, -1) @ derivative.ravel()
            gradient = (linear[1 : k + 1] - linear[k + 1 :]) / (2 * MAP_STEP)
        return (value, gradient) if np.isfinite(gradient).all() else (-np.inf, np.zeros(k))

    def information(self, theta: Array) -> Array:
        """Minus the Hessian of the log-likelihood."""
        moves = HESSIAN_STEP * np.eye(len(theta))
        up = np.array([self.value_and_gradient(theta + move)[1] for move in moves])
        down = np.array([self.value_and_gradient(theta - move)[1] for move in moves])
        slopes = (down - up) / (2 * HESSIAN_STEP)
        return (slopes + slopes.T) / 2

    def scores(self, theta: Array, *, rough: bool = False) -> Array:
        """The (steps, k) gradient of each step's log-likelihood; zero where it is undefined.

        `rough` takes one-sided differences, at half the cost.
        """
        k = len(theta)
        moves = _stencil(k)[: k + 1] * (ROUGH_STEP / MAP_STEP) if rough else _stencil(k)[1:]
        batch = self.systems(theta + moves)
        runs = (run_filter(self._member(batch, i), self.observations) for i in range(len(moves)))
        undefined = np.full(self.observations.length, np.nan)
        terms = np.array([run.terms if value > -np.inf else undefined for value, run in runs])
        if rough:
            return np.nan_to_num((terms[1:] - terms[0]).T / ROUGH_STEP)
        return np.nan_to_num((terms[:k] - terms[k:]).T / (2 * MAP_STEP))

    def covariance(self, theta: Array, lags: int = 0, information: Array | None = None) -> Array:
        """The covariance of the estimate `theta`.

        It is the inverse information or, with `lags`, the larger of that and the Newey-West
        sandwich, direction by direction: errors that last longer than the model assumes widen
        it, and the sandwich's own small-sample shrinkage never narrows it.
        """
        root = inverse_root(self.information(theta) if information is None else information)
        if not lags:
            return root @ root.T
        scores = self.scores(theta) @ root
        padded = np.pad(scores - scores.mean(axis=0), ((lags + 1, lags), (0, 0))).cumsum(axis=0)
        sums = padded[lags + 1 :] - padded[: -lags - 1]  # moving sums give Bartlett's weights
        ratios, directions = np.linalg.eigh(sums.T @ sums / (lags + 1))
        root = root @ directions * np.sqrt(ratios.clip(1))
        return root @ root.T

    def _member(self, batch: System, position: int) -> System:
        return batch.member(position)

    def _derivatives(self, system: System) -> tuple[float, System]:
        return loglikelihood_and_gradient(system, self.observations)


def inverse_root(information: Array) -> Array:
    """R with R R' the inverse of `information`, taking each curvature as positive."""
    curvatures, directions = np.linalg.eigh(information)
    return directions / np.sqrt(np.abs(curvatures).clip(FLATTEST))


@cache
def _stencil(k: int) -> Array:
    return MAP_STEP * np.vstack([np.zeros(k), np.eye(k), -np.eye(k)])
