"""The record of the affine model, with or without surveys."""

from riskpremia.bonds.family import term_premium_family
from riskpremia.families import Lazy

FAMILY = term_premium_family(
    kind="affine",
    load=Lazy("bonds.affine.fit:AffineFit.from_dict"),
    describe=Lazy("bonds.report.descriptions:affine"),
    warm_start=lambda fit: {"start": fit.params},
)
