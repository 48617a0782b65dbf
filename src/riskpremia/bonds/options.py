"""Checks on the options that every bond model has."""

from collections.abc import Iterable
from numbers import Integral
from typing import Literal

from riskpremia.errors import OptionError

Uncertainty = Literal["full", "sampling"]
"""Whether bands also count errors that the sample cannot show; see `drift`."""


def check_factors(factors: object, fewest: int, most: int) -> None:
    if not isinstance(factors, Integral) or not fewest <= int(factors) <= most:
        raise OptionError(f"Cannot fit {factors} factors. Give {fewest} to {most}.")


def in_order(maturities: Iterable[float] | None) -> tuple[float, ...] | None:
    return None if maturities is None else tuple(sorted(set(map(float, maturities))))
