"""The part of the disasters report that follows a series of consumption."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from riskpremia.disasters.calibration import Calibration
from riskpremia.disasters.outliers import suspect_moves
from riskpremia.disasters.report.charts import disaster_beliefs
from riskpremia.disasters.study import DisasterStudy
from riskpremia.report.drawing import lines, multiples
from riskpremia.report.page import Content, Section

_MOST_SPELLS = 5


def answer(history: pd.DataFrame) -> str:
    """When agents thought a disaster more likely than not; one that raises growth is a boom."""
    likely, harmful = history["probability"] > 0.5, history["severity"] < 0
    booms = history.index[likely & ~harmful]
    return (
        f"From {history.index[0]} to {history.index[-1]}, agents think a disaster more likely than "
        f"not in {_spells(history.index[likely & harmful])}"
        + (f", and a lasting boom in {_spells(booms)}." if len(booms) else ".")
    )


def _spells(years: pd.Index) -> str:
    if years.empty:
        return "no year"
    runs = np.split(years.to_numpy(), np.flatnonzero(np.diff(years) > 1) + 1)
    *earlier, last = (f"{run[0]}" if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
    if len(runs) > _MOST_SPELLS:
        return f"{len(years)} years"
    return f"{', '.join(earlier)} and {last}" if earlier else last


def cautions(model: Calibration, history: pd.DataFrame) -> list[str]:
    """A series that typically grows otherwise than calm years do looks like one long disaster."""
    typical = history["growth"].median()
    if abs(typical - model.growth_mean) < model.growth_sd / 2:
        return []
    return [
        f"Median growth in the series is {typical:.1%}, against {model.growth_mean:.1%} in the "
        "model's calm years, so agents may read normal times as a disaster. Check that the series "
        "is real and per head, or set growth_mean."
    ]


def outliers(consumption: pd.Series) -> list[str]:
    """Moves that agents take at face value, though they may be errors."""
    found = [each.description for each in suspect_moves(consumption)]
    if not found:
        return []
    rest = len(found) - _MOST_SPELLS
    listed = "; it ".join(found[:_MOST_SPELLS]) + (f"; and {rest} more like it" if rest > 0 else "")
    return [f"Consumption {listed}. Check that this is real, not a slip or a change of base."]


def facts(consumption: pd.Series) -> dict[str, str]:
    growth = np.log(consumption).diff()
    return {
        "Series": str(consumption.name or "Consumption"),
        "Years": f"{consumption.index[0]} to {consumption.index[-1]}; whole years only",
        "Mean log growth": f"{growth.mean():.2%} a year",
    }


def section(histories: Mapping[str, pd.DataFrame], truth: pd.DataFrame | None) -> Section:
    """Beliefs and prices of rational agents, for each labelled calibration."""
    first = next(iter(histories.values()))
    shade = None if truth is None else truth["disaster"].reindex(first.index)
    shaded = "" if truth is None else "The true disasters are shaded."

    def column(name: str) -> pd.DataFrame:
        return pd.DataFrame({label: each[name] for label, each in histories.items()})

    # Severity is believed only while the trigger is on.
    severity = 100 * column("severity").where(column("updates") > 0)
    actual = {} if truth is None else {"True": 100 * truth["severity"].where(truth["disaster"])}
    panels = [
        lines(100 * first["growth"], title="Consumption growth", y_title="%", shade=shade),
        lines(
            pd.DataFrame(),
            dots=severity.assign(**actual),
            title="Believed severity, while learning",
            y_title="Points of growth a year",
            levels=[0],
        ),
        lines(column("risk_premium"), title="Expected premium", y_title="% a year", shade=shade),
        lines(column("price_dividend"), title="Price over dividend", y_title="Ratio", shade=shade),
    ]
    blocks: list[Content] = [
        "Rational agents start sure that there is no disaster, and then see one year at a time. "
        "In this model a disaster is any lasting shift in growth, so a long boom counts too: its "
        "believed severity is positive. While no disaster is suspected, the severity of the next "
        "one is wholly unknown, so the premium can be higher then than in a disaster.",
        disaster_beliefs(histories, subtitle=shaded, shade=shade),
        multiples(panels, title="What agents see, believe and pay", subtitle=shaded),
    ]
    return Section("Along the consumption series", blocks)


def series(study: DisasterStudy, truth: pd.DataFrame | None) -> pd.DataFrame:
    """Beliefs and prices by year; those under the calibrated floor start with "floor_"."""
    parts = [study.asked.history]
    if study.floored and study.floored.history is not None:
        parts.append(study.floored.history.drop(columns="growth").add_prefix("floor_"))
    if truth is not None:
        parts.append(truth[["disaster", "severity"]].astype(float).add_prefix("true_"))
    return pd.concat(parts, axis=1, join="inner")
