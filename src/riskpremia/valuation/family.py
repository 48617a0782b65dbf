"""The record of the present-value model."""

from riskpremia.families import Family, Lazy
from riskpremia.valuation.command import on_new_files, valuation

FAMILY = Family(
    kind="present_value",
    commands=[valuation],
    sample=Lazy("valuation.sample:valuation"),
    report=Lazy("valuation.report.page:report"),
    load=Lazy("valuation.fit:PresentValueFit.from_dict"),
    headline=Lazy("valuation.report.page:tracked"),
    update=on_new_files,
    update_report=lambda sample: {"sample": sample, "checks": False},
    stale=lambda fit: [],
    charts={
        "valuation.report.charts": [
            "expectation",
            "market_overlay",
            "market_ranking",
            "ratio_decomposition",
            "rival_optima",
            "scattered_optima",
        ]
    },
)
