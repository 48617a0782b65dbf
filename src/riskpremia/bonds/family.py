"""What the records of all bond models share."""

from functools import partial

from riskpremia.bonds.command import termpremium
from riskpremia.bonds.inputs import Floor
from riskpremia.bonds.scenarios.command import scenarios
from riskpremia.families import Family, Lazy

SNAPSHOT = Lazy("bonds.forecasts:snapshot")

# The record of a model of the `termpremium` command; it adds its `kind`, `load` and `describe`.
term_premium_family = partial(
    Family,
    commands=[termpremium, scenarios],
    sample=Lazy("bonds.affine.sample:sample"),
    report=Lazy("bonds.report.page:report"),
    remembered=["floor", "bootstrap"],
    headline=Lazy("bonds.report.page:headline_series"),
    update_options={"floor": Floor},
    snapshot=SNAPSHOT,
    charts={
        "bonds.report.charts": [
            "change_since",
            "decomposition",
            "expected_path",
            "fan",
            "survey_fit",
            "term_premium",
        ],
        "bonds.report.study_charts": ["model_comparison", "model_spread", "real_time_premium"],
    },
)
