"""The inflation model's parameters: the affine model's, and those of prices and of liquidity.

    inflation = inflation_intercept + inflation . x  (+ the inflation factor)
    spread    = liquidity_intercept + liquidity . x  + the liquidity factor  (+ the other)

x holds the nominal factors. Each further factor reverts to zero at its `speed` a year, with its
`volatility`. Markets price the inflation factor as it is expected to move. They price the liquidity
factor with a speed and a drift of its own, if indexed yields at two maturities can show them, and
else as if it would stay where it is.

The inflation factor is in the spread so that it cancels from indexed yields. They are so many and
so precise that they would otherwise take it for a second factor of their own, and it would not
follow the surveys. They tell of it through `factor_correlation`, that of the two factors' shocks.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.affine.parameters import AffineSpace
from riskpremia.bonds.dynamics import Dynamics
from riskpremia.errors import OptionError
from riskpremia.estimation.space import Block, vector
from riskpremia.estimation.transforms import error_block
from riskpremia.inflation import equations
from riskpremia.inflation.pricer import InflationPricer, real_terms

PRICE_ERROR, REAL_ERROR = "price_error_sd", "real_error_sd"


class Terms(NamedTuple):
    """A batch of models on the filter's state. Rows have their intercept first."""

    dynamics: Dynamics
    inflation: Array
    liquidity: Array
    real_rate: Array
    real_drift: Array


