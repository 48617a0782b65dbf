"""The record of the disaster model, which is calibrated and so has nothing to save or update."""

from riskpremia.disasters.command import disasters
from riskpremia.families import Family, Lazy

FAMILY = Family(
    kind="disasters",
    commands=[disasters],
    sample=Lazy("disasters.sample:simulate_sample"),
    report=Lazy("disasters.report.page:report"),
    charts={"disasters.report.charts": ["disaster_beliefs", "disaster_returns", "disaster_sweep"]},
)
