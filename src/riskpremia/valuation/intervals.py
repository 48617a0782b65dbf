"""Likelihood-ratio intervals, which respect every bound and need no Hessian.

Percentiles of the bootstrap would repeat the estimate's downward bias in a persistence near one.
There the ratio is no longer χ², so a persistence and its mean get a larger critical value.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.estimation.bands import tail
from riskpremia.estimation.objective import Objective
from riskpremia.estimation.optimizer import optimize
from riskpremia.valuation.parameters import ParameterSet
from riskpremia.valuation.specification import Specification

STIFFNESS = 20.0  # leaves a limit about 1% too far out
STEP = 1e-6
NEAREST = 2.0  # a sample cannot tell smaller distances from a unit root apart


@dataclass(frozen=True, eq=False, kw_only=True)
class _Limit(Objective):
    """A target to push up, less a penalty once the log-likelihood falls below `floor`."""

    likelihood: Objective
    target: Callable[[Array], Array]
    floor: float

    def value_and_gradient(self, theta: Array) -> tuple[float, Array]:
        value, gradient = self.likelihood.value_and_gradient(theta)
        if value == -np.inf:
            return value, gradient
        targets = self.target(theta + STEP * np.eye(len(theta) + 1, len(theta), -1))
        shortfall = max(0.0, self.floor - value)
        slope = (targets[1:] - targets[0]) / STEP + STIFFNESS * shortfall * gradient
        return targets[0] - STIFFNESS * shortfall * shortfall / 2, slope


def profile_intervals(spec: Specification, estimate: ParameterSet, level: float) -> pd.DataFrame:
    """Each parameter's range around this peak, over the values that a likelihood ratio accepts."""
    peak = spec.objective.loglikelihood(spec.encode(estimate.to_array()))
    drop = NormalDist().inv_cdf(tail(level)) ** 2 / 2
    noise, moves = spec.scales[5:7]
    units = [noise / 20, noise / 20, 0.1, 0.1, noise / 50, moves / 200, noise / 20, 0.01, 0.01]
    persistences = np.array([estimate.growth_persistence, estimate.return_persistence])
    factors = _unit_root_factor(spec.observations.length * (1 - persistences))
    floors = peak - drop * np.concatenate([factors, factors, np.ones(5)])
    limits = [
        [_limit(spec, estimate, k, side * unit, floor) for side in (-1, 1)]
        for k, (unit, floor) in enumerate(zip(units, floors, strict=True))
    ]
    return pd.DataFrame(limits, spec.labels, ["lower", "upper"])


def _unit_root_factor(distance: Array) -> Array:
    """The critical value over χ²'s, for the mean or the root φ of an AR(1) on T dates.

    It depends only on `distance`, T (1 - φ). The formula fits simulated 90% points of the exact
    likelihood ratio: 1.9 times χ²'s at a distance of 2, 1.4 at 8 and 1.1 at 32.
    """
    return 1 + 0.6 * np.log1p(6 / distance.clip(NEAREST))


def _limit(spec: Specification, estimate: ParameterSet, k: int, unit: float, floor: float) -> float:
    """Push parameter k the way of `unit`. The reward grows as a logarithm, so the floor holds."""
    name = spec.labels[k]
    scaled = (lambda p: math.atanh(p * (1 - 1e-9))) if name.endswith("persistence") else float
    center = scaled(getattr(estimate, name))

    def distances(thetas: Array) -> Array:
        found = map(spec.parameters, thetas)
        return np.arcsinh([(scaled(getattr(one, name)) - center) / unit for one in found])

    free = spec.objective
    limit = _Limit(free.systems, free.observations, likelihood=free, target=distances, floor=floor)
    theta = optimize(limit, spec.near(estimate), budget=600).theta
    reached = spec.parameters(theta) if distances(theta[None])[0] > 0 else estimate
    return float(getattr(reached, name))
