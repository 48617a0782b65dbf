"""The natural rate's report."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from riskpremia.data.maturities import maturity_label
from riskpremia.estimation.bands import LEVEL
from riskpremia.report.document import Report
from riskpremia.report.moves import changes_table
from riskpremia.report.page import (
    Content,
    KeyFigure,
    Page,
    Section,
    band_text,
    long_date,
    page_title,
)
from riskpremia.report.tables import Table
from riskpremia.rstar.fit import DRAWS, SERIES, NaturalRateFit
from riskpremia.rstar.published import latest_published
from riskpremia.rstar.report import charts
from riskpremia.rstar.report.charts import LABELS
from riskpremia.rstar.tracking import TREND_YEARS
from riskpremia.studies.changes import period_changes
from riskpremia.studies.events.proxy import ZeroProxy
from riskpremia.studies.events.section import by_time, proxy_table, with_events
from riskpremia.studies.events.study import EventStudy

if TYPE_CHECKING:
    from riskpremia.rstar.comparison import AffineComparison
    from riskpremia.studies.realtime import RealTime

_RULES = {
    "averaged": "Bandwidths are an average over a grid, weighted by corrected AIC.",
    "leave-one-out": "Bandwidths minimise the leave-one-out error, as in the paper.",
    "linear": "Bandwidths are infinite, so the regressions are linear.",
    "fixed": "Bandwidths were given.",
}
_DIAGNOSTICS = {
    "surveys": "Surveys",
    "effective_parameters": "Effective parameters",
    "rmse": "RMSE, points",
    "leave_one_out_rmse": "RMSE leaving each survey out",
    "linear_rmse": "Linear: RMSE",
    "linear_leave_one_out_rmse": "Linear: RMSE leaving each out",
    "residual_autocorrelation": "Autocorrelation of residuals",
}
_TRACKING = {
    "forecasts": "Surveys foreseen",
    "rmse": "RMSE, points",
    "previous_survey_rmse": "RMSE of the previous survey, unchanged",
    "coverage": f"Share of surveys within their {LEVEL:.0%} interval",
    "slope_on_yields": "Response to a point on today's yields",
    "slope_on_trend": "Further response if that move lasts",
    "walk_sd": "Drift in a year, standard deviation",
    "noise_sd": "Noise in one survey, standard deviation",
}
_AFFINE_COLUMNS = {
    "rmse_from_linear_bp": "RMSE from linear",
    "rmse_from_nonlinear_bp": "RMSE from nonlinear",
    "mean_above_nonlinear_bp": "Mean above nonlinear",
    "band_width_bp": "Mean width of band",
}


def headline_series(fit: NaturalRateFit) -> pd.DataFrame:
    """The series whose changes an update reports."""
    parts = fit.decompose() if fit.has_forward else fit.estimates
    return parts.filter(["rstar", "inflation", "term_premium", "forward"]).rename(columns=LABELS)


def report(
    fit: NaturalRateFit,
    *,
    draws: int = DRAWS,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    truth: pd.DataFrame | None = None,
    published: pd.DataFrame | None = None,
    studies: Sequence[EventStudy] = (),
    quotes: pd.DataFrame | None = None,
    proxy: ZeroProxy | None = None,
    comparison: "AffineComparison | None" = None,
    history: "RealTime | None" = None,
    omissions: Sequence[str] = (),
) -> Report:
    """The page and the files of `riskpremia rstar`.

    The paper's regression gets bands from `draws` bootstrap draws.
    A sample's `truth`, `published` estimates, event `studies`, the affine `comparison` and a
    real-time `history` each add to the page. Intraday `quotes` and their `proxy` add intraday.csv.
    `omissions` are sentences on what could not be included.
    """
    work: dict[str, Any] = {"seed": seed, "jobs": jobs, "scheduler": scheduler}
    bootstrap = fit.paper.bootstrap(draws, **work) if draws else None
    bands = fit.bands() if fit.tracks else bootstrap.bands(jobs=jobs) if bootstrap else None
    series = (fit.estimates if bands is None else bands).astype({"extrapolated": int})
    series["rstar_paper"] = fit.estimates["rstar_paper" if fit.tracks else "rstar"]
    paper = (bootstrap.bands if bootstrap else fit.paper.estimate)(fit.regressors.tail(1)).iloc[0]
    if fit.has_forward:
        series = series.join(fit.decompose()[["forward", "term_premium"]].add_suffix("_5y5y"))
    if truth is not None:
        series = series.join(truth[SERIES].add_suffix("_true"))

    moves = changes_table(period_changes(headline_series(fit)))
    sections = [Section("History", [charts.natural_rate(fit, bands, truth), moves])]
    if fit.has_forward:
        sections.append(_forward(fit))
    if history is not None:
        sections.append(_real_time(fit, history))
    if published is not None:
        sections.append(_published(fit, published))
    if fit.tracks:
        sections.append(_tracking(fit))
    sections += [_nonlinearity(fit.paper), _changes(fit)]
    if comparison is not None:
        sections.append(_affine(comparison))
    method = _method(fit, draws)
    if proxy is not None:
        method.append(proxy_table(proxy))
    page = Page(
        title=page_title("The natural rate of interest", fit.curve.source, series.index[-1]),
        subtitle=("Tracking the surveys" if fit.tracks else "The paper's regression on yields")
        + f", {series.index[0].year} to {series.index[-1].year}",
        answer=_answer(fit, series),
        figures=_figures(fit, series.iloc[-1], paper),
        cautions=fit.caveats,
        sections=sections,
        method=[*method, *omissions],
        provenance={"Yields": fit.curve.describe(), "Surveys": fit.surveys.describe()},
        simulated=fit.curve.source.simulated,
    )
    summary: dict[str, Any] = {
        "date": series.index[-1],
        "latest": series.iloc[-1],
        "method": fit.model.method,
        "tracking": fit.tracking.diagnostics() if fit.tracks else None,
        "rule": fit.model.rule,
        "bandwidths": fit.bandwidths,
        "regressions": fit.convergence,
        "estimate_end": fit.estimate_end,
        "bootstrap": {"draws": draws, "seed": seed, "level": LEVEL},
        "extrapolated_dates": series["extrapolated"].sum(),
        "event_studies": {},
    }
    attachments = {"survey_horizons.csv": fit.horizons.set_index("released")}
    if published is not None:
        summary["published"] = latest_published(published, series.index[-1])
    if quotes is not None and proxy is not None:
        intraday = fit.estimate(proxy.zeros(quotes)).dropna()
        attachments["intraday.csv"] = by_time(intraday.astype({"extrapolated": int}))
    if comparison is not None:
        summary["affine_comparison"] = comparison.table()
        attachments["affine_comparison.csv"] = comparison.expectations
    if history is not None:
        attachments["real_time.csv"] = history.estimates.astype({"extrapolated": int})
    result = Report(page, series, summary, fit, attachments)
    return with_events(result, studies, bootstrap, place=len(sections))


def _answer(fit: NaturalRateFit, series: pd.DataFrame) -> str:
    last = series.iloc[-1]
    band = f" ({band_text(last, 'rstar')})" if "rstar_lower" in last else ""
    evidence = "Surveys and yields" if fit.tracks else "Yields"
    paper = f" The paper's regression, on yields alone, gives {last['rstar_paper']:z.2f}%."
    return (
        f"On {long_date(series.index[-1])} the natural rate r* is {last['rstar']:z.2f}%{band}. "
        f"{evidence} imply that forecasters expect a short rate of {last['nominal']:z.2f}% and "
        f"inflation of {last['inflation']:z.2f}%, five to ten years ahead.{paper * fit.tracks}"
    )


def _figures(fit: NaturalRateFit, last: pd.Series, paper: pd.Series) -> list[KeyFigure]:
    figures = []
    for name, label in (("rstar", "Natural rate r*"), ("inflation", "Long-run inflation")):
        notes = [band_text(last, name)] if f"{name}_lower" in last else []
        notes += [f"true value {last[f'{name}_true']:z.2f}"] if f"{name}_true" in last else []
        figures.append(KeyFigure(label, f"{last[name]:z.2f}%", "; ".join(notes)))
    if fit.tracks:
        note = band_text(paper, "rstar") if "rstar_lower" in paper else ""
        figures.insert(
            1, KeyFigure("r* by the paper's regression", f"{paper['rstar']:z.2f}%", note)
        )
    if np.isfinite(last.get("forward_5y5y", np.nan)):
        note = f"in a forward rate of {last['forward_5y5y']:z.2f}%"
        figures.append(KeyFigure("5y5y term premium", f"{last['term_premium_5y5y']:z.2f}%", note))
    surveys = fit.survey_points()["rstar"].dropna()
    if len(surveys):
        note = long_date(surveys.index[-1])
        figures.append(KeyFigure("r* in the last survey", f"{surveys.iloc[-1]:z.2f}%", note))
    return figures


def _forward(fit: NaturalRateFit) -> Section:
    text = (
        "The forward rate from year 5 to year 10 is the expected real rate, plus expected "
        "inflation, plus a premium for risk. The premium is what is left, so it includes convexity."
    )
    return Section("What is in the forward rate", [text, charts.forward_split(fit)])


def _real_time(fit: NaturalRateFit, history: "RealTime") -> Section:
    name = "rstar_paper" if fit.tracks else "rstar"
    revisions = 100 * (fit.estimates[name] - history.estimates[name]).dropna()
    first = history.estimates.index[0]
    failures = {date: cause for date, cause in history.failures.items() if date > first}
    early = (
        " Before then the surveys were too few." if len(failures) < len(history.failures) else ""
    )
    text = (
        f"The model is estimated again at each month's end from {first:%B %Y}, on only what had "
        f"been released.{early} "
        f"Later data have moved the regression's r* by {revisions.abs().mean():.0f} basis points "
        f"on average, and by {revisions.abs().max():.0f} at most."
    )
    if fit.tracks:
        text += " Tracking uses only what was known on each date, so it has no hindsight to lose."
    if failures:
        text += f" {replace(history, failures=failures).note}"
    return Section(
        "What we would have said at the time",
        [text, charts.natural_rate_in_real_time(fit, history)],
    )


def _published(fit: NaturalRateFit, published: pd.DataFrame) -> Section:
    text = (
        "Macroeconomic models infer r* from output and inflation, where this one reads what "
        "forecasters expect. The concepts differ, and so may the measure of inflation. None of "
        "these series enters the estimate."
    )
    table = latest_published(published, fit.curve.dates[-1]).rename(columns=str.capitalize)
    note = "A two-sided estimate also uses data from after its date; a one-sided one does not."
    latest = Table("Their latest values, percent", table.rename(columns={"Rstar": "r*"}), 2, note)
    return Section("Other estimates", [text, charts.other_natural_rates(fit, published), latest])


def _tracking(fit: NaturalRateFit) -> Section:
    table = fit.tracking.diagnostics().astype(object).rename(index=LABELS, columns=_TRACKING).T
    note = "Each survey is foreseen from earlier surveys and the yields of its day."
    return Section(
        "How well it foresees the next survey", [Table("Tracking the surveys", table, 2, note)]
    )


def _nonlinearity(fit: NaturalRateFit) -> Section:
    table = fit.convergence[list(_DIAGNOSTICS)].astype(object)
    table = table.rename(index=LABELS, columns=_DIAGNOSTICS).T
    note = "A flexible fit always looks closer; the errors on surveys left out are the fair test."
    blocks: list[Content] = [Table("Fit to the surveys", table, 2, note)]
    if fit.model.rule != "linear":
        blocks.append(charts.linear_natural_rate(fit))
    return Section("The paper's regression: how well yields alone explain the surveys", blocks)


def _changes(fit: NaturalRateFit) -> Section:
    sizes = fit.changes().abs()
    small = (sizes <= 2).sum() / sizes.count()
    forward = f", against {small['forward']:.0%} for the forward rate" if fit.has_forward else ""
    text = (
        f"{small['rstar']:.0%} of {fit.curve.frequency} changes in r* and {small['inflation']:.0%} "
        f"of those in inflation are within 2 basis points{forward}. The largest change in r* is "
        f"{sizes['rstar'].max():.0f} basis points, on {long_date(sizes['rstar'].idxmax())}."
    )
    text += " The large steps come on the days of surveys." * fit.tracks
    return Section("How fast it moves", [text, charts.natural_rate_changes(fit)])


def _affine(comparison: "AffineComparison") -> Section:
    from riskpremia.rstar.comparison import MODELS

    blocks: list[Content] = [
        "An affine term structure model makes expectations a linear function of yields. Alone, it "
        "must learn the long run from the history of rates. Given the survey, it should be close "
        "to a linear regression of the survey on yields.",
        *(charts.affine_comparison(comparison, name) for name in comparison.fits),
    ]
    note = " ".join(comparison.summary().notes)
    table = comparison.table().rename(index=MODELS, columns=_AFFINE_COLUMNS)
    blocks.append(Table("Distances, basis points", table, 0, note) if len(table) else note)
    return Section("Against term structure models", blocks)


def _method(fit: NaturalRateFit, draws: int) -> list[Content]:
    maturities = ", ".join(map(maturity_label, fit.model.maturities))
    blocks: list[Content] = [
        "Each long-range survey is turned into an expected average over years 5 to 10, for the "
        "3-month yield and for inflation. r* is the difference of the two expectations.",
        f"The paper's regression is that of Aronovich and Meldrum (2021). Each survey is regressed "
        f"on that day's zero-coupon yields ({maturities}) by local linear regression, on data to "
        f"{long_date(fit.estimate_end)}. Far from every survey the bandwidths widen, up to a "
        "linear regression.",
        Table(
            "Bandwidths, percentage points of yield",
            fit.bandwidths.rename(index=LABELS).replace(np.inf, "linear"),
            2,
            _RULES[fit.model.rule],
        ),
    ]
    if draws:
        blocks.append(
            f"Its {LEVEL:.0%} bands come from {draws:,} draws of a residual bootstrap that keeps "
            "the persistence of survey errors and applies the bandwidth rule again in each draw. "
            "They assume that yields hold all that forecasters know, and that surveys are unbiased."
        )
    if fit.tracks:
        blocks.insert(
            1,
            "Each expectation is tracked by a Kalman filter: a level that drifts, plus slopes on "
            f"the day's yields ({maturities}) and on the longest yield's moving average (half-life "
            f"{TREND_YEARS:g} years). A survey measures it with noise. The filter is run for many "
            "sizes of drift, noise and slopes, and the runs are weighted by how well each has "
            f"foreseen the surveys so far. The {LEVEL:.0%} bands count all that uncertainty, and "
            "widen as the last survey ages. They are for what forecasters expect, right or wrong.",
        )
    return blocks
