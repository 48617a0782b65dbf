"""The record of the affine model, with or without surveys."""

from typing import Any

from riskpremia.bonds.family import term_premium_family
from riskpremia.families import Lazy


def _migrate(saved: dict[str, Any]) -> dict[str, Any]:
    """Format 1 models were estimated by plain maximum likelihood, and had sampling bands."""
    model = saved["model"] | {"prior": "none", "uncertainty": "sampling"}
    return saved | {
        "model": model,
        "held": [],
        "prior": None,
        "long_run": None,
        "plain_params": None,
        "likelihood_ratio": None,
    }


FAMILY = term_premium_family(
    kind="affine",
    load=Lazy("bonds.affine.model:AffineModel.load"),
    report=Lazy("bonds.shadow.report.page:gaussian_report"),
    remembered=["floor", "bootstrap", "floor_outlook"],
    describe=Lazy("bonds.affine.report:describe"),
    migrate=_migrate,
    warm_start=lambda fit: {"start": fit, "covariance": False},
)
