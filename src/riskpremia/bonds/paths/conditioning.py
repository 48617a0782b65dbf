"""Paths on which some yields take given values, exactly or within a tolerance.

The factors on the conditioned dates are a mean plus a root times u, which is standard normal. Each
drawn u is moved to a draw of its conditional distribution, and the rest of the path follows by its
regression on u (Matheron's rule). For yields that are linear in the factors, that is exact.

Near a floor they are not, so the conditions are linearised at their likeliest point. Metropolis
steps then correct for that where there is a tolerance, and Newton's method meets the exact ones.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from riskpremia.arrays import Array, Indices
from riskpremia.bonds.paths.motion import Motion
from riskpremia.bonds.pricer import Pricer, Rates
from riskpremia.errors import OptionError

MET = 1e-6  # points within which an exact condition counts as met
STRETCHES = (1, 4, 16)  # of tolerances, in proposals: under a floor, yields say little of factors
ROUNDS = 40  # of Metropolis steps, one for each stretch
_CELLS = 2**22  # of Newton's Jacobians, held at once


class Plausibility(NamedTuple):
    """How unlikely a model finds some conditions, taken together.

    Attributes
    ----------
    distance
        From what it expects, in standard deviations: Mahalanobis's.
    conditions
        How many of them are independent.
    p_value
        The probability of an outcome at least as distant, in any direction.
    """

    distance: float
    conditions: int
    p_value: float


class Conditioning:
    """Conditions with the columns date, month, maturity, value and tolerance, on one `Motion`."""

    def __init__(self, motion: Motion, pricer: Pricer, conditions: pd.DataFrame) -> None:
        self._months, self._place = np.unique(conditions["month"].to_numpy(), return_inverse=True)
        self._dates = pd.DatetimeIndex(conditions["date"])
        self._maturities = conditions["maturity"].tolist()
        self._values, self._sds = conditions[["value", "tolerance"]].to_numpy(float).T
        self._rates, self._shadow = (
            {maturity: each.rates([maturity]) for maturity in dict.fromkeys(self._maturities)}
            for each in (pricer, pricer.shadow)
        )
        self._mean = motion.mean[:, self._months]
        covariance, size = motion.covariance(self._months), self._mean.size
        variances, directions = np.linalg.eigh(covariance[:, self._months].reshape(size, size))
        kept = variances > 1e-14 * variances[-1]
        self._whiten = directions[:, kept] / np.sqrt(variances[kept])
        self._root = (self._whiten * variances[kept]).reshape(*self._mean.shape, -1)
        self._regression = covariance.reshape(-1, size) @ self._whiten

        self._all = np.arange(len(conditions))
        self._mode, self._jacobian = self._likeliest(self._all)
        self._gains = {each: _gain(self._jacobian, each * self._sds) for each in STRETCHES}
        self._at_mode = self._yields(self._mode[None], self._all)[0]
        self._refuse(np.abs(self._at_mode - self._values) * (self._sds == 0) > MET)

    @property
    def plausibility(self) -> Plausibility:
        distance = self._distance(self._mode, self._all)
        count = np.linalg.matrix_rank(np.column_stack([self._jacobian, np.diag(self._sds)]))
        return Plausibility(distance, int(count), float(chdtrc(count, distance**2)))

    @property
    def deviations(self) -> Array:
        """For each condition alone, its signed distance from the model's median outcome."""
        median = self._yields(0 * self._mode[None], self._all)[0]
        alone = [self._distance(self._likeliest(row)[0], row) for row in self._all[:, None]]
        return np.sign(self._values - median) * alone

    def applied(self, states: Array, rng: np.random.Generator) -> Array:
        """The (n, months + 1, paths) factors of free paths, moved to meet the conditions."""
        gaps = states[:, self._months] - self._mean[:, :, None]
        free = gaps.reshape(self._mean.size, -1).T @ self._whiten
        u = self._corrected(self._center(1) + self._unexplained(free, 1, rng), rng)
        for part in np.array_split(u, 1 + len(u) * len(self._all) ** 2 // _CELLS):
            self._meet(part)
        return states + (self._regression @ (u - free).T).reshape(states.shape)

    def _center(self, stretch: int) -> Array:
        """The mean of u under the linearised conditions, with their tolerances stretched."""
        return self._gains[stretch] @ (self._values - self._at_mode + self._jacobian @ self._mode)

    def _unexplained(self, u: Array, stretch: int, rng: np.random.Generator) -> Array:
        """What those conditions leave of standard normal draws."""
        noise = stretch * self._sds * rng.standard_normal((len(u), len(self._sds)))
        return u - (u @ self._jacobian.T + noise) @ self._gains[stretch].T

    def _corrected(self, u: Array, rng: np.random.Generator) -> Array:
        """Crank-Nicolson Metropolis steps, from the linearised distribution to the true one."""
        loose = np.flatnonzero(self._sds)

        def misfits(u: Array) -> Array:
            """Half the sums of squared misses: linearised, and true."""
            linear = self._at_mode[loose] + (u - self._mode) @ self._jacobian[loose].T
            misses = (self._values[loose] - [linear, self._yields(u, loose)]) / self._sds[loose]
            return (misses**2).sum(axis=2) / 2

        now = misfits(u)
        for stretch in STRETCHES * ROUNDS if np.abs(now[0] - now[1]).max() > 0.01 else ():
            angles, center = np.pi / 2 * rng.random((len(u), 1)) ** 2, self._center(stretch)
            fresh = self._unexplained(rng.standard_normal(u.shape), stretch, rng)
            proposed = center + np.cos(angles) * (u - center) + np.sin(angles) * fresh
            new = misfits(proposed)
            taken = [stretch**-2, -1] @ (new - now) > -rng.standard_exponential(len(u))
            u[taken], now[:, taken] = proposed[taken], new[:, taken]
        return u

    def _meet(self, u: Array) -> None:
        """Move each row of `u`, in place, until it meets the exact conditions."""
        exact = np.flatnonzero(self._sds == 0)
        directions = self._gains[1][:, exact]
        for _ in range(60):
            misses = self._values[exact] - self._yields(u, exact)
            if not (unmet := (np.abs(misses) > MET).any(axis=1)).any():
                return
            jacobians = self._slopes(u[unmet], exact, self._root @ directions)
            steps = np.linalg.solve(jacobians + 1e-10 * np.eye(len(exact)), misses[unmet, :, None])
            steps /= np.abs(steps).max(axis=1, keepdims=True).clip(1)
            u[unmet] += steps[:, :, 0] @ directions.T
        self._refuse(np.isin(self._all, exact[(np.abs(misses) > MET).any(axis=0)]))

    def _likeliest(self, rows: Indices) -> tuple[Array, Array]:
        """By Gauss-Newton, the likeliest u under some conditions, and their Jacobian there.

        It starts from the answer without a floor, since yields under one have no slope to follow.
        """
        u = np.zeros(self._root.shape[2])
        for step in range(200):
            rates = self._rates if step else self._shadow
            jacobian = self._slopes(u[None], rows, self._root, rates)[0]
            misses = self._values[rows] - self._yields(u[None], rows, rates)[0]
            move = _gain(jacobian, self._sds[rows]) @ (misses + jacobian @ u) - u
            if step and np.abs(move).max() < 1e-8:
                break
            u = u + move / (1 + step // 10)  # shorter steps end any cycle
        return u, jacobian

    def _distance(self, u: Array, rows: Indices) -> float:
        loose = rows[self._sds[rows] > 0]
        misses = (self._values[loose] - self._yields(u[None], loose)[0]) / self._sds[loose]
        return float(np.sqrt(u @ u + misses @ misses))

    def _groups(
        self, u: Array, rows: Indices, rates: dict | None
    ) -> list[tuple[Indices, Rates, Array]]:
        """For each maturity among `rows`: where it stands, its rate, and the factors to read."""
        states = self._mean.T + np.tensordot(u, self._root.T, 1)
        groups = []
        for maturity, rate in (rates or self._rates).items():
            if (own := np.flatnonzero([self._maturities[row] == maturity for row in rows])).size:
                chosen = states[:, self._place[rows[own]]]
                groups.append((own, rate, chosen.reshape(-1, len(self._mean))))
        return groups

    def _yields(self, u: Array, rows: Indices, rates: dict | None = None) -> Array:
        """The (draws, rows) conditioned yields."""
        out = np.empty((len(u), len(rows)))
        for own, rate, states in self._groups(u, rows, rates):
            out[:, own] = rate.at(states).reshape(len(u), -1)
        return out

    def _slopes(self, u: Array, rows: Indices, moves: Array, rates: dict | None = None) -> Array:
        """Their (draws, rows, k) derivatives along (n, dates, k) `moves` of the factors."""
        n = len(self._mean)
        out = np.empty((len(rows), len(u), n))
        for own, rate, states in self._groups(u, rows, rates):
            slopes = np.broadcast_to(rate.slopes(states), (len(states), 1, n))
            out[own] = slopes.reshape(len(u), -1, n).swapaxes(0, 1)
        return (out @ moves[:, self._place[rows]].swapaxes(0, 1)).swapaxes(0, 1)

    def _refuse(self, unmet: np.ndarray) -> None:
        if unmet.any():
            raise OptionError(
                f"The model cannot meet the conditions of {self._dates[unmet][0]:%B %Y} exactly: "
                "no curve that its factors can make passes through them all. Give fewer, or a "
                "`tolerance` such as 0.1."
            )


def _gain(jacobian: Array, sds: Array) -> Array:
    """The regression of u on linear conditions with these tolerances, which may be redundant."""
    variance = jacobian @ jacobian.T + np.diag(sds**2)
    scale = np.outer(*[np.sqrt(np.diag(variance)).clip(1e-12)] * 2)
    return jacobian.T @ (np.linalg.pinv(variance / scale, 1e-12, hermitian=True) / scale)
