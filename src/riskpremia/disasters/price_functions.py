"""What solving a variant gives: its prices at every node of a grid."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from riskpremia.arrays import Array
from riskpremia.disasters.grid import Grid
from riskpremia.disasters.quadrature import Quadrature


@dataclass(frozen=True)
class PriceFunctions:
    """Logs of prices and gross returns at the start and on each grid of beliefs.

    If equity has no finite price, its two lists are empty, and `unpriced` marks the rows of the
    last grid at which it was found to have none.
    """

    rule: Quadrature
    grids: tuple[Grid, ...]
    utility: list[Array]
    equivalent: list[Array]
    riskfree: list[Array]
    price_dividend: list[Array]
    expected_return: list[Array]
    unpriced: NDArray[np.bool_] | None
