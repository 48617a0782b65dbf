"""From a fit of any family to its report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import pandas as pd

from riskpremia.report.document import Report
from riskpremia.results import Fit

if TYPE_CHECKING:
    from riskpremia.disasters.study import DisasterStudy

# Each module has `report(fit, **options)` and, where the model can be updated, `tracked(fit)`.
MODULES: dict[str, str] = {
    "rstar": "riskpremia.rstar.report.page",
    "present_value": "riskpremia.valuation.report.page",
    "disasters": "riskpremia.disasters.report.page",
    "hidden": "riskpremia.bonds.hidden.report.page",
    "acm": "riskpremia.bonds.report.page",
    "affine": "riskpremia.bonds.report.page",
}


def make_report(fit: "Fit | DisasterStudy", **options: Any) -> Report:
    """The report that the fit's command writes; `.write(folder)` saves it."""
    return import_module(MODULES[fit.kind]).report(fit, **options)


def tracked(fit: Fit) -> pd.DataFrame:
    """The few filtered series, in percent, whose changes an update reports; the main one first."""
    return import_module(MODULES[fit.kind]).tracked(fit)
