"""The affine model's parameters as users see them, and their mapping to the search's theta."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.affine import equations
from riskpremia.bonds.dynamics import Dynamics
from riskpremia.bonds.pricing import companion
from riskpremia.errors import OptionError
from riskpremia.estimation.transforms import error_sd, sd_to_theta, triangle_to_theta


@dataclass(frozen=True)
class Layout:
    """Which parameters a model has: its anchors, in whole months, and its survey series."""

    anchors: tuple[int, ...]
    series: tuple[str, ...] = ()

    @classmethod
    def of(cls, params: pd.Series) -> Self:
        """The layout that the labels of `params` spell out."""
        means = (re.fullmatch(r"mean\[(\d+)([my])\]", str(name)) for name in params.index)
        errors = (re.fullmatch(r"(?s)survey_error_sd\[(.*)\]", str(name)) for name in params.index)
        layout = cls(
            tuple(sorted(int(m[1]) * (12 if m[2] == "y" else 1) for m in means if m)),
            tuple(sorted(m[1] for m in errors if m)),
        )
        if odd := sorted(set(layout.names) ^ set(map(str, params.index))):
            raise OptionError(
                f"These parameters are missing or unknown: {', '.join(odd)}. "
                "Label them as a fit's `params` are."
            )
        return layout

    @property
    def factors(self) -> list[str]:
        """A name for each factor: the maturity whose fitted yield it is."""
        return [f"{m}m" if m % 12 else f"{m // 12}y" for m in self.anchors]

    @property
    def names(self) -> list[str]:
        factors = self.factors
        return [
            *(f"pricing_polynomial[{i}]" for i in range(len(factors))),
            "pricing_drift",
            *(f"mean[{i}]" for i in factors),
            *(f"volatility[{i},{j}]" for row, i in enumerate(factors) for j in factors[: row + 1]),
            *(f"mean_reversion[{i},{j}]" for i in factors for j in factors),
            "yield_error_sd",
            *(f"survey_error_sd[{name}]" for name in self.series),
        ]

    @property
    def first_error(self) -> int:
        """The place of the yields' error among the parameters; the surveys' errors follow it."""
        n = len(self.anchors)
        return 2 * n + 1 + n * (n + 1) // 2 + n * n

    def decode(self, theta: Array) -> Array:
        """The parameters, in the order of `names`."""
        n = len(self.anchors)
        polynomial, drift = equations.pricing(theta, n)
        mean, L = self.placement(theta)
        K = L @ equations.white_dynamics(theta, n)[0] @ np.linalg.inv(L)
        errors = [error_sd(value) for value in theta[self.first_error :]]
        volatility = L[np.tril_indices(n)]
        return np.concatenate([polynomial, 12 * drift[-1], mean, volatility, K.ravel(), errors])

    def encode(self, params: Array) -> Array:
        """The inverse of `decode`."""
        n = len(self.anchors)
        cuts = np.cumsum([n, 1, n, n * (n + 1) // 2, n * n])
        polynomial, drift, mean, volatility, reversion, errors = np.split(params, cuts)
        L, K = np.zeros((n, n)), reversion.reshape(n, n)
        L[np.tril_indices(n)] = volatility
        if not np.isfinite(params).all() or errors.min() < 0 or np.diag(L).min() <= 0:
            raise OptionError(
                "Parameters must be finite, with no negative error_sd and a positive volatility "
                "for each factor's own shock."
            )
        if np.linalg.eigvals(K).real.min() <= 0:
            raise OptionError(
                "This mean_reversion lets the factors explode. Give one whose eigenvalues have "
                "positive real parts."
            )
        K = np.linalg.solve(L, K @ L).astype(float).reshape(n, n)
        lyapunov = np.kron(K, np.eye(n)) + np.kron(np.eye(n), K)
        V = np.linalg.solve(lyapunov, np.eye(n).ravel()).reshape(n, n).astype(float)
        return theta_from(polynomial, drift[0], mean, L, V, K @ V, errors)

    def placement(self, theta: Array) -> tuple[Array, Array]:
        """The mean and L that turn the filter's state u into the anchor yields, mean + L u."""
        n = len(self.anchors)
        return theta[n + 1 : 2 * n + 1], equations.volatility(theta, n)

    def dynamics(self, theta: Array) -> Dynamics:
        """The monthly dynamics of the anchor yields."""
        n = len(self.anchors)
        transition, shocks = equations.discretized(*equations.white_dynamics(theta, n), 1 / 12)
        _, _, u0, Z = equations.priced(theta, shocks, np.array(self.anchors, dtype=float))
        polynomial, drift = equations.pricing(theta, n)
        pricing = np.linalg.solve(Z, companion(polynomial) @ Z).astype(float)
        pricing_drift = np.linalg.solve(Z, drift[:, 0]) + pricing @ u0 - u0
        white = Dynamics(Z[0] @ u0, Z[0], np.zeros(n), transition, pricing_drift, pricing, shocks)
        return white.rotated(*self.placement(theta))


def theta_from(
    polynomial: Array, drift: float, mean: Array, L: Array, V: Array, KV: Array, errors: Array
) -> Array:
    """Pack theta. V and KV are those of inv(L) x, whose shocks are white; KV gives only S."""
    n = len(mean)
    scales = equations.SPEED ** np.append(np.arange(n, 0, -1), n)
    R = np.linalg.cholesky(np.linalg.inv((V + V.T) / 2))
    return np.concatenate(
        [
            np.arcsinh(np.append(polynomial, drift) / scales),
            mean,
            triangle_to_theta(L),
            triangle_to_theta(R),
            ((KV - KV.T) / 2)[np.tril_indices(n, -1)],
            sd_to_theta(errors),
        ]
    )
