"""The record of the affine model, with or without surveys."""

from riskpremia.bonds.family import term_premium_family
from riskpremia.families import Lazy

FAMILY = term_premium_family(
    kind="affine",
    load=Lazy("bonds.affine.model:AffineModel.load"),
    describe=Lazy("bonds.affine.report:describe"),
    migrate=lambda saved: saved | {"held": []},
    warm_start=lambda fit: {"start": fit.params},
)
