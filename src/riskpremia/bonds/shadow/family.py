"""The record of the shadow-rate model."""

from riskpremia.bonds.family import term_premium_family
from riskpremia.families import Lazy

FAMILY = term_premium_family(
    kind="shadow",
    sample=Lazy("bonds.shadow.sample:sample"),
    report=Lazy("bonds.shadow.report.page:report"),
    remembered=["bootstrap"],
    charts={"bonds.shadow.report.charts": ["liftoff", "shadow_rate", "short_rate_paths"]},
    load=Lazy("bonds.shadow.model:ShadowRateModel.load"),
    describe=Lazy("bonds.shadow.report.model:describe"),
    update=Lazy("bonds.shadow.files:on_new_data"),
    warm_start=lambda fit: {"start": fit, "covariance": False},
)
