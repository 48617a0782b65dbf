"""Charts of the present-value model."""

import pandas as pd

from riskpremia.data.frequency import PERIOD_NAMES
from riskpremia.report.drawing import Chart, bars, histogram, lines, multiples
from riskpremia.valuation.fit import PresentValueFit
from riskpremia.valuation.markets import Markets

PERCENT = "Percent a year"
OPTIMA = {"returns": "Returns persistent", "growth": "Growth persistent"}
SERIES = {"expected_return": "Expected return", "expected_growth": "Expected growth"}
PARAMETERS = {
    "growth_mean": "Mean growth, γ0",
    "return_mean": "Mean return, δ0",
    "growth_persistence": "Persistence of expected growth, γ1",
    "return_persistence": "Persistence of expected returns, δ1",
    "expected_growth_sd": "Shock to expected growth, σg",
    "expected_return_sd": "Shock to expected returns, σμ",
    "growth_shock_sd": "Shock to realised growth, σx",
    "expected_growth_return_correlation": "Correlation ρgμ",
    "growth_shock_return_correlation": "Correlation ρμx",
}
MOST_LINES = 6


def expectation(
    fit: PresentValueFit,
    series: str = "expected_return",
    years: float | None = None,
    *,
    truth: pd.DataFrame | None = None,
) -> Chart:
    """expected_return or expected_growth, filtered with its band and smoothed, and any truth."""
    frame = (
        fit.bands(years).filter(like=series).rename(columns=lambda c: c.replace(series, "Filtered"))
    )
    frame["Smoothed"] = fit.expected(years, smoothed=True)[series]
    if truth is not None:
        frame["True"] = truth[series]
    close = (frame["Smoothed"] - frame["Filtered"]).abs().median() < 0.01
    horizon = (
        f"the next {PERIOD_NAMES[fit.data.frequency] if years is None else f'{years:g} years'}"
    )
    return lines(
        frame,
        title=f"{SERIES[series]} over {horizon}",
        subtitle="Filtered from data up to each date, with a 90% band; smoothed from all data."
        + " The two coincide." * bool(close),
        y_title=PERCENT,
        dashed=["Smoothed", "True"],
    )


def ratio_decomposition(fit: PresentValueFit) -> Chart:
    """The log price-payout ratio's distance from its long-run level, and its two parts."""
    labels = {"deviation": "Ratio", "discount_rates": "Discount rates", "growth": "Expected growth"}
    return lines(
        fit.decompose().rename(columns=labels),
        title="What moves the price-payout ratio",
        subtitle="The two parts sum to the ratio's distance from its long-run level.",
        y_title="Percent, in logs",
        levels=[0],
        digits=1,
    )


def rival_optima(fit: PresentValueFit) -> Chart:
    """Both expectations under each of the two optima."""
    paths = {OPTIMA[one.persistent]: one.expected() for one in (fit, fit.rival) if one}
    panels = [
        lines(
            pd.DataFrame({n: path[series] for n, path in paths.items()}),
            title=title,
            y_title=PERCENT,
        )
        for series, title in SERIES.items()
    ]
    return multiples(panels, title="The same prices, read under each optimum")


def scattered_optima(starts: pd.DataFrame, fit: PresentValueFit) -> Chart:
    """Histograms of where `fit.random_starts()` ended."""
    marks = {"loglikelihood": fit.loglikelihood, **fit.params}
    panels = [
        histogram(starts[name], title=label, x_title="", mark=marks[name])
        for name, label in {"loglikelihood": "Log-likelihood", **PARAMETERS}.items()
    ]
    return multiples(
        panels, title="Where random starts end", subtitle="The vertical line is the estimate."
    )


def market_overlay(markets: Markets, series: str = "expected_return") -> Chart:
    """One series in each market; of many, the top three and the bottom three of the ranking."""
    names, subtitle = list(markets.ranking().index), ""
    if len(names) > MOST_LINES:
        names = names[: MOST_LINES // 2] + names[-MOST_LINES // 2 :]
        subtitle = "The top three and the bottom three of the ranking."
    title = f"{SERIES[series]} over the next period, by market"
    return lines(markets.overlay(series)[names], title=title, subtitle=subtitle, y_title=PERCENT)


def market_ranking(markets: Markets) -> Chart:
    """Each market's expected ten-year return, with its band where there is one."""
    returns = markets.ranking().filter(like="expected_return_10y")
    frame = returns.rename(columns=lambda c: c.replace("expected_return_10y", "Expected return"))
    return bars(
        frame,
        title="Expected return over the next ten years",
        subtitle="At each market's last date"
        + (", with 90% bands." if frame.shape[1] > 1 else "."),
        value_title=PERCENT,
    )
