"""The parameters of the disaster economy, and what makes a set of them impossible."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from numbers import Real
from typing import Any, Literal, Self, get_args

import pandas as pd

from riskpremia.errors import OptionError

Variant = Literal["no_learning", "state_learning", "rational", "adaptive"]
VARIANTS: tuple[Variant, ...] = get_args(Variant)

_Range = tuple[Callable[[float], bool], str]
_GROWTH: _Range = (lambda x: abs(x) < 0.5, "a decimal a year between -0.5 and 0.5 (0.02 for 2%)")
_SPREAD: _Range = (lambda x: 0 <= x < 1, "a decimal a year, at least 0 and below 1 (0.12 for 12%)")
_SHARE: _Range = (lambda x: 0 < x < 1, "above 0 and below 1")
_BOUND: _Range = (lambda x: abs(x) < 1, "a decimal a year between -1 and 1 (-0.065 for -6.5%)")
_RANGES: dict[str, _Range] = {
    "growth_mean": _GROWTH,
    "growth_sd": (lambda x: 0 < x < 0.5, "a decimal a year above 0 and below 0.5 (0.02 for 2%)"),
    "severity_mean": _GROWTH,
    "severity_sd": _SPREAD,
    "entry_probability": (lambda x: 0 <= x < 1, "at least 0 and below 1"),
    "exit_probability": _SHARE,
    "leverage": (lambda x: x >= 0, "at least 0"),
    "dividend_sd": _SPREAD,
    "dividend_drift": _GROWTH,
    "dividend_shock_sd": _SPREAD,
    "discount_factor": _SHARE,
    "risk_aversion": (lambda x: x >= 0, "at least 0"),
    "ies": (lambda x: x > 0, "above 0"),
    "test_size": _SHARE,
    "severity_floor": _BOUND,
    "severity_ceiling": _BOUND,
}


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """Table 1 of Lu and Siemer (2013) unless changed; `DisasterModel` describes each parameter."""

    growth_mean: float = 0.022
    growth_sd: float = 0.018
    severity_mean: float = -0.024
    severity_sd: float = 0.121
    entry_probability: float = 0.028
    exit_probability: float = 0.165
    leverage: float = 2.5
    dividend_sd: float = 0.129
    dividend_drift: float | None = None
    dividend_shock_sd: float | None = None
    discount_factor: float = 0.977
    risk_aversion: float = 6.5
    ies: float = 2.0
    test_size: float = 0.10
    severity_floor: float | None = None
    severity_ceiling: float | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not None or field.default is not None:
                object.__setattr__(self, field.name, _checked(field.name, value))
        floor, ceiling = self.severity_bounds
        if floor > self.severity_mean:
            raise OptionError(
                f"severity_floor ({floor:g}) is above severity_mean ({self.severity_mean:g}), "
                "where beliefs start. Lower the floor; a fall in growth is negative."
            )
        if ceiling < self.severity_mean:
            raise OptionError(
                f"severity_ceiling ({ceiling:g}) is below severity_mean ({self.severity_mean:g}), "
                "where beliefs start. Raise the ceiling."
            )
        if self.dividend_shock_sd is None and self.leverage * self.growth_sd > self.dividend_sd:
            raise OptionError(
                f"leverage × growth_sd ({self.leverage * self.growth_sd:g}) exceeds dividend_sd "
                f"({self.dividend_sd:g}). Raise dividend_sd, or set dividend_shock_sd."
            )

    @property
    def params(self) -> pd.Series:
        """Every parameter, with the derived dividend terms filled in; NaN for an unset bound."""
        drift, shock = self.dividend_terms
        derived = {"dividend_drift": drift, "dividend_shock_sd": shock}
        return pd.Series(asdict(self) | derived, dtype=float)

    def changed(self, values: Mapping[str, Any]) -> Self:
        """A copy with other values for some parameters.

        Parameters
        ----------
        values
            By the parameter's name, such as `{"risk_aversion": 7.5}`.
        """
        if unknown := [name for name in values if name not in PARAMETERS]:
            raise OptionError(
                f"There is no parameter {unknown[0]!r}. Choose from {', '.join(PARAMETERS)}."
            )
        return replace(self, **values)

    @property
    def severity_bounds(self) -> tuple[float, float]:
        """The floor and the ceiling, infinite where not set."""
        return (
            -math.inf if self.severity_floor is None else self.severity_floor,
            math.inf if self.severity_ceiling is None else self.severity_ceiling,
        )

    @property
    def dividend_terms(self) -> tuple[float, float]:
        """g_d and σ_d of equation 2.14, as set or else derived.

        The drift makes dividends grow like consumption in the long run, disasters included. The
        shock brings the volatility of dividend growth in calm years to `dividend_sd`.
        """
        drift, shock = self.dividend_drift, self.dividend_shock_sd
        if drift is None:
            share = self.entry_probability / (self.entry_probability + self.exit_probability)
            drift = (1 - self.leverage) * (self.growth_mean + share * self.severity_mean)
        if shock is None:
            shock = math.sqrt(self.dividend_sd**2 - (self.leverage * self.growth_sd) ** 2)
        return drift, shock


PARAMETERS = tuple(field.name for field in fields(Calibration))


def check_variant(variant: str) -> None:
    if variant not in VARIANTS:
        raise OptionError(f"There is no variant {variant!r}. Choose from {', '.join(VARIANTS)}.")


def _checked(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise OptionError(f"{name} is {value!r}. It must be a finite number.")
    allowed, description = _RANGES[name]
    if not allowed(float(value)):
        raise OptionError(f"{name} is {float(value):g}. It must be {description}.")
    return float(value)
