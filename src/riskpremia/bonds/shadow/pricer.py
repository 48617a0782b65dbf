"""Rates with a floor. The state's last column is the floor, which no shock moves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from riskpremia.arrays import Array, Indices
from riskpremia.bonds.dynamics import Dynamics, evaluate
from riskpremia.bonds.maturity import SHORT_RATE, Maturity, segment, spot_weights
from riskpremia.bonds.pricer import Convexity, Fan, Pricer, Rates
from riskpremia.bonds.shadow.equations import ROUNDING, put_table
from riskpremia.bonds.shadow.horizons import NODES, average
from riskpremia.statespace.puts import put_values
from riskpremia.statespace.simulation import square_root

CELLS_AT_ONCE = 2**16  # of a table of puts by dates, which then stays in the processor's cache
DRAWS = 4096  # evenly spread, where a distribution has no closed form


class FlooredRates(NamedTuple):
    """Rates that are rows of coefficients, plus weighted puts.

    `puts` may hold several groups one after another. Each group then gives a rate for each row of
    `weights`.
    """

    rows: Array
    puts: Array  # as from `put_table`
    weights: Array

    def at(self, states: Array) -> Array:
        out, size = evaluate(self.rows, states), 1 + CELLS_AT_ONCE // len(self.puts)
        for first in range(0, len(states), size):
            part = out[first : first + size]
            values = put_values(self._gaps(states[first : first + size]), self.puts[:, -1])
            part += (values.reshape(-1, self.weights.shape[1]) @ self.weights.T).reshape(part.shape)
        return np.maximum(out, states[:, -1:], out=out)  # which interpolation could miss by a hair

    def slopes(self, states: Array) -> Array:
        chances = ndtr(self._gaps(states) / self.puts[:, -1]).reshape(-1, self.weights.shape[1])
        columns = [
            (chances.reshape(len(states), -1) * slope).reshape(chances.shape) @ self.weights.T
            for slope in self._gap_slopes.T
        ]
        return self.rows[:, 1:] + np.stack(columns, -1).reshape(len(states), len(self.rows), -1)

    def _gaps(self, states: Array) -> Array:
        """The floor less each put's mean."""
        gaps = states @ self._gap_slopes.T
        gaps -= self.puts[:, 0]
        return gaps

    @property
    def _gap_slopes(self) -> Array:
        return np.eye(self.puts.shape[1] - 2)[-1] - self.puts[:, 1:-1]


class Spreads(NamedTuple):
    """Some rates less others."""

    higher: Rates
    lower: Rates

    def at(self, states: Array) -> Array:
        return self.higher.at(states) - self.lower.at(states)

    def slopes(self, states: Array) -> Array:
        return self.higher.slopes(states) - self.lower.slopes(states)


