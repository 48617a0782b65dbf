"""The sections that `--compare` and `--real-time` add to the term premium report."""

import pandas as pd

from riskpremia.bonds.comparison import ModelComparison
from riskpremia.bonds.fit import BondFit
from riskpremia.bonds.maturity import rate_name
from riskpremia.bonds.report import study_charts as charts
from riskpremia.bonds.report.study_charts import MODEL_NAMES
from riskpremia.data.maturities import maturity_label
from riskpremia.report.document import Report, extended
from riskpremia.report.page import Content, Section, long_date
from riskpremia.report.tables import Table
from riskpremia.studies.realtime import RealTime

_RULES = {
    "count": "Forecasts",
    "model": "Model",
    "random_walk": "Random walk",
    "forward": "Forward rate",
}


def with_comparison(report: Report, comparison: ModelComparison) -> Report:
    """Add the models side by side, with their series as comparison.csv."""
    premia, published_series = comparison.premia, comparison.published_series
    now = premia.iloc[-1]
    said = ", ".join(f"{now[name]:z.2f} ({MODEL_NAMES[name]})" for name in comparison.fits)
    blocks: list[Content] = [
        f"On {long_date(premia.index[-1])} the models put the {rate_name(comparison.maturity)} "
        f"premium at {said}. They are {now['spread']:.2f} points apart, against "
        f"{premia['spread'].mean():.2f} on average.",
        *(f"No {MODEL_NAMES[name]} estimate. {why}" for name, why in comparison.failures.items()),
        _latest_by_model(comparison),
        charts.model_comparison(comparison),
        charts.model_spread(comparison),
        Table(
            "The latest premium, by the first year of the sample",
            comparison.sensitivity.rename(columns=MODEL_NAMES).rename_axis("Sample from"),
            2,
            "Percent. Each cell is a new estimate; it is empty where the model has none.",
            printed=True,
        ),
    ]
    summary = {
        "latest": now,
        "by_first_year": comparison.sensitivity,
        "failures": comparison.failures,
    }
    if not published_series.empty:
        distances = comparison.distances()
        summary["published"] = {name: distances.loc[name] for name in published_series}
        shown = distances.rename(index=MODEL_NAMES).rename_axis(["Published", "Model"])
        note = (
            "No estimate has seen these series. One that is published on the other definition is "
            "moved by our own estimate of convexity."
        )
        shown = shown.set_axis(["RMSE, bp", "Correlation, %"], axis=1) * [1, 100]
        blocks.append(Table("Distance from the published series", shown, 1, note, printed=True))
    section = Section("Would other models agree?", blocks)
    return with_section(
        report, section, "comparison", summary, {"comparison.csv": premia.join(published_series)}
    )


def _latest_by_model(comparison: ModelComparison) -> Table:
    premia = comparison.premia.drop(columns="spread").join(comparison.published_series)
    shown = pd.DataFrame({"Latest": premia.iloc[-1], "Mean": premia.mean()})
    return Table(
        f"The {rate_name(comparison.maturity)} premium by model, to {long_date(premia.index[-1])}",
        shown.rename(index=MODEL_NAMES).rename_axis("Model"),
        2,
        f"Percent. Every series {comparison.convexity}s convexity.",
        printed=True,
    )


def with_real_time(report: Report, fit: BondFit, history: RealTime) -> Report:
    """Add what the model said at the time, and how its forecasts fared."""
    final = fit.decompose(history.maturity or fit.headline_maturity)["term_premium"]
    revisions = 100 * (final - history.estimates["term_premium"]).dropna()
    rmse, accuracy = (revisions**2).mean() ** 0.5, history.accuracy()
    blocks: list[Content] = [
        "The model was estimated anew at the end of each month, on only the yields and surveys "
        f"released by then. Later data have revised those estimates by {rmse:.0f} basis points "
        f"(RMSE), and by {revisions.abs().max():.0f} at most. {history.note}",
        charts.real_time_premium(fit, history),
    ]
    if not accuracy.empty:
        shown = accuracy.rename(index=maturity_label).rename_axis(["Yield", "Ahead"])
        shown = (
            shown[list(_RULES)]
            .round()
            .astype(int)
            .rename(columns=_RULES)
            .assign(**{"p-value": shown["p_value"]})
        )
        wins = accuracy["model"] < accuracy["random_walk"]
        note = (
            f"RMSE in basis points. The model beats the random walk in {wins.sum()} of {len(wins)} "
            "cases. The p-value is Diebold and Mariano's test of that difference. The shortest "
            "yield stands for the short rate."
        )
        blocks.append(Table("Out-of-sample forecast errors", shown, 2, note))
    summary = {
        "estimates": len(history.estimates),
        "failures": history.failures,
        "revision_rmse_bp": rmse,
        "forecast_rmse_bp": accuracy.reset_index().to_dict("records"),
    }
    files = {
        "real_time.csv": history.estimates.assign(full_sample_term_premium=final),
        "forecasts.csv": history.forecasts,
    }
    return with_section(
        report, Section("What did we think at the time?", blocks), "real_time", summary, files
    )


def with_section(
    report: Report, section: Section, key: str, summary: dict, files: dict | None = None
) -> Report:
    """The report with one more section before its last two, the outlook and the fit."""
    *first, outlook, fit = report.page.sections
    return extended(report, {key: summary}, files, sections=[*first, section, outlook, fit])
