"""The record of the natural rate model."""

from riskpremia.families import Family, Lazy
from riskpremia.rstar.command import rstar

FAMILY = Family(
    kind="rstar",
    commands=[rstar],
    sample=Lazy("rstar.sample:simulate_sample"),
    report=Lazy("rstar.report.page:report"),
    remembered=["draws", "seed"],
    load=Lazy("rstar.model:load"),
    migrate=lambda saved: saved | {"model": saved["model"] | {"method": "paper"}},
    headline=Lazy("rstar.report.page:headline_series"),
    update_report=lambda sample: {"truth": sample and sample.truth},
    snapshot=lambda fit: {"estimates": fit.estimate(fit.regressors.tail(1)).iloc[0]},
    charts={
        "rstar.report.charts": [
            "affine_comparison",
            "forward_split",
            "linear_natural_rate",
            "natural_rate",
            "natural_rate_changes",
            "natural_rate_in_real_time",
            "other_natural_rates",
        ],
        "studies.events.charts": ["event_day", "event_responses"],
    },
)
