"""The ACM model's options."""

from dataclasses import dataclass

from riskpremia.bonds.options import Uncertainty, check_factors, in_order
from riskpremia.bonds.pricer import Convexity, check_convexity
from riskpremia.data.choices import check_choice

MOST_FACTORS = 6


@dataclass(frozen=True)
class ACMOptions:
    """The fields of `ACMModel`, which documents them."""

    factors: int | None = None
    maturities: tuple[float, ...] | None = None
    convexity: Convexity = "exclude"
    uncertainty: Uncertainty = "full"

    def __post_init__(self) -> None:
        if self.factors is not None:
            check_factors(self.factors, 1, MOST_FACTORS)
        check_convexity(self.convexity)
        check_choice("The uncertainty", self.uncertainty, Uncertainty)
        object.__setattr__(self, "maturities", in_order(self.maturities))
