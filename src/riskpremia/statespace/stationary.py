"""A start from the stationary distribution, for maps that cannot give it cheaply themselves.

Key: T transition, c drift, Q shock covariance; the start has mean m = c + T m and covariance
V = T V T' + Q. A d in front is the log-likelihood's derivative.
"""

from riskpremia.arrays import Array
from riskpremia.compiled import kernel
from riskpremia.statespace.algebra import (
    assign,
    inverse,
    product,
    stationary_covariance,
    transposed,
)
from riskpremia.statespace.filtering import KalmanFilter
from riskpremia.statespace.system import Observations, System


class StationaryFilter(KalmanFilter):
    """The filter for a map that leaves the initial mean and covariance at zero.

    A gradient then takes two Lyapunov equations, where the map would solve two for each parameter.
    """

    def member(self, batch: System, position: int) -> System:
        system = batch.member(position)
        _start(*system[:3], *system[-2:])
        return system

    def gradient(self, system: System, observations: Observations) -> tuple[float, System]:
        value, gradient = super().gradient(system, observations)
        _pull_back(system.transition, *system[-2:], *gradient[:3], *gradient[-2:])
        return value, gradient


@kernel
def _start(T: Array, c: Array, Q: Array, m: Array, V: Array) -> None:
    """Fill the zeroed m and V; V holds NaN unless T is stable."""
    assign(V, stationary_covariance(T, Q))
    total = geometric_sum(T)
    for i in range(len(T)):
        for j in range(len(T)):
            m[i] += total[i, j] * c[j]


@kernel
def _pull_back(
    T: Array, m: Array, V: Array, dT: Array, dc: Array, dQ: Array, dm: Array, dV: Array
) -> None:
    """Move dm and dV onto the matrices that m and V come from, and leave them at zero."""
    n, total = len(T), geometric_sum(T)
    adjoint = stationary_covariance(transposed(T), dV)
    through_covariance = product(adjoint, product(T, V))
    for i in range(n):
        through_mean = 0.0
        for j in range(n):
            through_mean += total[j, i] * dm[j]
        dc[i] += through_mean
        for j in range(n):
            dT[i, j] += 2 * through_covariance[i, j] + through_mean * m[j]
            dQ[i, j] += adjoint[i, j]
            dV[i, j] = 0.0
    for i in range(n):
        dm[i] = 0.0


@kernel
def geometric_sum(T: Array) -> Array:
    """inv(I - T)."""
    gap = T.copy()
    for i in range(len(T)):
        for j in range(len(T)):
            gap[i, j] = (i == j) - T[i, j]
    return inverse(gap)
