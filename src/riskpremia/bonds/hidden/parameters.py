"""The parameters as the paper's Table 1 lists them, in the principal-components rotation.

    r = delta0 + delta1 x        x' = Kq x + shock under the pricing measure
    x' = (Kq + lambda1) x + lambda0 + shock

Shock i is the i-th principal component of the shocks to the observed yields. lambda0 is zero below
its second element, and lambda1 below its first row. Factors are numbered from 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.dynamics import Dynamics
from riskpremia.errors import OptionError
from riskpremia.estimation.space import Block, ParameterSpace, matrix, vector
from riskpremia.statespace.system import System

Given: TypeAlias = pd.Series | Mapping[str, Any]  # keyed by label, or by the paper's symbols


@dataclass(frozen=True)
class PaperParameters(ParameterSpace):
    """The labels of Table 1. They are not free, so the search moves in other `Coordinates`."""

    factors: int

    @cached_property
    def blocks(self) -> dict[str, Block]:
        numbers = range(1, self.factors + 1)
        return {
            "delta0": Block(("short_rate_constant",)),
            "delta1": Block(vector("short_rate_loading", numbers)),
            "Kq": Block(matrix("pricing_transition", numbers, numbers)),
            "shock_sds": Block(vector("shock_sd", numbers)),
            "lambda0": Block(("level_price", "slope_price")),
            "lambda1": Block(vector("level_price_loading", numbers)),
            "error_sd": Block(("yield_error_sd",)),
        }

    def checked(self, given: Given) -> pd.Series:
        """Parameters in their usual order, if they are whole and give stationary factors."""
        if not isinstance(given, pd.Series) and "yield_error_sd" not in given:
            given = self.labelled(from_symbols(given, self.factors))
        params = super().checked(given)
        parts = self.unpack(params.to_numpy())
        if parts["shock_sds"].min() < 0 or not parts["error_sd"] > 0:
            raise OptionError("Give no negative shock_sd, and a positive yield_error_sd.")
        if np.abs(np.linalg.eigvals(self.model(params.to_numpy())[0].transition)).max() >= 1:
            raise OptionError(
                "These parameters let the factors explode. Give a pricing_transition and a "
                "level_price_loading that together have no root on or outside the unit circle."
            )
        return params

    def model(self, params: Array) -> tuple[Dynamics, float]:
        """The dynamics, and the standard deviation of a yield's error."""
        n, parts = self.factors, self.unpack(np.array(params))
        pricing = parts["Kq"].reshape(n, n)
        dynamics = Dynamics(
            delta0=parts["delta0"].item(),
            delta1=parts["delta1"],
            drift=np.append(parts["lambda0"], np.zeros(n - 2)),
            transition=pricing + np.outer(np.eye(n)[0], parts["lambda1"]),
            pricing_drift=np.zeros(n),
            pricing_transition=pricing,
            shock_covariance=np.diag(parts["shock_sds"] ** 2),
        )
        return dynamics, parts["error_sd"].item()


paper_parameters = cache(PaperParameters)


def from_symbols(given: Mapping[str, Any], n: int) -> Array:
    """The parameters of n factors in their usual order, from a mapping by the paper's symbols."""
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
    return np.concatenate(list(parts.values()))


def paper_form(dynamics: Dynamics, error_sd: float, loadings: Array) -> Array:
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
