"""Drawing states and observations from a system."""

from typing import Any

import numpy as np

from riskpremia.arrays import Array
from riskpremia.compiled import kernel
from riskpremia.statespace.filtering import KALMAN, KalmanFilter
from riskpremia.statespace.system import Observations


def simulate(
    system: Any, pattern: Observations, rng: np.random.Generator, filter: KalmanFilter = KALMAN
) -> tuple[Array, Observations]:
    """A (steps, n) path of the state, and observations of it in the cells of `pattern`."""
    draws = rng.standard_normal((pattern.length, len(system.drift)))
    states = system.drift + draws @ square_root(system.shock_covariance)
    states[0] = system.initial_mean + draws[0] @ square_root(system.initial_covariance)
    accumulate(system.transition, states)
    rows = pattern.rows
    noise = np.sqrt(system.variances[rows]) * rng.standard_normal(len(rows))
    return states, pattern.with_values(filter.signal(system, states, pattern.steps, rows) + noise)


def square_root(covariance: Array) -> Array:
    """The symmetric root of a covariance, which may be singular."""
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(values.clip(0))) @ vectors.T


@kernel
def accumulate(transition: Array, states: Array) -> None:
    """Turn rows of innovations into the path of an autoregression, in place."""
    for t in range(1, len(states)):
        for i in range(len(transition)):
            for j in range(len(transition)):
                states[t, i] += transition[i, j] * states[t - 1, j]
