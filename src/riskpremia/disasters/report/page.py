"""The report of `riskpremia disasters`."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from riskpremia.disasters import paper
from riskpremia.disasters.calibration import VARIANTS, Calibration
from riskpremia.disasters.economy import single_disaster
from riskpremia.disasters.report import charts, tables
from riskpremia.disasters.report import history as disaster_history
from riskpremia.disasters.report.charts import VARIANT_LABELS
from riskpremia.disasters.study import CAPPED, CalibrationResults, DisasterStudy
from riskpremia.disasters.sweeps import YEARS, sweep_table
from riskpremia.report.document import Report
from riskpremia.report.page import Content, Page, Section
from riskpremia.report.tables import Table

_REPORTED, _DATA = paper.RETURN_MOMENTS.loc["rational"], paper.RETURN_MOMENTS.loc["data"]
_CREDIT = (
    "Yang K. Lu and Michael Siemer (2013), Learning, Rare Disasters, and Asset Prices, "
    "Finance and Economics Discussion Series 2013-85, Federal Reserve Board"
)


def report(
    study: DisasterStudy,
    *,
    source: Mapping[str, str] | None = None,
    truth: pd.DataFrame | None = None,
) -> Report:
    """The page, the episode as its series, and every table in its summary.

    `source` describes the study's consumption; `truth` is the simulated history that it came from.
    """
    solved = tables.calibrations(study)
    errors = {
        label: {name: solution.euler_errors() for name, solution in each.solutions.items()}
        for label, each in solved.items()
    }
    histories = {label: each.history for label, each in solved.items() if each.history is not None}
    provenance = {"Calibration": {"Paper": _CREDIT, "Changed from Table 1": _changes(study)}}
    sections = [_moments(study), *_sweeps(study), *_episode(solved), _predictability(study)]
    attachments = {f"sweep_{k}.csv": sweep_table(k, each) for k, each in study.sweeps.items()}
    if study.asked.robustness:
        sections.append(_robustness(study))
    if study.consumption is not None:
        provenance["Consumption"] = {**(source or {}), **disaster_history.facts(study.consumption)}
    if study.asked.history is not None:
        sections.insert(0, disaster_history.section(histories, truth))
        attachments["beliefs.csv"] = disaster_history.series(study, truth)
    page = Page(
        title=f"Learning about rare disasters: {_subject(study)}",
        subtitle="The equity premium when investors fear a disaster that they cannot observe",
        answer=_answer(study),
        cautions=_cautions(study, simulated=truth is not None),
        sections=[
            Section("The premium by kind of learning", [tables.premium_table(study)]),
            *sections,
        ],
        method=_method(study, errors),
        provenance=provenance,
        simulated=truth is not None,
    )
    summary = _summary(study.asked, errors[tables.AS_PRINTED if study.floored else tables.ASKED])
    summary |= {"paths": study.draws.paths, "years": YEARS, "seed": study.draws.seed}
    summary["sweeps"] = {name: sweep_table(name, each) for name, each in study.sweeps.items()}
    summary["paper"] = {"moments": paper.RETURN_MOMENTS.loc[list(VARIANTS)]}
    if study.floored:
        floored = _summary(study.floored, errors[tables.FLOORED])
        summary["with_calibrated_floor"] = {"note": tables.FLOOR_NOTE, **floored}
    return Report(page, _episode_series(study.asked), summary, attachments=attachments)


def _subject(study: DisasterStudy) -> str:
    if (levels := study.consumption) is not None:
        return f"{levels.name or 'consumption'} to {levels.index[-1]}"
    return "Lu and Siemer's calibration" if study.floored else _changes(study)


def _answer(study: DisasterStudy) -> str:
    result = study.asked.statistics["rational"]
    premium, rate = result.moments[["premium", "riskfree_mean"]]
    if result.note:
        return f"Rational learning gives no equity premium under this calibration. {result.note}"
    if study.floored:
        floored = study.floored.moments.loc["rational", "premium"]
        answer = (
            f"The paper reports an equity premium of {_REPORTED['premium']:.2f}% a year under "
            f"rational learning. We get {floored:.1f}% with a floor of {paper.FITTED_FLOOR} on "
            f"believed severity, calibrated to that figure, and {premium:.1f}% from its equations "
            "as they stand, which have no floor."
        )
    else:
        answer = (
            f"With rational learning, this calibration gives an equity premium of {premium:.1f}% "
            f"a year and a risk-free rate of {rate:.1f}%. The paper reports "
            f"{_REPORTED['premium']:.2f}% and {_REPORTED['riskfree_mean']:.2f}% for its own."
        )
    history = study.asked.history
    return answer if history is None else f"{disaster_history.answer(history)} {answer}"


def _cautions(study: DisasterStudy, simulated: bool) -> list[str]:
    model, cautions = study.asked.model, []
    if study.floored or model.severity_floor == paper.FITTED_FLOOR:
        cautions.append(
            f"{tables.FLOOR_NOTE} Agreement with that row is therefore no independent check, and "
            "the premium is sensitive to the floor."
        )
    elif model.severity_floor is None:
        cautions.append(
            "Believed severity has no floor, so the premium rests on the far tail of the prior. "
            "Unbounded, the paper's own calibration does not give its table."
        )
    if study.consumption is not None and not simulated:
        cautions += disaster_history.outliers(study.consumption)
    if study.asked.history is not None:
        cautions += disaster_history.cautions(model, study.asked.history)
    elif study.consumption is not None:
        cautions.append("The consumption series is not followed: rational agents have no prices.")
    return cautions


def _moments(study: DisasterStudy) -> Section:
    blocks: list[Content] = [
        "No disaster happens on these paths, so the dividend yield varies only through agents "
        "mistaking ordinary bad years for one. For the US from 1948 to 2008 the paper reports a "
        f"risk-free rate of {_DATA['riskfree_mean']}% with a volatility of "
        f"{_DATA['riskfree_sd']}%, and an equity return of {_DATA['equity_mean']}% with a "
        f"volatility of {_DATA['equity_sd']}%.",
        tables.moments_table(study),
    ]
    for name, results in tables.variants(study).items():
        blocks += [f"{VARIANT_LABELS[name]}. {why}" for why in tables.reasons(results.values())[:1]]
    if CAPPED in study.asked.statistics:
        blocks.append(
            "So that adaptive learning can be shown, it is also solved with a ceiling of "
            f"{study.asked.model.severity_mean:g}, the prior mean, on believed severity. "
            "That ceiling is not from the paper."
        )
    return Section("Returns in calm years", [*blocks, tables.errors_table(study)])


def _sweeps(study: DisasterStudy) -> list[Section]:
    blocks: list[Content] = []
    for name, results in study.sweeps.items():
        blocks.append(charts.disaster_sweep(sweep_table(name, results)))
        blocks.append(tables.values_table(name, results))
    return [Section("Sweeps", blocks)] if blocks else []


def _episode(solved: Mapping[str, CalibrationResults]) -> list[Section]:
    first = next(iter(solved.values()))
    disaster = single_disaster(first.model)["disaster"]
    learners = {
        VARIANT_LABELS[name]: first.episodes[name]
        for name in ("rational", "state_learning")
        if name in first.episodes
    }
    if not learners:
        return []
    shaded = "The disaster is shaded."
    title = "The believed probability of a disaster (Figure 1)"
    blocks: list[Content] = [
        "A disaster lowers growth by 4 points a year from year 5 to year 10, and nothing else "
        "happens. Agents who must also learn its severity take longer to recognise it.",
        charts.disaster_beliefs(learners, title=title, subtitle=shaded, shade=disaster),
    ]
    for label, each in solved.items():
        episodes = {VARIANT_LABELS[name]: path for name, path in each.episodes.items()}
        if CAPPED in each.episodes:
            episodes.pop(VARIANT_LABELS["adaptive"], None)
        title = f"Returns through the disaster (Figure 2): {label.lower()}"
        subtitle = f"{shaded} {_onset(each)}"
        blocks.append(
            charts.disaster_returns(episodes, title=title, subtitle=subtitle, shade=disaster)
        )
    return [Section("One disaster", blocks)]


def _onset(findings: CalibrationResults) -> str:
    if findings.statistics["rational"].note or "rational" not in findings.episodes:
        return ""
    before, onset = findings.episodes["rational"].loc[[4, 5], "equity_return"]
    return (
        f"Under rational learning equity returns {onset:.0f}% in its first year, "
        f"against {before:.0f}% the year before."
    )


def _predictability(study: DisasterStudy) -> Section:
    text = (
        "On each path, the log excess return over the next one to five years is regressed on the "
        "log dividend yield. The table gives means over paths. In US data the paper finds slopes "
        f"from {paper.SLOPES.loc['data', 1]:.2f} at one year to {paper.SLOPES.loc['data', 5]:.2f} "
        "at five. Its benchmark R² of 0.29 at four years is probably a misprint."
    )
    table = tables.regressions_table("Predictive regressions (Table 3)", tables.variants(study))
    return Section("Predictability", [text, table])


def _robustness(study: DisasterStudy) -> Section:
    rows = tables.checks(study)
    title = "Predictive regressions under other parameters (Table 5)"
    why = tables.reasons(each for results in rows.values() for each in results.values())
    moments, regressions = tables.robustness_table(study), tables.regressions_table(title, rows)
    return Section("Robustness", [moments, *why, regressions])


def _method(
    study: DisasterStudy, errors: Mapping[str, Mapping[str, pd.DataFrame]]
) -> list[Content]:
    values = study.asked.model.params.astype(object).fillna("none")
    published = Calibration().params.astype(object).fillna("none")
    blocks: list[Content] = [
        "Consumption grows at a constant mean rate, except in disasters, which start and end at "
        "random and each have their own severity. Agents see only consumption. Each year they test "
        "whether a disaster is under way, and while they cannot reject it they update both its "
        "probability and its severity by Bayes' rule. They have Epstein-Zin preferences, and "
        "equity is a levered claim to consumption.",
        "Rational agents price in what they will learn. Adaptive agents hold the same beliefs, but "
        "price as if their mean severity were certain for ever. Under state learning, severity is "
        "always its prior mean. With no learning, agents see the state, and severity is drawn "
        "afresh each year, within any bounds.",
        "Prices solve the Euler equations by Newton's method, on grids of beliefs that are refined "
        "where prices bend. Returns are simple and real. Every variant is simulated on the same "
        f"shocks, with seed {study.draws.seed}.",
        Table("Parameters", pd.DataFrame({"Used": values, "Table 1": published})),
    ]
    return [*blocks, tables.accuracy_table(errors)] if any(errors.values()) else blocks


def _changes(study: DisasterStudy) -> str:
    used, published = asdict(study.asked.model), asdict(Calibration())
    changed = [f"{name} = {value:g}" for name, value in used.items() if value != published[name]]
    return ", ".join(changed) or "Nothing"


def _episode_series(findings: CalibrationResults) -> pd.DataFrame:
    episode = single_disaster(findings.model).astype({"disaster": int})
    columns = ["probability", "severity", "price_dividend", "riskfree_return", "equity_return"]
    absent = pd.DataFrame(np.nan, episode.index, columns)
    parts = [
        findings.episodes.get(name, absent)[columns].add_prefix(f"{name}_")
        for name in findings.statistics
    ]
    return pd.concat([episode, *parts], axis=1)


def _summary(findings: CalibrationResults, errors: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    results = {name: findings.statistics[name] for name in VARIANTS}
    summary: dict[str, Any] = {
        "parameters": findings.model.params,
        "moments": {name: each.moments for name, each in results.items()},
        "monte_carlo_errors": {name: each.errors for name, each in results.items()},
        "regressions": {name: each.regressions for name, each in results.items()},
        "notes": {name: each.note for name, each in results.items() if each.note},
        "euler_errors": errors,
        "robustness": findings.robustness,
    }
    if CAPPED in findings.statistics:
        ceiling = {"severity_ceiling": findings.model.severity_mean}
        summary[CAPPED] = ceiling | vars(findings.statistics[CAPPED])
    return summary
