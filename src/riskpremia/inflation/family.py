"""The record of the inflation model."""

from riskpremia.bonds.family import SNAPSHOT
from riskpremia.families import Family, Lazy
from riskpremia.inflation.command import inflation
from riskpremia.inflation.inputs import UPDATE_OPTIONS, on_new_data

FAMILY = Family(
    kind="inflation",
    commands=[inflation],
    sample=Lazy("inflation.sample:sample"),
    report=Lazy("inflation.report.page:report"),
    load=Lazy("inflation.model:InflationModel.load"),
    remembered=["bootstrap"],
    headline=Lazy("inflation.report.page:headline_series"),
    describe=Lazy("inflation.report.model:describe"),
    update=on_new_data,
    update_options=UPDATE_OPTIONS,
    stale=Lazy("inflation.report.model:stale"),
    snapshot=SNAPSHOT,
    warm_start=lambda fit: {"start": fit, "covariance": False},
    charts={"inflation.report.charts": ["breakevens", "real_and_inflation"]},
)
