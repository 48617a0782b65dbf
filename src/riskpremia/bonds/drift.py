"""Errors in expected rates that a sample's own standard errors cannot show.

Standard errors hold if the model is right, its surveys unbiased and its long-run mean constant.
Real surveys err the same way for years, a prior is only roughly right, and the level that rates
return to shifts. Each leaves the fit to yields as it is, and bends the physical drift. So bands
also count three errors in the drift of the curve's level: one that is constant, one that moves with
the level of rates, and one that moves with the slope.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from riskpremia.arrays import Array
from riskpremia.bonds.dynamics import Dynamics, evaluate
from riskpremia.bonds.maturity import BILL, spot_weights
from riskpremia.estimation.covariance import error_directions
from riskpremia.estimation.transforms import jacobian
from riskpremia.immutable import Immutable

VARIANCE_SHARES = np.array([0.5, 0.25, 0.25])  # constant, level, slope

# Those errors are slow. Anchors say still less of how one month's move divides: on US windows, the
# premium's share of it differs from that of the whole sample with surveys by about this much.
ANCHORED_SHARE_SD, UNANCHORED_SHARE_SD = 0.1, 0.3


@dataclass(frozen=True, eq=False)
class DriftErrors(Immutable):
    """Independent errors of one deviation each. Error k adds `direction` times rows[k] (1, x)."""

    direction: Array  # (n,)
    rows: Array  # (errors, 1 + n)

    @classmethod
    def sized(cls, dynamics: Dynamics, factors: Array, years: float, sd: float) -> Self:
        """Errors that move the rate expected over `years` by `sd`, as an RMS over `factors`."""
        short, long = dynamics.yields([BILL, years])
        rows = np.array([np.eye(len(long))[0], long, long - short])
        rows[1:, 0] -= evaluate(rows[1:], factors).mean(axis=0)
        unit = cls(dynamics.shock_covariance @ long[1:], rows)
        sizes = np.sqrt((evaluate(unit.effects(dynamics, 0, years), factors) ** 2).mean(axis=0))
        return replace(unit, rows=rows * (sd * np.sqrt(VARIANCE_SHARES) / sizes)[:, None])

    def applied(self, dynamics: Dynamics, draws: Array) -> Dynamics:
        """The dynamics with so many standard deviations of each error."""
        shift = np.outer(self.direction, draws @ self.rows)
        drift, transition = dynamics.drift + shift[:, 0], dynamics.transition + shift[:, 1:]
        return replace(dynamics, drift=drift, transition=transition)

    def effects(self, dynamics: Dynamics, start: float, end: float) -> Array:
        """For each error, the row that it adds to the rate expected from `start` to `end` years."""
        years, weights = spot_weights([(start, end)])

        def expected(draws: Array) -> Array:
            return weights[0] @ self.applied(dynamics, draws).expected(years)

        return jacobian(expected, np.zeros(len(self.rows))).T

    def given(self, effects: Array, sd: float) -> Self:
        """What is left of the errors once a quantity with these `effects` is known within `sd`."""
        left = np.eye(len(effects)) - np.outer(effects, effects) / (effects @ effects + sd**2)
        return replace(self, rows=error_directions(left) @ self.rows)
