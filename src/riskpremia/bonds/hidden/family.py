"""The record of the hidden factor model."""

from riskpremia.bonds.family import SNAPSHOT
from riskpremia.bonds.hidden.command import hidden
from riskpremia.families import Family, Lazy

FAMILY = Family(
    kind="hidden",
    commands=[hidden],
    sample=Lazy("bonds.hidden.sample:sample"),
    report=Lazy("bonds.hidden.report.page:report"),
    remembered=["maturity"],
    load=Lazy("bonds.hidden.model:HiddenFactorModel.load"),
    migrate=lambda saved: saved | {"held": []},
    headline=Lazy("bonds.hidden.report.page:tracked"),
    snapshot=SNAPSHOT,
    warm_start=lambda fit: {"start": fit.params},
    charts={
        "bonds.hidden.report.charts": [
            "factor_loadings",
            "hidden_component",
            "hidden_responses",
            "risk_premium_factor",
            "sharpe_ratios",
        ]
    },
)
