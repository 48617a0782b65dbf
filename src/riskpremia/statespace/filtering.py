"""The likelihood, its gradient, and the filtered and smoothed states of a system."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from riskpremia.arrays import Array, Indices
from riskpremia.compiled import kernel
from riskpremia.errors import EstimationError
from riskpremia.statespace.algebra import product, transposed
from riskpremia.statespace.kalman import FilterPass, forward, reverse
from riskpremia.statespace.system import Observations, System


class States(NamedTuple):
    """The state's distribution at every step."""

    means: Array  # (steps, n)
    covariances: Array  # (steps, n, n)


def forward_pass(
    system: System, observations: Observations
) -> tuple[Callable[[], float], FilterPass]:
    """A call that filters with whatever the system's arrays then hold, and the pass it fills."""
    n, steps, cells = len(system.drift), observations.length, len(observations.rows)
    kept = FilterPass(
        np.empty(steps),
        np.empty((steps, n)),
        np.empty((steps, n, n)),
        np.empty(steps, np.int64),
        np.empty(cells),
        np.empty((cells, n)),
        np.empty(cells),
    )
    data = (observations.first, observations.repeats, observations.rows, observations.values)
    return partial(forward, (0,) * n, *system, *data, *kept), kept  # type: ignore[arg-type]


def reverse_pass(
    system: System, observations: Observations, kept: FilterPass, gradient: System
) -> Callable[[], None]:
    """A call that adds to the zeroed `gradient` the derivatives of the pass that filled `kept`."""
    shape, data = (0,) * len(system.drift), (observations.first, observations.rows)
    return partial(reverse, shape, system.transition, system.loadings, *data, *kept[1:], *gradient)  # type: ignore[arg-type]


def run_filter(system: System, observations: Observations) -> tuple[float, FilterPass]:
    """The exact log-likelihood, minus infinity where undefined, and the filter's working."""
    run, kept = forward_pass(system, observations)
    return run(), kept


def loglikelihood(system: System, observations: Observations) -> float:
    """The exact log-likelihood: constants included, first observation counted."""
    return run_filter(system, observations)[0]


def loglikelihood_and_gradient(system: System, observations: Observations) -> tuple[float, System]:
    """The log-likelihood and its derivative by every matrix; covariances move symmetrically."""
    value, kept = run_filter(system, observations)
    gradient = System(*[np.zeros(matrix.shape) for matrix in system])
    if value > -np.inf:
        reverse_pass(system, observations, kept, gradient)()
    return value, gradient


def filtered(system: System, observations: Observations) -> States:
    """The state given the observations up to and including each step."""
    kept = _defined_pass(system, observations)
    return States(kept.means, kept.covariances[kept.source])


def smoothed(system: System, observations: Observations) -> States:
    """The state given all the observations."""
    kept = _defined_pass(system, observations)
    states = States(kept.means, kept.covariances[kept.source])
    data = (observations.first, observations.rows)
    smooth_states(system.transition, system.loadings, *data, *kept[3:], *states)  # type: ignore[arg-type]
    return states


class KalmanFilter:
    """What estimation asks of a filter. Another kind of system or of start overrides a part."""

    def member(self, batch: Any, position: int) -> Any:
        """One system of a batch."""
        return batch.member(position)

    def terms(self, system: Any, observations: Observations) -> tuple[float, Array]:
        """The log-likelihood, and each step's share of it."""
        value, kept = run_filter(system, observations)
        return value, kept.terms

    def gradient(self, system: Any, observations: Observations) -> tuple[float, Any]:
        """The log-likelihood, and its derivatives laid out as a system."""
        return loglikelihood_and_gradient(system, observations)

    def states(self, system: Any, observations: Observations, smooth: bool = False) -> States:
        """The filtered or the smoothed states."""
        return (smoothed if smooth else filtered)(system, observations)

    def signal(self, system: Any, states: Array, steps: Indices, rows: Indices) -> Array:
        """What each cell would hold without error, given the (steps, n) states."""
        moving = np.einsum("oi,oi->o", system.loadings[rows], states[steps])
        return system.intercepts[rows] + moving


KALMAN = KalmanFilter()


def check_density(loglikelihood: float) -> None:
    """Refuse to infer states where the likelihood is undefined."""
    if loglikelihood == -np.inf:
        raise EstimationError(
            "The model gives these data no density at these parameters. Check that every "
            "parameter is finite, and that no more series are exact than there are factors."
        )


def _defined_pass(system: System, observations: Observations) -> FilterPass:
    value, kept = run_filter(system, observations)
    check_density(value)
    return kept


@kernel
def smooth_states(
    T: Array,
    Z: Array,
    first: Indices,
    rows: Indices,
    source: Indices,
    errors: Array,
    gains: Array,
    precisions: Array,
    means: Array,
    covariances: Array,
) -> None:
    """Turn filtered states into smoothed ones, in place.

    r and N are the score and the information that later observations hold about the state
    (Durbin and Koopman's univariate smoother), so singular covariances do no harm.
    """
    n = len(T)
    r, N, NK = np.zeros((1, n)), np.zeros((n, n)), np.empty(n)
    back = transposed(T)
    for t in range(len(source) - 1, -1, -1):
        P = covariances[t]
        shift, shrink = product(r, P), product(P, product(N, P))
        for i in range(n):
            means[t, i] += shift[0, i]
            for j in range(n):
                P[i, j] -= shrink[i, j]
        for cell in range(first[t + 1] - first[t] - 1, -1, -1):
            o = first[source[t]] + cell
            z, K = Z[rows[o]], gains[o]
            surprise, weight = errors[first[t] + cell] * precisions[o], precisions[o]
            for i in range(n):
                NK[i] = 0.0
                for j in range(n):
                    NK[i] += N[i, j] * K[j]
                surprise -= K[i] * r[0, i]
                weight += K[i] * NK[i]
            for i in range(n):
                r[0, i] += z[i] * surprise
                for j in range(n):
                    N[i, j] += weight * z[i] * z[j] - z[i] * NK[j] - NK[i] * z[j]
        r, N = product(r, T), product(back, product(N, T))
