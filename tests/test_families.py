"""A model joins through one record, and is then saved, loaded, updated and reported like any."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated

import numpy as np
import pandas as pd
import pytest
from typer import Option

import riskpremia as rp
from riskpremia import families
from riskpremia.cli import options
from riskpremia.cli.inputs import CurveInputs, with_inputs
from riskpremia.cli.outputs import delivery
from riskpremia.data.splicing import extend_curve
from riskpremia.report.page import Page

Digits = Annotated[int | None, Option("--digits")]


class SlopeModel:
    """The premium is the slope of the curve, less its mean."""

    def fit(self, curve, *, seed=0):
        return SlopeFit(curve, float((curve.yields[10] - curve.yields[1]).mean()))

    @staticmethod
    def load(saved):
        return SlopeFit(rp.Curve.from_dict(saved["curve"]), saved["mean"])


@dataclass(frozen=True, eq=False, repr=False)
class SlopeFit(rp.Fit):
    kind = "slope"

    curve: rp.Curve
    mean: float

    def premium(self):
        return (self.curve.yields[10] - self.curve.yields[1] - self.mean).to_frame("Premium")

    def update(self, new_data):
        return replace(self, curve=extend_curve(self.curve, new_data))

    def summary(self):
        return rp.Summary("Slope", {"Latest": self.premium().tail()})

    def to_dict(self):
        return {"curve": self.curve.to_dict(), "mean": self.mean}


def report(fit, *, digits=2, truth=None):
    page = Page(title="Slope", answer=f"It is {fit.premium().iloc[-1, 0]:.{digits}f}.")
    return rp.Report(page, fit.premium(), {}, fit)


@with_inputs
def slope(inputs: CurveInputs, end: options.End = None, out: options.Out = None):
    with delivery("slope", out, None, True, inputs.paths) as deliver:
        deliver(rp.make_report(SlopeModel().fit(inputs.curve(None, end))))


FAMILY = families.Family(
    kind="slope",
    commands=[slope],
    sample=lambda seed=0: SimpleNamespace(curve=rp.samples.termpremium(seed, every="ME").curve),
    report=report,
    remembered=["digits"],
    update_options={"digits": Digits},
    load=SlopeModel.load,
    migrate=lambda saved: saved | {"mean": saved["mean"] / 100},
    headline=SlopeFit.premium,
    snapshot=lambda fit: {"estimates": fit.premium().iloc[-1]},
)


@pytest.fixture(autouse=True)
def registered(monkeypatch, tmp_path):
    monkeypatch.setattr(families, "FAMILIES", [*families.FAMILIES, __name__])
    monkeypatch.chdir(tmp_path)


def test_a_new_model_runs_saves_loads_updates_and_reports(command, own_data):
    file = own_data / "yields.csv"
    yields = pd.read_csv(file, index_col="date")
    slopes = yields["120m"] - yields["12m"]
    premium = slopes - slopes[:"2024"].mean()

    assert command("slope", file, "--end", "2023", "--out", "out") == 0
    assert (
        command("update", "out/model.json", file, "--end", "2024", "--digits", 4, "--out", ".") == 0
    )
    assert command("update", "model.json", file, "--out", ".") == 0
    summary = json.loads(Path("summary.json").read_text())
    assert summary["new_dates"] == 6
    assert summary["answer"].endswith(f"History is unchanged. It is {premium.iloc[-1]:.4f}.")
    np.testing.assert_allclose(rp.load("model.json").premium()["Premium"], premium)


def test_a_new_model_has_a_sample_and_real_time_estimates():
    curve = rp.samples.slope().curve
    slopes = curve.yields[10] - curve.yields[1]
    history = rp.real_time(SlopeModel(), curve, start="2024", jobs=1)
    wanted = (slopes - slopes.expanding().mean())["2024":]
    np.testing.assert_allclose(history.estimates["Premium"], wanted)


def test_only_files_of_the_first_format_are_migrated():
    text = SlopeFit(rp.samples.slope().curve, 150.0).to_json()
    Path("new.json").write_text(text)
    Path("old.json").write_text(text.replace('"version": 2', '"version": 1'))
    assert (rp.load("new.json").mean, rp.load("old.json").mean) == (150, 1.5)


def test_every_name_in_every_record_resolves():
    for family in families.families().values():
        for hook in vars(family).values():
            assert not isinstance(hook, families.Lazy) or callable(hook.__wrapped__)
        assert all(callable(getattr(rp.charts, n)) for ns in family.charts.values() for n in ns)


def test_what_is_no_fit_has_no_report():
    with pytest.raises(rp.OptionError, match="not the result of a known model"):
        rp.make_report(rp.AffineModel())
