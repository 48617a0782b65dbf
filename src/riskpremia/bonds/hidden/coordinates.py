"""The space that the search moves in: a map from theta to systems, scaled by a sample of yields."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from riskpremia.arrays import Array
from riskpremia.bonds.dynamics import Dynamics
from riskpremia.bonds.hidden import equations
from riskpremia.bonds.hidden.parameters import paper_form, paper_parameters
from riskpremia.bonds.pricing import companion, per_month, summed_loadings
from riskpremia.estimation.space import Block, ParameterSpace
from riskpremia.estimation.transforms import sd_to_theta
from riskpremia.statespace.system import System, blank_systems


def usual_speeds(count: int) -> Array:
    """Pricing speeds of mean reversion, a year, that suit most curves."""
    return np.append(0.05, np.geomspace(0.5, 0.45 * count, count - 1))


def block_sizes(factors: int, priced: int) -> dict[str, int]:
    """The free parameters, in the order in which `equations.fill_systems` takes them."""
    return {
        "roots": priced,  # of the pricing dynamics if they must be real, or else their polynomial
        "pricing_drift": 1,
        "shocks": priced * (priced + 1) // 2,  # L, by rows
        "drifts": 2,  # physical, of level and slope: they stand for their prices of risk
        "feedback": priced,  # physical, of the level: it stands for its varying price
        "hidden_feedback": (factors - priced) * priced,
        "hidden_roots": factors - priced,
        "error": 1,
    }


class PricedSystems(System):
    """A batch of systems, with their monthly Sharpe ratios.

    A row holds the constant and the loadings of level risk's ratio, then slope risk's, a constant.
    """

    sharpe_ratio: Array


@dataclass(frozen=True, eq=False)
class Coordinates(ParameterSpace):
    """The free parameters, which decode together to Table 1. See `equations.fill_systems`."""

    real: bool
    months: Array
    center: Array
    basis: Array
    scales: Array
    spreads: Array
    factors: int

    @classmethod
    def of(cls, yields: Array, months: Array, factors: int, hidden: int, real: bool) -> Self:
        """Coordinates for these (dates, maturities) yields, which have no gaps."""
        p = factors - hidden
        transition = companion(np.array(np.poly(-usual_speeds(p))[:0:-1], dtype=float))
        sums = summed_loadings(np.eye(p)[0], transition, int(np.ceil(months[-1])))
        # The sample's own last components are mostly noise, so rotate a model's loadings instead.
        span = np.linalg.qr(per_month(sums, months))[0]
        variances, components = np.linalg.eigh(np.cov(np.diff(yields @ span, axis=0).T))
        basis = np.array(span @ components[:, ::-1], order="C")
        scales, spreads = np.sqrt(variances[::-1]), (yields @ basis).std(axis=0)
        return cls(real, months, yields.mean(axis=0), basis, scales, spreads, factors)

    @property
    def priced(self) -> int:
        """The number of factors that move yields."""
        return len(self.scales)

    @cached_property
    def blocks(self) -> dict[str, Block]:
        return {k: Block((), size=n) for k, n in block_sizes(self.factors, self.priced).items()}

    @cached_property
    def labels(self) -> pd.Index:
        return paper_parameters(self.factors).labels

    def __call__(self, thetas: Array) -> PricedSystems:
        return self._filled(thetas)[0]

    def dynamics(self, theta: Array) -> tuple[Dynamics, System]:
        """The model on the search's own state, and its system, whose start is left blank."""
        batch, (rate, cq, Kq) = self._filled(np.array([theta]))
        system, p = batch.member(0), self.priced
        pricing = system.transition.copy()
        pricing[:p], pricing[:p, :p] = 0, Kq[:, :p]
        dynamics = Dynamics(
            delta0=rate[0],
            delta1=np.append(rate[1:], np.zeros(len(pricing) - p)),
            drift=system.drift,
            transition=system.transition,
            pricing_drift=np.append(cq, system.drift[p:]),
            pricing_transition=pricing,
            shock_covariance=system.shock_covariance,
        )
        return dynamics, system

    def decode(self, theta: Array) -> Array:
        """The parameters of Table 1."""
        dynamics, system = self.dynamics(theta)
        return paper_form(dynamics, np.sqrt(system.variances[0]), system.loadings[:, : self.priced])

    def encode(self, params: Array) -> Array:
        """The inverse of `decode`. Where roots must be real, their imaginary parts are dropped."""
        n, p = self.factors, self.priced
        given, error_sd = paper_parameters(n).model(params)
        roots = self.roots(12 * (1 - np.linalg.eigvals(given.pricing_transition[:p, :p])))
        rows, B = given.yields(self.months / 12), self.loadings(roots)
        turn = np.eye(n)
        turn[:p, :p] = B.T @ rows[:, 1 : p + 1]
        turn[p:, p:] *= np.sign(turn[0, 0]) / np.sqrt(given.shock_covariance[0, 0])
        shift = np.append(B.T @ (rows[:, 0] - self.center), np.zeros(n - p))
        d = given.rotated(shift, turn)
        shocks, directions = self._encode_volatility(d.shock_covariance[:p, :p])
        chain = block_diag(directions[:1], np.eye(n - p))  # the level, then each of h
        shift[p:] = np.linalg.solve(
            chain[:-1] @ (d.transition - np.eye(n))[:, p:], chain[:-1] @ d.drift
        )
        d = given.rotated(shift, turn)  # now the chain's last link alone has a constant
        return self.join(
            roots=roots,
            pricing_drift=self.pricing_drift(roots, shocks, rows[:, 0]),
            shocks=shocks,
            drifts=[chain[-1] @ d.drift, directions[1] @ d.drift[:p]],
            feedback=directions[0] @ (d.transition[:p, :p] - np.eye(p)) * self.spreads,
            hidden_feedback=(d.transition[p:, :p] * self.spreads).ravel(),
            hidden_roots=equations.root_angles(np.diag(d.transition)[p:]),
            error=sd_to_theta(error_sd),
        )

    def roots(self, speeds: Array) -> Array:
        """That block, for these pricing speeds of mean reversion."""
        if self.real:
            return np.arcsinh(np.sort(speeds.real) / equations.SPEED)
        return np.arcsinh(np.array(np.poly(-speeds / equations.SPEED).real[:0:-1]))

    def loadings(self, roots: Array) -> Array:
        """Of the yields on the priced factors."""
        coefficients = equations.polynomial(roots, self.real)
        return equations.cross_section(coefficients, self.months, self.basis)[1]

    def pricing_drift(self, roots: Array, shocks: Array, yields: Array) -> float:
        """The pricing drift with which the model comes closest to this one curve."""
        pair = [self.join(roots=roots, pricing_drift=drift, shocks=shocks) for drift in (0, 1)]
        base, moved = self(np.array(pair)).intercepts
        return float((yields - base) @ (moved - base) / ((moved - base) @ (moved - base)))

    def _encode_volatility(self, covariance: Array) -> tuple[Array, Array]:
        """L's part of theta, and the two rows that measure a move in level and slope shocks."""
        variances, components = np.linalg.eigh(covariance)
        columns = (components * np.sqrt(variances.clip(1e-12 * variances[-1])))[:, ::-1]
        L = columns.copy()
        for j in range(2):  # undo the orthogonalisation
            sign = np.copysign(1, L[j, j])
            L[:, j], columns[:, j] = sign * L[:, j], sign * columns[:, j]
            L[:, j + 1 :] -= np.outer(L[:, j], L[j, j + 1 :] / L[j, j])
        L[2:, 2:] = np.linalg.qr(L[2:, 2:].T).R.T
        entries = L / np.append(np.diag(L)[:2], self.scales[2:])
        lead = max(0, variances[-2] - np.linalg.norm(variances[:-2]))
        entries[0, 0], entries[1, 1] = np.log(L[0, 0] / self.scales[0]), lead**0.5 / self.scales[1]
        return entries[np.tril_indices(len(L))], (columns[:, :2] / variances[:-3:-1]).T

    def _filled(self, thetas: Array) -> tuple[PricedSystems, tuple[Array, Array, Array]]:
        blank = blank_systems(len(thetas), self.factors, len(self.months))
        batch = PricedSystems(*blank)
        batch.sharpe_ratio = np.zeros((len(thetas), 2 + self.factors))
        sample = (self.months, self.center, self.basis, self.scales, self.spreads)
        given: tuple = (*self.split(thetas).values(), self.real, *sample, blank, batch.sharpe_ratio)
        return batch, equations.fill_systems(*given)
