"""The default prior: Sharpe ratios are believable, and rates return to a level that was seen.

Maximum likelihood takes every swing of a sample for one that investors foresaw and were paid for.
Three beliefs hold it back. None acts on the paper's sample, 44 years of US yields.

1. A sample of under `FULL_SAMPLE` years is topped up to that length with months in which risk
   earned nothing. Each would cost a model half its squared monthly Sharpe ratio, on average.
2. The annual Sharpe ratio of level risk has a standard deviation of at most `MOST_SHARPE`: of an
   annual return, no more than about half can be foreseen.
3. The level's long-run mean is within `FARTHEST_MEAN` standard deviations of its sample mean.

The two bounds are flat inside, and fall off like a normal density outside.
"""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np

from riskpremia.arrays import Array
from riskpremia.bonds.hidden.coordinates import PricedSystems
from riskpremia.compiled import kernel
from riskpremia.estimation.objective import HESSIAN_STEP, MAP_STEP, Objective
from riskpremia.statespace.algebra import product, sandwich, stationary_covariance, transposed
from riskpremia.statespace.stationary import geometric_sum

FULL_SAMPLE = 40  # years
MOST_SHARPE = 1.0
FARTHEST_MEAN = 0.75
SHOULDER = 0.05  # the standard deviation of that normal density


@dataclass(frozen=True)
class SharpePrior:
    """The prior's residuals, for a sample of so many `years` whose level has this `level_sd`."""

    years: float
    level_sd: float

    def __call__(self, batch: PricedSystems) -> Array:
        """The first member says which bounds bind, so that no derivative straddles one."""
        residuals = self.two_sided(batch)
        return residuals * ((residuals[0] > 0) | (True, True, False, False, True))

    def two_sided(self, batch: PricedSystems) -> Array:
        """Level risk's top-up (two), the bounds (negative inside), and slope risk's top-up."""
        model = batch.transition, batch.drift, batch.shock_covariance, batch.sharpe_ratio
        moments = long_run_moments(*model)
        moments[:, 3] *= np.sign(moments[0, 3])
        weight = math.sqrt(12 * max(0, FULL_SAMPLE - self.years))
        bounds = np.array([0, 0, MOST_SHARPE, FARTHEST_MEAN * self.level_sd])
        level = (moments - bounds) * (weight, weight, 1 / SHOULDER, 1 / SHOULDER / self.level_sd)
        return np.hstack([level, weight * batch.sharpe_ratio[:, -1:]])


class BoundedObjective(Objective):
    """The likelihood with a `SharpePrior`, whose curvature jumps at each bound."""

    def information(self, theta: Array) -> Array:
        """An estimate often lies just past a bound. Curvature is taken on its own side alone."""
        prior, k = cast(SharpePrior, self.priors[0]), len(theta)
        moves = MAP_STEP * np.vstack([np.zeros(k), np.eye(k), -np.eye(k)])
        residuals = prior(self.systems(theta[None]))[0]

        def slopes(at: Array) -> Array:
            values = prior.two_sided(self.systems(at + moves)) * (residuals != 0)
            return (values[1 : k + 1] - values[k + 1 :]) / (2 * MAP_STEP)

        information = Objective(self.systems, self.observations, self.filter).information(theta)
        if not residuals.any():
            return information
        steps = HESSIAN_STEP * np.eye(k)
        bends = np.array([slopes(theta + s) - slopes(theta - s) for s in steps]) @ residuals
        information += slopes(theta) @ slopes(theta).T
        return information + (bends + bends.T) / (4 * HESSIAN_STEP)


@kernel
def long_run_moments(T: Array, c: Array, Q: Array, sharpe_ratio: Array) -> Array:
    """By member: the monthly Sharpe ratio's mean and sd, the annual one's sd, and the level's mean.

    Members differ from the first by a step of differentiation, so their moments are taken to first
    order: the mean by one Newton step, and each variance through its adjoint W. That spares them
    a Lyapunov equation each.
    """
    n = T.shape[1]
    V, total = stationary_covariance(T[0], Q[0]), geometric_sum(T[0])
    mean = product(total, c[0].reshape(n, 1))
    out, rows, ahead = np.empty((len(T), 4)), np.empty((2, 1, n)), np.empty((12, n))
    adjoints = []
    for b in range(len(T)):
        for i in range(n):
            ahead[0, i] = rows[0, 0, i] = sharpe_ratio[b, 1 + i]
            rows[1, 0, i] = ahead[0, i] / math.sqrt(12)
        for month in range(1, 12):
            for j in range(n):
                s = 0.0
                for i in range(n):
                    s += ahead[month - 1, i] * T[b, i, j]
                ahead[month, j] = s
                rows[1, 0, j] += s / math.sqrt(12)
        gap, next_V = product(T[b], mean), sandwich(T[b], V)
        for i in range(n):
            gap[i, 0] += c[b, i] - mean[i, 0]
        step = product(total, gap)
        out[b, 0], out[b, 3] = sharpe_ratio[b, 0], mean[0, 0] + step[0, 0]
        for i in range(n):
            out[b, 0] += ahead[0, i] * (mean[i, 0] + step[i, 0])
        for k in range(2):
            if b == 0:
                squared = product(transposed(rows[k]), rows[k])
                adjoints.append(stationary_covariance(transposed(T[0]), squared))
            W, variance = adjoints[k], 0.0
            for i in range(n):
                for j in range(n):
                    variance += rows[k, 0, i] * V[i, j] * rows[k, 0, j]
                    variance += W[i, j] * (next_V[i, j] + Q[b, i, j] - V[i, j])
            out[b, 1 + k] = math.sqrt(variance)
    return out
