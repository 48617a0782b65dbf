"""The model as a state-space system, and the coordinates in which it is estimated.

The state is expected growth, the log ratio and realised growth, each less its mean. The last two
are observed exactly. Substituting the expected return out gives the paper's equation 16:

    g[t+1]  = γ1 g[t]                      + σg z1
    px[t+1] = δ1 px[t] + B2 (γ1 - δ1) g[t] + on_g z1 + on_x z2 + own z3
    Δx[t+1] = g[t]                         + σx z2

The data pin down the ratio's own shock far better than εg and εμ, which can nearly cancel in it.
Estimation therefore moves the loadings on the unit shocks z. None of them is bounded: the edge of
the correlations' disc is own = 0, an ordinary stationary point.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from riskpremia.arrays import Array, Indices
from riskpremia.compiled import kernel
from riskpremia.errors import DataError
from riskpremia.estimation.objective import Objective
from riskpremia.statespace.system import Observations, System, blank_systems
from riskpremia.valuation.parameters import Linearization, Parameters

Region = Literal["returns", "growth"]
REGIONS: tuple[Region, ...] = ("returns", "growth")
FEWEST = 24  # complete periods on which the nine parameters are estimated

# Each variant of the model: the entries of `Parameters.reduced` that it leaves free.
FREE = {
    "unrestricted": (0, 1, 2, 3, 4, 5, 6, 7, 8),
    "returns": (0, 1, 2, 3, 4, 5, 6, 7, 8),  # δ1 ≥ γ1
    "growth": (0, 1, 2, 3, 4, 5, 6, 7, 8),  # γ1 ≥ δ1
    "returns_not_persistent": (0, 1, 2, 4, 5, 6, 7, 8),
    "returns_constant": (0, 1, 2, 5, 6),  # σg follows from the ratio's shock
    "growth_not_persistent": (0, 1, 3, 4, 5, 6, 7, 8),
    "growth_constant": (0, 1, 3, 5, 7, 8),
}
_ORDER = {"returns": -1, "growth": 1}


@dataclass(frozen=True, eq=False)
class Problem:
    """One variant of the model on one sample, in coordinates scaled by that sample."""

    observations: Observations
    point: Linearization
    centers: Array
    scales: Array
    variant: str = "unrestricted"

    @classmethod
    def of(cls, table: Array, point: Linearization | None = None) -> Self:
        """From growth and the log ratio, a row per period. Linearised at the mean by default."""
        _refuse_uninformative(table)
        growth, ratio = table.T
        centers = np.zeros(9)
        centers[:2] = np.nanmean(table, axis=0)
        noise, moves = np.nanstd(growth), np.nanstd(np.diff(ratio))
        scales = np.array([noise, np.nanstd(ratio), 1, 1, noise / 3, noise, moves, moves, moves])
        point = point or Linearization.around(centers[1])
        return cls(Observations.from_table(table), point, centers, scales)

    def under(self, variant: str) -> Self:
        """The same sample under another variant."""
        return replace(self, variant=variant)

    def on(self, observations: Observations) -> Self:
        """Another sample in the same coordinates."""
        return replace(self, observations=observations)

    @cached_property
    def likelihood(self) -> Objective:
        layout, rho = self._layout, self.point.rho
        return Objective(lambda thetas: systems(_reduce(thetas, *layout), rho), self.observations)

    def reduced(self, thetas: Array) -> Array:
        """The reduced parameters at each row of `thetas`."""
        return _reduce(thetas, *self._layout)

    def parameters(self, theta: Array) -> Parameters:
        return Parameters.from_reduced(self.reduced(theta[None])[0], self.point)

    def theta(self, reduced: Array) -> Array:
        """The coordinates of reduced parameters, without what this variant fixes."""
        theta = np.arcsinh((reduced - self.centers) / self.scales)
        theta[2:4] = np.arctanh(reduced[2:4].clip(-1 + 1e-12, 1 - 1e-12))
        if self.variant in _ORDER:
            theta[2:4] = theta[2:4].max(), math.sqrt(abs(theta[2] - theta[3]))
        return theta[list(FREE[self.variant])]

    @cached_property
    def _layout(self) -> tuple[Indices, Array, Array, int, bool, float]:
        free, order = np.array(FREE[self.variant]), _ORDER.get(self.variant, 0)
        constant_returns = self.variant == "returns_constant"
        return free, self.centers, self.scales, order, constant_returns, self.point.rho


def _refuse_uninformative(table: Array) -> None:
    growth, moves = table[:, 0], np.diff(table[:, 1])
    periods = min(np.isfinite(growth).sum(), np.isfinite(moves).sum() + 1) if len(table) else 0
    if periods < FEWEST:
        raise DataError(
            f"Only {periods} periods have both the ratio and the payout's growth, and the model "
            f"needs {FEWEST}. Use a longer sample or, if gaps are many, --frequency annual."
        )
    for name, changes in {"payout": growth, "ratio": moves}.items():
        if np.nanstd(changes) < 1e-7:
            raise DataError(
                f"The {name} is constant, or grows at a constant rate, so there is nothing to "
                "explain. Check the columns."
            )


def system_of(parameters: Parameters, point: Linearization) -> System:
    """The system at given parameters."""
    return systems(parameters.reduced(point)[None], point.rho).member(0)


@kernel
def _reduce(
    thetas: Array,
    free: Indices,
    centers: Array,
    scales: Array,
    order: int,
    constant_returns: bool,
    rho: float,
) -> Array:
    """Reduced parameters from coordinates. sinh is linear near the data and quick far from them."""
    out = np.zeros((len(thetas), 9))
    for b in range(len(thetas)):
        for k in range(len(free)):
            i, value = free[k], thetas[b, k]
            if i == 2 or i == 3:
                out[b, i] = value
            elif b > 0 and value == thetas[0, k]:  # a batch mostly repeats its first row
                out[b, i] = out[0, i]
            else:
                out[b, i] = centers[i] + scales[i] * math.sinh(value)
        growth, returns = out[b, 2], out[b, 3]
        if order:  # the higher persistence, and the root of the gap to the lower
            higher, lower = growth, growth - returns * returns
            growth, returns = (higher, lower) if order > 0 else (lower, higher)
        out[b, 2], out[b, 3] = math.tanh(growth), math.tanh(returns)
        if constant_returns:
            out[b, 4] = out[b, 6] * (1 - rho * out[b, 2])
    return out


@kernel
def systems(reduced: Array, rho: float) -> System:
    """A batch of systems, each started from its stationary distribution."""
    batch = blank_systems(len(reduced), 3, 2)
    T, Q, V = batch.transition, batch.shock_covariance, batch.initial_covariance
    for b in range(len(reduced)):
        γ1, δ1, σg, σx = reduced[b, 2], reduced[b, 3], reduced[b, 4], reduced[b, 5]
        on_g, on_x, own = reduced[b, 6], reduced[b, 7], reduced[b, 8]
        pull = (γ1 - δ1) / (1 - rho * γ1)
        T[b, 0, 0], T[b, 1, 0], T[b, 1, 1], T[b, 2, 0] = γ1, pull, δ1, 1.0

        Q[b, 0, 0], Q[b, 2, 2] = σg * σg, σx * σx
        Q[b, 1, 1] = on_g * on_g + on_x * on_x + own * own
        Q[b, 0, 1] = Q[b, 1, 0] = σg * on_g
        Q[b, 1, 2] = Q[b, 2, 1] = σx * on_x

        gg = V[b, 0, 0] = σg * σg / (1 - γ1 * γ1)
        gp = V[b, 0, 1] = V[b, 1, 0] = (γ1 * pull * gg + σg * on_g) / (1 - γ1 * δ1)
        V[b, 1, 1] = (pull * pull * gg + 2 * pull * δ1 * gp + Q[b, 1, 1]) / (1 - δ1 * δ1)
        V[b, 2, 2] = gg + σx * σx
        V[b, 0, 2] = V[b, 2, 0] = γ1 * gg
        V[b, 1, 2] = V[b, 2, 1] = pull * gg + δ1 * gp + σx * on_x

        batch.loadings[b, 0, 2] = batch.loadings[b, 1, 1] = 1.0
        batch.intercepts[b, 0], batch.intercepts[b, 1] = reduced[b, 0], reduced[b, 1]
    return batch
