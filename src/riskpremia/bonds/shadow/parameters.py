"""The shadow-rate model's parameters: the affine model's, and the floor if it is estimated."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from riskpremia.bonds.affine.parameters import AffineSpace
from riskpremia.estimation.space import Block

FLOOR = "floor"


@dataclass(frozen=True)
class ShadowSpace(AffineSpace):
    """The affine model's parameters, which describe the shadow curve, and perhaps `FLOOR`."""

    has_floor: bool = False

    @classmethod
    def of(cls, params: pd.Series) -> Self:
        return replace(super().of(params), has_floor=FLOOR in params.index)

    @cached_property
    def blocks(self) -> dict[str, Block]:
        return super().blocks | ({FLOOR: Block((FLOOR,))} if self.has_floor else {})
