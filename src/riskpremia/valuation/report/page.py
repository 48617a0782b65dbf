"""The report of the present-value model."""

import pandas as pd

from riskpremia.data.frequency import PERIOD_NAMES
from riskpremia.report.document import Report
from riskpremia.report.page import KeyFigure, Page, Section, headline, long_date
from riskpremia.report.tables import Table
from riskpremia.valuation.fit import PresentValueFit
from riskpremia.valuation.forecasting import OutOfSample
from riskpremia.valuation.intervals import NEAREST
from riskpremia.valuation.report import charts
from riskpremia.valuation.report.charts import OPTIMA, PARAMETERS, SERIES
from riskpremia.valuation.report.checks import Checks
from riskpremia.valuation.sample import ValuationSample

HORIZONS = (1, 5, 10)
CLOSE = 3.0  # log-likelihood points within which the data hardly choose between the optima
ZIGZAG = -0.8  # a persistence
METHOD = (
    "The model is Rambaccussing's (2015), after van Binsbergen and Koijen (2010). Expected returns "
    "and expected payout growth each follow an AR(1), and the Campbell-Shiller identity ties them "
    "to the log ratio of price to payout. Returns and growth are in logs.",
    "Parameters maximise the exact likelihood of the ratio and of growth. The search covers both "
    "the region where returns are the more persistent and the one where growth is. Bands add the "
    "filter's error to that of the parameters, from a parametric bootstrap at the optimum in use; "
    "they leave out doubt about which optimum is right.",
)


def report(
    fit: PresentValueFit,
    *,
    tests: pd.DataFrame | None = None,
    starts: pd.DataFrame | None = None,
    sample: ValuationSample | None = None,
    checks: bool = True,
) -> Report:
    """`tests` is from `fit.likelihood_ratio_tests()`, and `starts` from `fit.random_starts()`.

    Without `checks`, as in an update, the forecasts and diagnostics are left out.
    """
    found = Checks.of(fit, tests, starts) if checks else Checks(tests=tests, starts=starts)
    forecasts = found.forecasts
    parameters = fit.intervals() if fit.optima else fit.params.to_frame()
    if sample:
        parameters.insert(1, "true", sample.params)
    data = fit.data
    page = Page(
        title=headline("Expected returns", data.source, data.dates[-1]),
        subtitle=f"Present-value model on {data.frequency} data, {long_date(data.dates[0])} to "
        f"{long_date(data.dates[-1])}",
        answer=_answer(fit),
        figures=_figures(fit, sample),
        cautions=_cautions(fit, forecasts),
        sections=[
            _expectations(fit, sample),
            _decomposition(fit),
            *([_optima(fit, forecasts)] if fit.rival else []),
            _parameters(fit, parameters),
            *found.sections(fit),
        ],
        method=METHOD,
        provenance={"Prices and payouts": data.describe()},
        simulated=data.source.simulated,
    )
    summary = {
        "loglikelihood": fit.loglikelihood,
        "parameters": fit.params,
        "parameter_table": parameters,
        "persistent": fit.persistent,
        "rho": fit.linearization.rho,
        "frequency": data.frequency,
        "date": data.dates[-1],
        "estimate_end": fit.estimate_end,
        "expected": {f"{years}y": fit.bands(years).iloc[-1] for years in HORIZONS},
        "variance_shares": fit.variance_shares(),
        "variance_shares_in_sample": fit.variance_shares(in_sample=True),
        "optima": fit.compare_optima().T,
        "convergence": str(fit.convergence),
        **found.summary(),
    }
    return Report(
        page, _series(fit, sample.truth if sample else None), summary, fit, found.attachments()
    )


def tracked(fit: PresentValueFit) -> pd.DataFrame:
    """The series whose changes an update reports."""
    frame = fit.expected().rename(columns=SERIES)
    return frame.assign(**{"Expected 10-year return": fit.expected(10)["expected_return"]})


