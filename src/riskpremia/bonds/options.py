"""The options that every bond model has."""

from collections.abc import Iterable
from numbers import Integral
from typing import Literal

from riskpremia.bonds.pricer import Convexity, check_convexity
from riskpremia.data.choices import check_choice
from riskpremia.errors import OptionError

Uncertainty = Literal["full", "sampling"]
"""Whether bands also count errors that the sample cannot show; see `drift`."""


class BondOptions:
    """Each model is a frozen dataclass with these fields, in its own order and with defaults."""

    maturities: tuple[float, ...] | None
    convexity: Convexity
    uncertainty: Uncertainty

    def __post_init__(self) -> None:
        check_convexity(self.convexity)
        check_choice("The uncertainty", self.uncertainty, Uncertainty)
        object.__setattr__(self, "maturities", in_order(self.maturities))


def check_factors(factors: object, fewest: int, most: int) -> None:
    if not isinstance(factors, Integral) or not fewest <= int(factors) <= most:
        raise OptionError(f"Cannot fit {factors} factors. Give {fewest} to {most}.")


def in_order(maturities: Iterable[float] | None) -> tuple[float, ...] | None:
    return None if maturities is None else tuple(sorted(set(map(float, maturities))))