@dataclass(frozen=True)
class InflationSpace(AffineSpace):
    """Attributes say which further parameters there are.

    Attributes
    ----------
    inflation_factor
        Whether expected inflation has a factor of its own.
    prices
        Whether a price index is read.
    indexed
        The number of indexed maturities read, counted up to two.
    """

    inflation_factor: bool = False
    prices: bool = False
    indexed: int = 0

    @classmethod
    def of(cls, params: pd.Series) -> Self:
        return replace(
            super().of(params),
            inflation_factor="inflation_factor_speed" in params,
            prices=PRICE_ERROR in params,
            indexed=(REAL_ERROR in params) + ("liquidity_pricing_speed" in params),
        )

    @property
    def factors(self) -> list[str]:
        """The nominal factors, then those of inflation and liquidity."""
        return [*self._nominal.factors, *self._own]

    @cached_property
    def blocks(self) -> dict[str, Block]:
        nominal, names = self._nominal.blocks, self._nominal.factors
        errors = [PRICE_ERROR] * self.prices + [REAL_ERROR] * bool(self.indexed)
        blocks = nominal | {
            "errors": error_block([*nominal["errors"].labels, *errors]),
            "inflation": Block(("inflation_intercept", *vector("inflation", names))),
        }
        if self.prices:
            blocks["price_shocks"] = Block(vector("price_shock", names))
        if self.indexed:
            blocks["liquidity"] = Block(("liquidity_intercept", *vector("liquidity", names)))
        for name in self._own:
            blocks[name] = Block((f"{name}_speed", f"{name}_volatility"), np.exp, _logs)
        if len(self._own) > 1:
            blocks["correlation"] = Block(("factor_correlation",), np.tanh, _correlation)
        if self.indexed > 1:
            labels = ("liquidity_pricing_speed", "liquidity_pricing_drift")
            blocks["liquidity_pricing"] = Block(labels)
        return blocks

    def own_factors(self, parts: dict[str, Array], years: float) -> tuple[Array, Array, Array]:
        """The further factors' transition and shock covariance over a step, and stationary one."""
        logs = np.array([parts[name] for name in self._own]).reshape(-1, len(parts["mean"]), 2)
        (speeds, volatilities), k = np.exp(logs.T), len(logs)
        flow = volatilities[:, None] * volatilities[:, :, None]
        if k > 1:
            flow[:, [0, 1], [1, 0]] *= np.tanh(parts["correlation"])
        decay = speeds[:, None] + speeds[:, :, None]
        transition = np.exp(-years * speeds)[:, None] * np.eye(k)
        return transition, -np.expm1(-years * decay) * flow / decay, flow / decay

    def terms(self, parts: dict[str, Array]) -> Terms:
        """The models whose coordinates are a batch's `parts`."""
        mean, n, states = parts["mean"], len(self.tenors), len(self.factors)
        matrices = np.zeros((4, len(mean), states, states))
        vectors, intercepts = np.zeros((2, len(mean), states)), np.zeros(len(mean))
        equations.fill_nominal(
            parts["pricing"],
            mean,
            parts["volatility"],
            parts["mean_reversion"],
            np.array(self.tenors, float),
            matrices,
            vectors,
            intercepts,
        )
        (transition, pricing_transition, shocks, L), (short_rate, drift) = matrices, vectors
        transition[:, n:, n:], shocks[:, n:, n:], _ = self.own_factors(parts, 1 / 12)
        pricing_transition[:, n:, n:] = transition[:, n:, n:]

        def on_state(name: str) -> Array:
            row = np.zeros((len(mean), 1 + states))
            if name in parts:
                slopes = parts[name][:, -n:]
                row[:, 0] = parts[name][:, 0] + (slopes * mean).sum(axis=1)
                row[:, 1:] = (slopes[:, None] @ L[:, :n])[:, 0]
            return row

        inflation, liquidity = on_state("inflation"), on_state("liquidity")
        if self.inflation_factor:
            inflation[:, 1 + n] = liquidity[:, 1 + n] = 1
        if self.indexed:
            speed, pull = parts["liquidity_pricing"].T if self.indexed > 1 else (0, 0)
            liquidity[:, -1], pricing_transition[:, -1, -1] = 1, np.exp(-speed / 12)
            drift[:, -1] = pull / 12
        dynamics = Dynamics(
            intercepts,  # type: ignore[arg-type]
            short_rate,
            0 * drift,
            transition,
            drift,
            pricing_transition,
            shocks,
        )
        price_sd = np.zeros(len(mean))
        if self.prices:
            errors = self.blocks["errors"]
            price_sd = errors.decode(parts["errors"][:, errors.labels.index(PRICE_ERROR)].copy())
        real = real_terms(dynamics, inflation, on_state("price_shocks")[:, 1:], price_sd)
        return Terms(dynamics, inflation, liquidity, *real)

    def placement(self, theta: Array) -> tuple[Array, Array]:
        (mean, L), n = self._nominal.placement(theta), len(self.tenors)
        whole = np.eye(len(self.factors))
        whole[:n, :n] = L
        return np.append(mean, np.zeros(len(self._own))), whole

    def dynamics(self, theta: Array) -> Dynamics:
        return self.pricer(theta).dynamics

    def pricer(self, theta: Array) -> InflationPricer:
        """The model on the factors."""
        batch, *rows, real_drift = self.terms(self.split(theta[None]))
        white = Dynamics(*(each[0] for each in vars(batch).values()))
        mean, L = self.placement(theta)
        slopes = np.vstack(rows)[:, 1:] @ np.linalg.inv(L)
        inflation, liquidity, real_rate = np.c_[np.vstack(rows)[:, 0] - slopes @ mean, slopes]
        dynamics = white.rotated(mean, L)
        drift = dynamics.pricing_drift + L @ (real_drift[0] - white.pricing_drift)
        return InflationPricer(
            dynamics, inflation, real_rate, drift, liquidity if self.indexed else None
        )

    @cached_property
    def _nominal(self) -> AffineSpace:
        """Its blocks come first, so it reads its own part of any of this space's thetas."""
        return AffineSpace(self.tenors, self.series, self.spreads)

    @cached_property
    def _own(self) -> list[str]:
        return ["inflation_factor"] * self.inflation_factor + ["liquidity_factor"] * (
            self.indexed > 0
        )


def _logs(params: Array) -> Array:
    if params.min() <= 0:
        raise OptionError("A factor's speed and volatility are positive. Give values above 0.")
    return np.log(params)


def _correlation(params: Array) -> Array:
    if abs(params[0]) >= 1:
        raise OptionError("factor_correlation is a correlation. Give a value between -1 and 1.")
    return np.arctanh(params)
