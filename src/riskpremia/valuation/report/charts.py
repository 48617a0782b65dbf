"""Charts of the present-value model."""

import numpy as np
import pandas as pd

from riskpremia.data.frequency import PERIOD_NAMES
from riskpremia.report.drawing import Chart, bars, histogram, labelled, lines, multiples
from riskpremia.valuation.markets import AnyFit, Markets

PERCENT = "Percent a year"
OPTIMA = {"returns": "Returns persistent", "growth": "Growth persistent", "momentum": "Momentum"}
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
    "ratio_on_expected_growth": "Ratio's response to expected growth's shock",
    "ratio_on_growth_shock": "Ratio's response to realised growth's shock",
    "ratio_shock_sd": "Ratio's own shock",
    "momentum_persistence": "Persistence of momentum, φ",
    "momentum_on_expected_growth": "Momentum's response to expected growth's shock",
    "momentum_on_ratio_shock": "Momentum's response to the ratio's own shock",
}
MOST_LINES = 6


def expectation(
    fit: AnyFit,
    series: str = "expected_return",
    years: float | None = None,
    *,
    truth: pd.DataFrame | None = None,
) -> Chart:
    """An expectation over time: filtered, with its band, and smoothed.

    Parameters
    ----------
    fit
        Any valuation fit.
    series
        "expected_return" or "expected_growth".
    years
        The horizon to average over. By default, the next period.
    truth
        The true series of simulated data, to draw beside it.
    """
    frame = labelled(fit.bands(years), {series: "Filtered"})
    frame["Smoothed"] = fit.expected(years, smoothed=True)[series]
    if truth is not None:
        frame["True"] = truth[series]
    close = (frame["Smoothed"] - frame["Filtered"]).abs().median() < 0.01
    return lines(
        frame,
        title=f"{SERIES[series]} over {_horizon(fit, years)}",
        subtitle="Filtered from data up to each date, with a 90% band; smoothed from all data."
        + " The two coincide." * bool(close),
        y_title=PERCENT,
        dashed=["Smoothed", "True"],
    )


def ratio_decomposition(fit: AnyFit) -> Chart:
    """The price-payout ratio's distance from its long-run level, and its two parts.

    Parameters
    ----------
    fit
        Any valuation fit.
    """
    labels = {"deviation": "Ratio", "discount_rates": "Discount rates", "growth": "Expected growth"}
    return lines(
        100 * np.expm1(fit.decompose().rename(columns=labels) / 100),
        title="What moves the price-payout ratio",
        subtitle="The two parts, compounded, give the ratio's distance from its long-run level.",
        y_title="Percent",
        levels=[0],
        digits=1,
    )


def rival_optima(fit: AnyFit, years: float | None = None) -> Chart:
    """Both expectations under each optimum, or each specification of an average.

    Parameters
    ----------
    fit
        Any valuation fit.
    years
        The horizon to average over. By default, the next period.
    """
    paths = {OPTIMA[name]: one.expected(years) for name, one in fit.members.items()}
    panels = [
        lines(
            pd.DataFrame({n: path[series] for n, path in paths.items()}),
            title=title,
            y_title=PERCENT,
        )
        for series, title in SERIES.items()
    ]
    return multiples(
        panels, title="The same prices, read in each way", subtitle=f"Over {_horizon(fit, years)}."
    )


def scattered_optima(starts: pd.DataFrame, fit: AnyFit) -> Chart:
    """Histograms of where random starts ended.

    Parameters
    ----------
    starts
        From `fit.random_starts()`.
    fit
        Its estimates are marked.
    """
    marks = {"loglikelihood": fit.loglikelihood, **fit.params}
    panels = [
        histogram(starts[name], title=label, x_title="", mark=marks[name])
        for name, label in {"loglikelihood": "Log-likelihood", **PARAMETERS}.items()
        if name in starts
    ]
    return multiples(
        panels, title="Where random starts end", subtitle="The vertical line is the estimate."
    )


def market_overlay(markets: Markets, series: str = "expected_return") -> Chart:
    """One series in each market; of many, the top three and the bottom three of the ranking.

    Parameters
    ----------
    markets
        The fits.
    series
        "expected_return" or "expected_growth".
    """
    names, subtitle = list(markets.ranking().index), ""
    if len(names) > MOST_LINES:
        names = names[: MOST_LINES // 2] + names[-MOST_LINES // 2 :]
        subtitle = "The top three and the bottom three of the ranking."
    title = f"{SERIES[series]} over the next period, by market"
    return lines(markets.overlay(series)[names], title=title, subtitle=subtitle, y_title=PERCENT)


def market_ranking(markets: Markets) -> Chart:
    """Each market's expected ten-year return, with its band where there is one.

    Parameters
    ----------
    markets
        The fits.
    """
    frame = labelled(markets.ranking(), {"expected_return_10y": "Expected return"})
    return bars(
        frame,
        title="Expected return over the next ten years",
        subtitle="At each market's last date"
        + (", with 90% bands." if frame.shape[1] > 1 else "."),
        value_title=PERCENT,
    )


def market_levels(markets: Markets) -> Chart:
    """Each market's price-payout ratio against its own history.

    Parameters
    ----------
    markets
        The fits.
    """
    return bars(
        markets.ranking()["against_history"].sort_values(ascending=False).rename("Ratio"),
        title="Dear or cheap: the price-payout ratio against its own average",
        subtitle="At each market's last date, against the geometric mean of all its dates.",
        value_title="Percent",
        digits=0,
    )


def _horizon(fit: AnyFit, years: float | None) -> str:
    if years is None:
        return f"the next {PERIOD_NAMES[fit.data.frequency]}"
    return "the next year" if years == 1 else f"the next {years:g} years"
