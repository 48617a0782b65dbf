"""The parameters as the paper's Table 1 lists them, in the principal-components rotation.

    r = delta0 + delta1 x        x' = Kq x + shock under the pricing measure
    x' = (Kq + lambda1) x + lambda0 + shock

Shock i is the i-th principal component of the shocks to the observed yields. lambda0 is zero below
its second element, and lambda1 below its first row. Factors are numbered from 1.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.dynamics import Dynamics
from riskpremia.errors import OptionError
from riskpremia.statespace.system import System

Given: TypeAlias = pd.Series | Mapping[str, Any]  # keyed by `names`, or by the paper's symbols


@cache
def names(factors: int) -> pd.Index:
    numbers = range(1, factors + 1)
    return pd.Index(
        [
            "short_rate_constant",
            *(f"short_rate_loading[{i}]" for i in numbers),
            *(f"pricing_transition[{i},{j}]" for i in numbers for j in numbers),
            *(f"shock_sd[{i}]" for i in numbers),
            "level_price",
            "slope_price",
            *(f"level_price_loading[{i}]" for i in numbers),
            "yield_error_sd",
        ]
    )


def checked(given: Given, factors: int) -> pd.Series:
    """Parameters in their usual order, if they are whole and give factors that do not explode."""
    if not isinstance(given, pd.Series) and "yield_error_sd" not in given:
        given = from_symbols(given, factors)
    params = pd.Series(given, dtype=float, name="estimate")
    if odd := sorted(set(names(factors)) ^ set(map(str, params.index))):
        raise OptionError(
            f"For {factors} factors, these parameters are missing or unknown: {', '.join(odd)}. "
            "Label them as a fit's `params` are, and check `factors`."
        )
    params = params[names(factors)]
    if not np.isfinite(params).all() or params.filter(like="_sd").min() < 0 or not params.iloc[-1]:
        raise OptionError(
            "Parameters must be finite, with no negative shock_sd and a positive yield_error_sd."
        )
    if np.abs(np.linalg.eigvals(unpack(params.to_numpy())[0].transition)).max() >= 1:
        raise OptionError(
            "These parameters let the factors explode. Give a pricing_transition and a "
            "level_price_loading that together have no root on or outside the unit circle."
        )
    return params


def from_symbols(given: Mapping[str, Any], n: int) -> pd.Series:
    """Label the parameters of n factors that are keyed by the paper's symbols."""
    shapes = {
        "delta0": (),
        "delta1": (n,),
        "Kq": (n, n),
        "shock_variances": (n,),
        "lambda0": (n,),
        "lambda1_first_row": (n,),
        "measurement_sd": (),
    }
    if odd := [k for k, shape in shapes.items() if k not in given or np.shape(given[k]) != shape]:
        raise OptionError(
            f"For {n} factors, these parameters are missing or of the wrong size: "
            f"{', '.join(odd)}. Give them all, and check `factors`."
        )
    parts = {key: np.array(given[key], dtype=float).ravel() for key in shapes}
    if parts["lambda0"][2:].any() or parts["shock_variances"].min() < 0:
        raise OptionError(
            "Only level and slope are priced, and no variance is negative. Give a lambda0 that is "
            "zero after its second element, and shock_variances of zero or more."
        )
    parts |= {"lambda0": parts["lambda0"][:2], "shock_variances": parts["shock_variances"] ** 0.5}
    return pd.Series(np.concatenate(list(parts.values())), names(n))


def unpack(params: Array) -> tuple[Dynamics, float]:
    """The dynamics, and the standard deviation of a yield's error."""
    n = int(np.sqrt(len(params))) - 1  # there are n² + 3 n + 4
    cuts = np.cumsum([1, n, n * n, n, 2, n])
    delta0, delta1, pricing, sds, constant, varying, error = np.split(np.array(params), cuts)
    pricing, level = pricing.reshape(n, n), np.eye(n)[0]
    dynamics = Dynamics(
        delta0=float(delta0[0]),
        delta1=delta1,
        drift=np.append(constant, np.zeros(n - 2)),
        transition=pricing + np.outer(level, varying),
        pricing_drift=np.zeros(n),
        pricing_transition=pricing,
        shock_covariance=np.diag(sds**2),
    )
    return dynamics, float(error[0])


def pack(dynamics: Dynamics, error_sd: float, loadings: Array) -> Array:
    """The parameters of a model whose priced factors have these orthonormal `loadings`.

    Each component is signed to raise the longest yield. Exactly hidden factors come last, in
    the units of the level's drift.
    """
    n, p = len(dynamics.drift), loadings.shape[1]
    components = np.linalg.eigh(dynamics.shock_covariance[:p, :p])[1][:, ::-1]
    turn = np.eye(n)
    turn[:p, :p] = (components * np.copysign(1, loadings[-1] @ components)).T
    turn[p:, p:] *= (turn[0] @ dynamics.transition[:, p:])[:1]
    pricing_mean = np.linalg.solve(np.eye(n) - dynamics.pricing_transition, dynamics.pricing_drift)
    d = dynamics.rotated(-turn @ pricing_mean, turn)
    return np.concatenate(
        [
            [d.delta0],
            d.delta1,
            d.pricing_transition.ravel(),
            np.sqrt(np.diag(d.shock_covariance).clip(0)),
            (d.drift - d.pricing_drift)[:2],
            (d.transition - d.pricing_transition)[0],
            [error_sd],
        ]
    )


def system_of(dynamics: Dynamics, error_sd: float, maturities: Array) -> System:
    """The monthly system for yields at `maturities`, from a stationary start."""
    rows = dynamics.yields(maturities)
    matrices = (
        *(dynamics.transition, dynamics.drift, dynamics.shock_covariance),
        *(rows[:, 1:], rows[:, 0], np.full(len(rows), error_sd**2)),
        *dynamics.stationary(),
    )
    return System(*[np.array(matrix, order="C") for matrix in matrices])
