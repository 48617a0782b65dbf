"""The record of the present-value models."""

from typing import Any

from riskpremia.families import Family, Lazy
from riskpremia.valuation.command import on_new_files, valuation


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """The model was the paper's, a bill rate was in percent, and no value was left out."""
    content["data"]["reading"] |= {"units": [("riskfree", "percent")], "keep_outliers": True}
    return content | {"model": "paper"}


FAMILY = Family(
    kind="present_value",
    commands=[valuation],
    sample=Lazy("valuation.sample:valuation"),
    report=Lazy("valuation.report.page:report"),
    load=Lazy("valuation.model:load"),
    migrate=_from_format_1,
    headline=Lazy("valuation.report.page:headline_series"),
    update=on_new_files,
    update_report=lambda sample: {"sample": sample, "checks": False},
    stale=lambda fit: [],
    charts={
        "valuation.report.charts": [
            "expectation",
            "market_levels",
            "market_overlay",
            "market_ranking",
            "ratio_decomposition",
            "rival_optima",
            "scattered_optima",
        ]
    },
)
