"""The space that the search moves in: a map from theta to systems, scaled by a sample of yields."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import block_diag

from riskpremia.arrays import Array
from riskpremia.bonds.dynamics import Dynamics
from riskpremia.bonds.hidden import equations
from riskpremia.bonds.hidden.parameters import pack, unpack
from riskpremia.bonds.pricing import companion, per_month, summed_loadings
from riskpremia.estimation.transforms import sd_to_theta
from riskpremia.statespace.system import System, blank_systems


def usual_speeds(count: int) -> Array:
    """Pricing speeds of mean reversion, a year, that suit most curves."""
    return np.append(0.05, np.geomspace(0.5, 0.45 * count, count - 1))


def count_parameters(factors: int, priced: int) -> int:
    """The length of theta."""
    return 2 * priced + priced * (priced + 1) // 2 + 4 + (factors - priced) * (priced + 1)


@dataclass(frozen=True, eq=False)
class Coordinates:
    """See `equations.fill_systems` for the fields, and its module for theta."""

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

    @property
    def first_price(self) -> int:
        """The place in theta of the level's drift."""
        return self.priced + 1 + self.priced * (self.priced + 1) // 2

    def __call__(self, thetas: Array) -> System:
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
        return pack(dynamics, np.sqrt(system.variances[0]), system.loadings[:, : self.priced])

    def encode(self, params: Array) -> Array:
        """The inverse of `decode`. Where roots must be real, their imaginary parts are dropped."""
        given, error_sd = unpack(params)
        n, p, first = self.factors, self.priced, self.first_price
        theta = self.with_speeds(12 * (1 - np.linalg.eigvals(given.pricing_transition[:p, :p])))
        rows, B = given.yields(self.months / 12), self.loadings(theta)
        turn = np.eye(n)
        turn[:p, :p] = B.T @ rows[:, 1 : p + 1]
        turn[p:, p:] *= np.sign(turn[0, 0]) / np.sqrt(given.shock_covariance[0, 0])
        shift = np.append(B.T @ (rows[:, 0] - self.center), np.zeros(n - p))
        d = given.rotated(shift, turn)
        theta[p + 1 : first], directions = self._encode_volatility(d.shock_covariance[:p, :p])
        chain = block_diag(directions[:1], np.eye(n - p))  # the level, then each of h
        shift[p:] = np.linalg.solve(
            chain[:-1] @ (d.transition - np.eye(n))[:, p:], chain[:-1] @ d.drift
        )
        d = given.rotated(shift, turn)  # now the chain's last link alone has a constant

        theta[p] = self.pricing_drift(theta, rows[:, 0])
        theta[first : first + 2] = chain[-1] @ d.drift, directions[1] @ d.drift[:p]
        rest = [directions[0] @ (d.transition[:p, :p] - np.eye(p)) * self.spreads]
        for i in range(p, n):
            rest += [
                d.transition[i, :p] * self.spreads,
                equations.root_angles(d.transition[i, [i]]),
            ]
        theta[first + 2 : -1] = np.concatenate(rest)
        theta[-1] = sd_to_theta(np.array(error_sd))
        return theta

    def with_speeds(self, speeds: Array) -> Array:
        """A theta that is zero but for these pricing speeds of mean reversion."""
        theta, p = np.zeros(count_parameters(self.factors, self.priced)), self.priced
        if self.real:
            theta[:p] = np.arcsinh(np.sort(speeds.real) / equations.SPEED)
        else:
            theta[:p] = np.arcsinh(np.poly(-speeds / equations.SPEED).real[:0:-1])
        return theta

    def loadings(self, theta: Array) -> Array:
        """Of the yields on the priced factors."""
        coefficients = equations.polynomial(theta, self.priced, self.real)
        return equations.cross_section(coefficients, self.months, self.basis)[1]

    def pricing_drift(self, theta: Array, yields: Array) -> float:
        """The pricing drift with which the model comes closest to this one curve."""
        pair = np.array([theta, theta])
        pair[:, self.priced] = 0, 1
        base, moved = self(pair).intercepts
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

    def _filled(self, thetas: Array) -> tuple[System, tuple[Array, Array, Array]]:
        batch = blank_systems(len(thetas), self.factors, len(self.months))
        scaling = (self.center, self.basis, self.scales, self.spreads)
        return batch, equations.fill_systems(thetas, self.real, self.months, *scaling, batch)
