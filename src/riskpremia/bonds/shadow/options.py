"""The shadow-rate model's options, and the form that they give it."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

from riskpremia.bonds.affine.options import AffineOptions
from riskpremia.bonds.affine.parameters import AffineSpace
from riskpremia.bonds.shadow.floor import as_option, known_floors
from riskpremia.bonds.shadow.form import ShadowForm
from riskpremia.bonds.shadow.parameters import FLOOR, ShadowSpace
from riskpremia.data.curve import Curve
from riskpremia.data.surveys import Surveys
from riskpremia.errors import OptionError


@dataclass(frozen=True)
class ShadowRateOptions(AffineOptions):
    """The fields of `ShadowRateModel`, which documents them."""

    _space_type: ClassVar[type[ShadowSpace]] = ShadowSpace

    floor: Any = None
    follow: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "floor", as_option(self.floor))

    def _space(self, *given: Any) -> AffineSpace:
        space: Any = super()._space(*given)
        return replace(space, has_floor=self.floor is None)

    def _form(self, space: AffineSpace, curve: Curve, surveys: Surveys | None) -> ShadowForm:
        if (FLOOR in space.labels) != (self.floor is None):
            raise OptionError(
                'Give the floor once: as the model\'s `floor`, or as the parameter "floor".'
            )
        floors = known_floors(self.floor, self.follow, curve)
        return ShadowForm(space, curve, surveys, self.exact, floors=floors)
