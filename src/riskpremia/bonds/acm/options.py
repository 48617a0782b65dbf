"""The ACM model's options."""

from dataclasses import dataclass

from riskpremia.bonds.options import BondOptions, Uncertainty, check_factors
from riskpremia.bonds.pricer import Convexity

MOST_FACTORS = 6


@dataclass(frozen=True)
class ACMOptions(BondOptions):
    """The fields of `ACMModel`, which documents them."""

    factors: int | None = None
    maturities: tuple[float, ...] | None = None
    convexity: Convexity = "exclude"
    uncertainty: Uncertainty = "full"

    def __post_init__(self) -> None:
        if self.factors is not None:
            check_factors(self.factors, 1, MOST_FACTORS)
        super().__post_init__()
