"""The record of the ACM model."""

from riskpremia.bonds.family import term_premium_family
from riskpremia.families import Lazy

FAMILY = term_premium_family(
    kind="acm",
    load=Lazy("bonds.acm.model:ACMModel.load"),
    migrate=lambda saved: saved | {"model": saved["model"] | {"uncertainty": "sampling"}},
    describe=Lazy("bonds.acm.report:describe"),
)
