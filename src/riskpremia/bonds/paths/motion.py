"""How the factors move from the last date on, with all that is uncertain about them.

A path is the expected one, plus future shocks, plus what each error of estimation does to the
expected path. That last effect is taken to first order, as in the fit's `forecast`: parameters
drawn outright would now and then be explosive, and a few such paths would swamp every mean. So the
factors on all dates are jointly normal, whether or not yields are linear in them.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np

from riskpremia.arrays import Array, Indices
from riskpremia.bonds.decomposition import Decomposition
from riskpremia.bonds.dynamics import Dynamics
from riskpremia.bonds.maturity import BILL, SHORT_RATE
from riskpremia.bonds.pricer import LinearRates, Pricer
from riskpremia.estimation.covariance import error_directions

Probability = Literal["physical", "pricing"]
"""The measure: what the model expects to happen, or the one under which it prices bonds."""


class _Steps(NamedTuple):
    """The factors expected h months ahead are constants[h] + powers[h] x."""

    constants: Array
    powers: Array

    @classmethod
    def of(cls, d: Dynamics, measure: Probability, months: int) -> Self:
        n, physical = len(d.drift), measure == "physical"
        step = np.eye(n + 1)
        step[1:, 0] = d.drift if physical else d.pricing_drift
        step[1:, 1:] = d.transition if physical else d.pricing_transition
        table = np.empty((months + 1, n + 1, n + 1))
        table[0] = np.eye(n + 1)
        for month in range(months):
            table[month + 1] = step @ table[month]
        return cls(table[:, 1:, 0], table[:, 1:, 1:])


@dataclass(frozen=True, eq=False)
class Motion:
    """The normal distribution of the n factors over 0, 1, ... months ahead."""

    mean: Array  # (n, months + 1)
    effects: Array  # (n, months + 1, errors), of independent errors of one deviation
    powers: Array  # (months + 1, n, n), of the transition
    root: Array  # (n, shocks), of the shocks' covariance

    @classmethod
    def of(cls, fit: Decomposition, measure: Probability, months: int) -> Self:
        pricer, factors, covariances = fit.solution()
        n, maturities = factors.shape[1], [SHORT_RATE, BILL, *fit.curve.maturities.tolist()]
        steps = _Steps.of(pricer.dynamics, measure, months)
        shocks = pricer.dynamics.shock_covariance
        moving = np.diag(shocks) > 0  # a floor is not, and stays at its estimate

        def rows(pricer: Pricer) -> Array:
            """The factors, and then the yields that would hold without a floor."""
            return np.vstack([np.eye(n, n + 1, 1), pricer.dynamics.yields(maturities)])

        def expected(pricer: Pricer) -> LinearRates:
            own, (constants, powers) = rows(pricer), _Steps.of(pricer.dynamics, measure, months)
            intercepts = own[:, 0] + constants @ own[:, 1:].T
            return LinearRates(np.dstack([intercepts, own[:, 1:] @ powers]).reshape(-1, n + 1))

        # Other parameters also map factors to yields differently. That is moved into the factors,
        # so that every curve on a path is one that the estimated model prices.
        loadings = rows(pricer)[n:, 1:]
        into_factors = np.linalg.pinv(loadings * moving, rcond=1e-6)
        effects = [steps.powers @ error for error in error_directions(covariances[-1])]
        for error in fit.errors(expected, dates=[-1]):
            own, yields = np.hsplit(error.reshape(months + 1, -1), [n])
            effects.append(own + (yields - own @ loadings.T) @ into_factors.T)
        return cls(
            mean=(steps.constants + steps.powers @ factors[-1]).T,
            effects=np.ascontiguousarray((np.reshape(effects, (-1, months + 1, n)) * moving).T),
            powers=steps.powers,
            root=(error_directions(shocks) * moving).T,
        )

    def draw(self, rng: np.random.Generator, paths: int) -> Array:
        """The (n, months + 1, paths) factors."""
        n, length, errors = self.effects.shape
        states = self.effects.reshape(n * length, errors) @ rng.standard_normal((errors, paths))
        states = states.reshape(n, length, paths)
        states += self.mean[:, :, None]
        moves = self.root @ rng.standard_normal((length - 1, self.root.shape[1], paths))
        for month in range(1, length - 1):
            moves[month] += self.powers[1] @ moves[month - 1]
        states[:, 1:] += moves.swapaxes(0, 1)
        return states

    def covariance(self, months: Indices) -> Array:
        """Of the factors in every month with those in some, as (n, months + 1, n, some)."""
        spread = self.powers @ self.root
        added = spread @ spread.swapaxes(1, 2)
        variances = added.cumsum(axis=0) - added
        every = np.arange(len(self.powers))[:, None]
        carried = self.powers[np.abs(every - months)] @ variances[np.minimum(every, months)]
        shocks = np.where((every >= months)[:, :, None, None], carried, carried.swapaxes(2, 3))
        errors = np.tensordot(self.effects, self.effects[:, months], axes=(2, 2))
        return errors + shocks.transpose(2, 0, 3, 1)
