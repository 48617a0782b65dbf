"""The record of the hidden factor model."""

from typing import Any

from riskpremia.bonds.family import SNAPSHOT
from riskpremia.bonds.hidden.command import hidden
from riskpremia.families import Family, Lazy


def _migrate(saved: dict[str, Any]) -> dict[str, Any]:
    """Format 1 models were estimated by plain maximum likelihood, and had sampling bands."""
    model = saved["model"] | {"prior": "none", "uncertainty": "sampling"}
    return saved | {"model": model, "held": [], "likelihood_ratio": None}


FAMILY = Family(
    kind="hidden",
    commands=[hidden],
    sample=Lazy("bonds.hidden.sample:sample"),
    report=Lazy("bonds.hidden.report.page:report"),
    remembered=["maturity", "bootstrap"],
    load=Lazy("bonds.hidden.model:HiddenFactorModel.load"),
    migrate=_migrate,
    headline=Lazy("bonds.hidden.report.page:headline_series"),
    update_report=lambda sample: {"truth": sample, "without_prior": False},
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
