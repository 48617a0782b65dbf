"""From a bond model's state to its yields, their parts and their outlook."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np
from scipy.special import ndtr, ndtri

from riskpremia.arrays import Array
from riskpremia.bonds.dynamics import Dynamics, evaluate
from riskpremia.bonds.maturity import SHORT_RATE, Maturity, spot_weights
from riskpremia.errors import OptionError
from riskpremia.statespace.simulation import square_root

Convexity = Literal["include", "exclude"]
"""Whether the term premium includes convexity, as the Board's does and the New York Fed's not."""


class Rates(Protocol):
    """Some rates, each a smooth function of the n factors."""

    def at(self, states: Array) -> Array:
        """Their (dates, rates) values at (dates, n) states."""

    def slopes(self, states: Array) -> Array:
        """Their (dates, rates, n) derivatives there; the first axis may be left out if constant."""


class LinearRates(NamedTuple):
    """Rates given by rows of coefficients, the intercept first."""

    rows: Array

    def at(self, states: Array) -> Array:
        return evaluate(self.rows, states)

    def slopes(self, states: Array) -> Array:
        return self.rows[:, 1:]


class Combined(NamedTuple):
    """Weighted sums of other rates: each term is some rates, and (sums, rates) weights on them."""

    terms: Sequence[tuple[Rates, Array]]

    def at(self, states: Array) -> Array:
        return np.sum([rates.at(states) @ weights.T for rates, weights in self.terms], axis=0)

    def slopes(self, states: Array) -> Array:
        return np.sum([weights @ rates.slopes(states) for rates, weights in self.terms], axis=0)


class Fan(NamedTuple):
    """The distribution of a rate at each horizon."""

    sd: Array
    quantiles: Array  # (shares, horizons)
    below: Array  # the probability of lying under a given level


@dataclass(frozen=True, eq=False)
class Pricer:
    """The Gaussian pricer, whose rates are linear in the state. Other models override it."""

    dynamics: Dynamics

    @property
    def shadow(self) -> "Pricer":
        """The pricer of the rates that would hold without a floor."""
        return self

    def rates(self, maturities: Sequence[Maturity]) -> Rates:
        """Fitted yields or forwards."""
        return LinearRates(self._rows(maturities))

    def split(self, maturities: Sequence[Maturity], convexity: Convexity) -> dict[str, Rates]:
        """The fitted, expected, convexity and term_premium parts of yields or forwards."""
        d, (years, weights) = self.dynamics, spot_weights(maturities)
        fitted, expected, neutral = (
            weights @ rows(years) for rows in (d.yields, d.expected, d.risk_neutral)
        )
        return {
            "fitted": LinearRates(fitted),
            "expected": LinearRates(expected),
            "convexity": LinearRates(neutral - expected),
            "term_premium": LinearRates(fitted - (expected if convexity == "include" else neutral)),
        }

    def ahead(self, maturity: Maturity, months: int) -> Rates:
        """A yield or a forward, as expected 0 to `months` months ahead."""
        return LinearRates(self._path(maturity, months)[0])

    def fan(
        self,
        maturity: Maturity,
        state: Array,
        variances: Array,
        shares: Sequence[float],
        level: float,
    ) -> Fan:
        """Outcomes from `state` at 0, 1, ... months. `variances` are of `shadow.ahead`."""
        path, shocks = self._path(maturity, len(variances) - 1)
        mean, sd = evaluate(path, state), np.sqrt(variances + shocks)
        return Fan(sd, mean + np.outer(ndtri(shares), sd), ndtr((level - mean) / sd.clip(1e-12)))

    def probability_below(self, level: float, states: Array, months: int) -> Array:
        """The (dates, months) probability of a short rate under `level`, from a month ahead on."""
        path, shocks = self._path(SHORT_RATE, months)
        return ndtr((level - evaluate(path[1:], states)) / np.sqrt(shocks[1:]))

    def long_run_states(self, state: Array) -> Array:
        """Equally likely states, for the covariances of rates in the long run after `state`."""
        mean, covariance = self.dynamics.stationary()
        moves = np.sqrt(len(state)) * square_root(covariance)
        return mean + np.vstack([moves, -moves])

    def _rows(self, maturities: Sequence[Maturity]) -> Array:
        years, weights = spot_weights(maturities)
        return weights @ self.dynamics.yields(years)

    def _path(self, maturity: Maturity, months: int) -> tuple[Array, Array]:
        return self.dynamics.ahead(self._rows([maturity])[0], months)


def check_convexity(convexity: str) -> None:
    """Refuse anything but the two definitions of the premium."""
    if convexity not in ("include", "exclude"):
        raise OptionError(f"Convexity cannot be {convexity!r}. Give 'include' or 'exclude'.")