def _series(fit: PresentValueFit, truth: pd.DataFrame | None) -> pd.DataFrame:
    def suffixed(frame: pd.DataFrame, suffix: str) -> pd.DataFrame:
        return frame.set_axis(
            frame.columns.str.replace(r"^(expected_[a-z]+)", rf"\1_{suffix}", regex=True), axis=1
        )

    parts = [fit.bands(), suffixed(fit.bands(smoothed=True), "smoothed")]
    parts += [suffixed(fit.bands(years), f"{years}y") for years in HORIZONS]
    parts += [fit.decompose().add_prefix("ratio_"), fit.data.ratio[1:]]
    parts += [
        fit.data.returns[1:].rename("realized_return"),
        fit.data.growth[1:].rename("realized_growth"),
    ]
    if truth is not None:
        parts.append(suffixed(truth, "true").reindex(fit.data.dates[1:]))
    return pd.concat(parts, axis=1)


def _driver(fit: PresentValueFit) -> str:
    shares = fit.variance_shares()
    return "discount rates" if shares["discount_rates"] > shares["growth"] else "expected growth"


def _answer(fit: PresentValueFit) -> str:
    near, far = (fit.expected(years)["expected_return"].iloc[-1] for years in (1, 10))
    return (
        f"On {long_date(fit.data.dates[-1])} the expected {'real ' * fit.data.real}return was "
        f"{near:z.1f}% over the next year, and {far:z.1f}% a year over the next ten. Swings in the "
        f"price against its payout come mostly from {_driver(fit)}."
    )


def _figures(fit: PresentValueFit, sample: ValuationSample | None) -> list[KeyFigure]:
    def figure(label: str, series: str, years: int) -> KeyFigure:
        value, lower, upper = fit.bands(years).filter(like=series).iloc[-1]
        note = f"90% band {lower:z.1f} to {upper:z.1f}"
        if sample:
            note += f"; true {sample.expected(years).loc[fit.data.dates[-1], series]:z.1f}"
        return KeyFigure(label, f"{value:z.1f}%", note)

    deviation, rates, growth = fit.decompose().iloc[-1]
    parts = f"{rates:+z.0f} from discount rates, {growth:+z.0f} from growth, in logs"
    return [
        figure("Return, next year", "expected_return", 1),
        figure("Return a year, ten years", "expected_return", 10),
        figure("Payout growth, next year", "expected_growth", 1),
        KeyFigure("Ratio against its long run", f"{deviation:+z.0f}%", parts),
    ]


def _cautions(fit: PresentValueFit, forecasts: OutOfSample | None) -> list[str]:
    cautions = []
    if rival := fit.rival:
        gap = rival.loglikelihood - fit.loglikelihood
        if not rival.parameters.tied and (gap > -CLOSE or _driver(rival) != _driver(fit)):
            cautions.append(
                f"The likelihood has another optimum, {abs(gap):.1f} points "
                f"{'higher' if gap > 0 else 'lower'}. There the swings come mostly from "
                f"{_driver(rival)}, and the ten-year return is "
                f"{rival.expected(10).iloc[-1, 0]:z.1f}% (--persistent {rival.persistent})."
            )
        if fit.parameters.tied:
            cautions.append(
                f"No peak was found with {fit.persistent} strictly the more persistent: this is "
                "the best fit with the two equally persistent."
            )
    if forecasts and _driver(fit) == "expected growth":
        skill = forecasts.scores.loc[fit.persistent, "growth_r_squared"]
        if skill < 0:
            cautions.append(
                "Out of sample, expected growth forecasts the payout worse than its historical "
                f"mean does (R² {skill:.2f}). It may be standing in for momentum in prices."
            )
    if fit.params.filter(like="persistence").min() < ZIGZAG and fit.data.frequency != "annual":
        cautions.append(
            "An expectation reverses each period, as it does when the data are seasonal. Give "
            "seasonally adjusted data, or use --frequency annual."
        )
    if (stated := fit.data.reading.mean_yield) is not None:
        cautions.append(
            f"The level of returns rests on the stated mean yield of {stated:g}%: a point more "
            "adds about a point."
        )
    if not fit.data.real:
        cautions.append(
            "No price index was given, so returns and growth include any inflation in the data. "
            "Name one with --deflator, or add --real if the data are real already."
        )
    return cautions