@dataclass(frozen=True, eq=False)
class ShadowPricer(Pricer):
    """The pricer whose `dynamics` are those of the shadow rate; see `with_floor`."""

    @cached_property
    def shadow(self) -> Pricer:
        return Pricer(self.dynamics)

    def rates(self, maturities: Sequence[Maturity]) -> Rates:
        return self._averages(maturities, self.dynamics.yields)

    def split(self, maturities: Sequence[Maturity], convexity: Convexity) -> dict[str, Rates]:
        d = self.dynamics
        fitted, expected, neutral = (
            self._averages(maturities, rows, ahead=ahead)
            for rows, ahead in ((d.yields, False), (d.expected, True), (d.risk_neutral, False))
        )
        return {
            "fitted": fitted,
            "expected": expected,
            "convexity": Spreads(neutral, expected),
            "term_premium": Spreads(fitted, expected if convexity == "include" else neutral),
        }

    def ahead(self, maturity: Maturity, months: int) -> Rates:
        nodes, weights = _used([maturity])
        pairs = np.stack(np.meshgrid(nodes, np.arange(months + 1), indexing="ij"), axis=-1)
        puts = self._puts(self.dynamics.yields, pairs.reshape(-1, 2))
        by_month = puts.reshape(len(nodes), months + 1, -1).swapaxes(0, 1).reshape(puts.shape)
        return FlooredRates(self._path(maturity, months)[0], by_month, weights)

    def fan(
        self,
        maturity: Maturity,
        state: Array,
        variances: Array,
        shares: Sequence[float],
        level: float,
    ) -> Fan:
        """`variances` are those of the `shadow` rate's expectation, and are added along it."""
        d, rates, row = self.dynamics, self.rates([maturity]), self._rows([maturity])[0, 1:]
        drift, transition, shocks = d.drift, d.transition, d.shock_covariance
        draws, covariance, outcomes = _even_draws(len(state) + 1), 0 * shocks, []
        for variance in variances:
            along = (covariance if covariance.any() else shocks) @ row
            moves = draws[:, 1:] @ square_root(covariance)
            wanted = np.sqrt(variance + row @ covariance @ row) * draws[:, 0]
            moves += np.outer(wanted - moves @ row, along / (along @ row))
            moves[:, -1] = 0.0
            outcomes.append(rates.at(state + moves)[:, 0])
            state = drift + transition @ state
            covariance = transition @ covariance @ transition.T + shocks
        table = np.array(outcomes)
        quantiles = np.quantile(table, shares, axis=1, method="hazen")
        return Fan(table.std(axis=1), quantiles, (table < level).mean(axis=1))

    def probability_below(self, level: float, states: Array, months: int) -> Array:
        path, shocks = self._path(SHORT_RATE, months)
        shadow_level = states[:, -1:] + shadow_gap(level - states[:, -1:])
        return ndtr((shadow_level - evaluate(path[1:], states)) / np.sqrt(shocks[1:]))

    def long_run_states(self, state: Array) -> Array:
        mean, covariance = without_floor(self.dynamics).stationary()
        factors = mean + _even_draws(len(mean)) @ square_root(covariance)
        return np.column_stack([factors, np.full(DRAWS, state[-1])])

    def _averages(
        self, maturities: Sequence[Maturity], rows: Callable[[Array], Array], ahead: bool = False
    ) -> FlooredRates:
        """Averages of the forwards that `rows` prices or, `ahead`, of expected short rates."""
        (years, spots), (nodes, weights) = spot_weights(maturities), _used(maturities)
        pairs = np.outer(nodes, [0, 1] if ahead else [1, 0])
        return FlooredRates(spots @ rows(years), self._puts(rows, pairs), weights)

    def _puts(self, rows: Callable[[Array], Array], pairs: Indices) -> Array:
        d, yields = self.dynamics, rows(np.arange(1, pairs[:, 0].max() + 2) / 12)
        given: Any = (yields[:, 0], yields[:, 1:], d.drift, d.transition, d.shock_covariance, pairs)
        return put_table(*(np.array(array, order="C") for array in given))


def with_floor(dynamics: Dynamics) -> Dynamics:
    """The same dynamics, with one more state that stays where it is."""
    wider = _resized(dynamics, lambda array: np.pad(array, (0, 1)))
    stay = np.diag(np.eye(len(wider.drift))[-1])
    return replace(
        wider,
        transition=wider.transition + stay,
        pricing_transition=wider.pricing_transition + stay,
    )


def without_floor(dynamics: Dynamics) -> Dynamics:
    """The inverse of `with_floor`."""
    return _resized(dynamics, lambda array: array[(slice(-1),) * array.ndim])


def shadow_gap(gap: Array | float) -> Array:
    """How far the shadow rate is above the floor, when the short rate is above it by `gap`."""
    shadow = ROUNDING * np.linspace(-6, 6, 1201)
    short = put_values(shadow[:, None], np.array([ROUNDING]))[:, 0]
    return np.where(gap < short[-1], np.interp(gap, short, shadow, left=-np.inf), gap)


def _resized(dynamics: Dynamics, resize: Callable[[Array], Any]) -> Dynamics:
    return replace(dynamics, **{k: resize(v) for k, v in vars(dynamics).items() if np.ndim(v)})


def _used(maturities: Sequence[Maturity]) -> tuple[Indices, Array]:
    """The nodes that some rates need, and each rate's weights on them."""
    weights = np.array([average(12 * start, 12 * end) for start, end in map(segment, maturities)])
    used = weights.any(axis=0)
    return NODES[used], weights[:, used]


@cache
def _even_draws(n: int) -> Array:
    """Standard normal points that fill n dimensions evenly, the first of them exactly so."""
    steps = np.append(1 / DRAWS, np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23][: n - 1]))
    return ndtri(np.outer(np.arange(DRAWS) + 0.5, steps) % 1)
