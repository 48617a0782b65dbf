"""The extended Kalman filter, for measurements that a floor bends.

The state moves as in `System`. Each row adds a weighted sum of puts to its linear part:

    y = intercepts[row] + loadings[row] x + weights[row] put(x) + N(0, variances[row])

Put k is E max(floor - X, 0), for a normal X whose mean is linear in x and whose deviation is given.
With the floor far below, the puts are worth nothing, and this is the linear filter.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from riskpremia.arrays import Array, Indices
from riskpremia.statespace.filtering import KalmanFilter, States, check_density, smooth_states
from riskpremia.statespace.iterated import Tape, forward, reverse
from riskpremia.statespace.puts import put_values
from riskpremia.statespace.system import Observations

PASSES = 3


class FlooredSystem(NamedTuple):
    """The matrices of a `System`, and its puts. A batch has one more axis in front of each."""

    transition: Array
    drift: Array
    shock_covariance: Array
    loadings: Array
    intercepts: Array
    variances: Array
    initial_mean: Array
    initial_covariance: Array
    puts: Array  # (puts, n + 2) the intercept and loadings of X's mean, and its deviation
    floor: Array  # (1,) on the steps for which the filter knows none


@dataclass(frozen=True, eq=False)
class ExtendedFilter(KalmanFilter):
    """The iterated extended filter for a `FlooredSystem`.

    Attributes
    ----------
    weights
        (rows, puts). It is fastest if the puts that most steps need come first.
    floors
        (steps,) the floor where it is known, and NaN where it is the system's.
    passes
        How many times each step's update is made, each from the tangents at the last one's result.
    """

    weights: Array
    floors: Array
    passes: int = PASSES

    def member(self, batch: FlooredSystem, position: int) -> FlooredSystem:
        return FlooredSystem(*[matrix[position] for matrix in batch])

    def terms(self, system: FlooredSystem, observations: Observations) -> tuple[float, Array]:
        value, tape = self._run(system, observations)
        return value, tape.terms

    def gradient(
        self, system: FlooredSystem, observations: Observations
    ) -> tuple[float, FlooredSystem]:
        value, tape = self._run(system, observations)
        gradient = FlooredSystem(*[np.zeros(matrix.shape) for matrix in system])
        if value > -np.inf:
            shape, given = (0,) * len(system.drift), self._given(system, observations)
            by_step = np.zeros(observations.length)
            reverse(shape, system.transition, *given, *tape[1:], *gradient[:-1], by_step)  # type: ignore[call-arg]
            gradient.floor[0] = by_step[np.isnan(self.floors)].sum()
        return value, gradient

    def states(
        self, system: FlooredSystem, observations: Observations, smooth: bool = False
    ) -> States:
        value, tape = self._run(system, observations)
        check_density(value)
        states = States(tape.points[:, -1].copy(), tape.covariances[:, -1].copy())
        if smooth:  # as the linear model made of each cell's last tangent
            n, last = len(system.drift), tape.cells[:, -1]
            loadings, gains = last[:, :n].copy(), last[:, n : 2 * n].copy()
            errors, precisions = last[:, 2 * n :].T.copy()
            rows, source = np.arange(len(last)), np.arange(observations.length)
            working = (observations.first, rows, source, errors, gains, precisions)
            smooth_states(system.transition, loadings, *working, *states)
        return states

    def signal(self, system: FlooredSystem, states: Array, steps: Indices, rows: Indices) -> Array:
        means = system.puts[:, 0] + states @ system.puts[:, 1:-1].T
        values = put_values(self._floors(system)[:, None] - means, system.puts[:, -1])
        added = np.einsum("ok,ok->o", self.weights[rows], values[steps])
        return super().signal(system, states, steps, rows) + added

    def _run(self, system: FlooredSystem, observations: Observations) -> tuple[float, Tape]:
        n, steps, passes = len(system.drift), observations.length, self.passes
        tape = Tape(
            np.empty(steps),
            np.empty((steps, passes + 1, n)),
            np.empty((steps, passes, n, n)),
            np.empty((len(observations.rows), passes, 2 * n + 2)),
        )
        given = (*system[:8], *self._given(system, observations), observations.values)
        return forward((0,) * n, *given, *tape), tape  # type: ignore[call-arg, arg-type]

    def _given(self, system: FlooredSystem, observations: Observations) -> tuple[Any, ...]:
        """What both kernels read. Unsigned indices spare them a test for negative ones."""
        indices = (self._spans, observations.first, observations.rows.view(np.uint64))
        return system.puts, self._floors(system), self.weights, *indices

    def _floors(self, system: FlooredSystem) -> Array:
        return np.where(np.isnan(self.floors), system.floor, self.floors)

    @cached_property
    def _spans(self) -> Array:
        """For each row, the first put that it weighs, and one past the last."""
        used = self.weights != 0
        ends = (used * np.arange(1, used.shape[1] + 1)).max(axis=1)
        return np.column_stack([used.argmax(axis=1), ends]).astype(np.uint64)