def _expectations(fit: PresentValueFit, sample: ValuationSample | None) -> Section:
    truth, far = (sample.expected(years) if sample else None for years in (None, 10))
    rows = {f"{years} year{'s' * (years > 1)}": fit.bands(years).iloc[-1] for years in HORIZONS}
    headings = [
        f"{name}{part}" for name in ("Return", "Growth") for part in ("", ", lower", ", upper")
    ]
    table = pd.DataFrame(rows).T.set_axis(headings, axis=1).rename_axis("Horizon")
    note = "Average over the horizon, in percent a year, with 90% bands."
    return Section(
        "Expected returns and growth",
        [
            charts.expectation(fit, truth=truth),
            charts.expectation(fit, "expected_growth", truth=truth),
            charts.expectation(fit, years=10, truth=far),
            Table("Expected at the last date", table, 1, note),
        ],
    )


def _decomposition(fit: PresentValueFit) -> Section:
    shares = {"Long run": fit.variance_shares(), "These dates": fit.variance_shares(in_sample=True)}
    table = pd.DataFrame(shares).set_axis(["Discount rates", "Expected growth", "Their covariance"])
    note = "In percent. The long run is the model's; these dates use the filtered parts above."
    text = "A price is high when expected returns are low, or when expected growth is high."
    blocks = [
        charts.ratio_decomposition(fit),
        Table("Shares of the ratio's variance", table, 0, note),
    ]
    return Section("Discount rates or growth?", [text, *blocks])


def _optima(fit: PresentValueFit, forecasts: OutOfSample | None) -> Section:
    table = fit.compare_optima()
    labels = {
        "loglikelihood": "Log-likelihood",
        **PARAMETERS,
        "discount_rates_share": "Ratio's variance from discount rates, %",
        "growth_share": "Ratio's variance from growth, %",
        "covariance_share": "Ratio's variance from their covariance, %",
        "expected_return_1y": "Expected return, 1 year, %",
        "expected_return_10y": "Expected return, 10 years, % a year",
        "expected_growth_10y": "Expected growth, 10 years, % a year",
    }
    if forecasts:
        table = pd.concat([table, forecasts.scores.T[table.columns]])
        labels["return_r_squared"] = "Out-of-sample R², returns"
        labels["growth_r_squared"] = "Out-of-sample R², growth"
    table = table.loc[list(labels)].rename(index=labels, columns=OPTIMA)
    note = "The first is the one in use. Parameters are per period, as decimals."
    if fit.rival and fit.rival.parameters.tied:
        note += " The second region has no peak: its best fit has the two persistences equal."
    return Section(
        "Two optima",
        [Table("The two optima side by side", table, note=note), charts.rival_optima(fit)],
    )


def _parameters(fit: PresentValueFit, table: pd.DataFrame) -> Section:
    note = f"Per {PERIOD_NAMES[fit.data.frequency]}, as decimals; ρ = {fit.linearization.rho:.4f}."
    if fit.optima:
        note += (
            f" Estimated to {long_date(fit.estimate_end)}; {fit.convergence} of this region. "
            "Standard errors are from the bootstrap, and 90% intervals from likelihood ratios. "
            + fit.uncertainty.note
        )
    if fit.parameters.on_edge:
        note += " The two correlations lie on the edge of their unit disc."
    if (1 - fit.params.filter(like="persistence").max()) * len(fit.data) < NEAREST:
        note += " A persistence is so near one that the data hardly bound its mean."
    table = table.rename(index=PARAMETERS, columns=lambda name: name.replace("_", " ").capitalize())
    return Section(
        "Parameters", [Table("Estimates" if fit.optima else "As given", table, note=note)]
    )
