"""Charts of a fitted hidden factor model."""

import numpy as np

from riskpremia.bonds.hidden.bootstrap import HiddenFactorBootstrap
from riskpremia.bonds.hidden.fit import HiddenFactorFit
from riskpremia.bonds.hidden.premium import HiddenFactorSample
from riskpremia.bonds.maturity import rate_name
from riskpremia.data.maturities import maturity_label
from riskpremia.report.drawing import Chart, labelled, lines, multiples

_POINTS = "Points a month"


def risk_premium_factor(fit: HiddenFactorFit, *, truth: HiddenFactorSample | None = None) -> Chart:
    """The filtered risk premium factor, beside what each date's yields alone say of it.

    Parameters
    ----------
    fit
        A fitted `HiddenFactorModel`.
    truth
        The sample that simulated data came from, to draw beside the estimate.
    """
    labels = {"risk_premium_factor": "Filtered", "spanned_component": "From yields alone"}
    table = labelled(fit.risk_premium(), labels)
    if truth is not None:
        table["True"] = truth.risk_premium()["risk_premium_factor"]
    return lines(
        table,
        title="The risk premium factor",
        subtitle="The fall in the level of yields that is expected beyond what the curve implies. "
        "It is high when bonds are expected to do well.",
        y_title=_POINTS,
        dashed=["True"],
        levels=[0],
    )


def hidden_component(
    fit: HiddenFactorFit, *, smoothed: bool = False, truth: HiddenFactorSample | None = None
) -> Chart:
    """The part of the risk premium factor that a date's yields do not show, with its 90% band.

    Parameters
    ----------
    fit
        A fitted `HiddenFactorModel`.
    smoothed
        Use all the data on each date, not only those up to it.
    truth
        The sample that simulated data came from, to draw beside the estimate.
    """
    label, data = ("Smoothed", "all the data") if smoothed else ("Filtered", "the data up to it")
    table = labelled(fit.risk_premium_bands(smoothed=smoothed), {"hidden_component": label})
    if truth is not None:
        table["True"] = truth.risk_premium()["hidden_component"]
    return lines(
        table,
        title=f"The hidden component, {label.lower()}",
        subtitle=f"Each date is inferred from {data}. With a 90% band.",
        y_title=_POINTS,
        dashed=["True"],
        levels=[0],
        digits=3,
    )


def hidden_responses(
    fit: HiddenFactorFit,
    maturity: float | None = None,
    *,
    bootstrap: HiddenFactorBootstrap | None = None,
    truth: HiddenFactorSample | None = None,
) -> Chart:
    """What a hidden component of one standard deviation adds to expected rates and returns.

    Parameters
    ----------
    fit
        A fitted `HiddenFactorModel`.
    maturity
        Of the bond, in years.
    bootstrap
        The fit's own, for Monte Carlo bounds.
    truth
        The sample that simulated data came from, to draw beside the estimate.
    """
    bond, longest = fit.bond(maturity), fit.curve.maturities[-1]
    titles = {
        "short_rate": "Short rate",
        f"yield_{maturity_label(longest)}": f"{rate_name(longest)} yield",
        "excess_return_1m": f"{rate_name(bond)} bond: excess return over a month",
        "excess_return_1y": f"{rate_name(bond)} bond: excess return over a year",
    }
    responses, panels = 100 * (bootstrap or fit).responses(bond), []
    for name in responses.columns.intersection(list(titles)):
        table = labelled(responses, {name: "Estimate"})
        if truth is not None and name in (true := truth.population.responses(bond, 5)):
            table["True"] = 100 * true[name]
        axes = {"x_title": "Months ahead", "y_title": "Basis points"}
        panels.append(
            lines(table, title=titles[name], dashed=["True"], levels=[0], digits=1, **axes)
        )
    bounds = " With 95% Monte Carlo bounds." if bootstrap else ""
    return multiples(
        panels,
        title="What the hidden component foretells",
        subtitle=f"The change in expectations when it is one standard deviation high.{bounds}",
    )


def factor_loadings(
    fit: HiddenFactorFit, *, bootstrap: HiddenFactorBootstrap | None = None
) -> Chart:
    """The paper's Figure 1: each shock's effect on yields, in the model and in regressions.

    Parameters
    ----------
    fit
        A fitted `HiddenFactorModel`.
    bootstrap
        The fit's own, for Monte Carlo bounds.
    """
    years = np.linspace(fit.curve.maturities[0], fit.curve.maturities[-1], 60)
    loadings, sample = (bootstrap or fit).loadings(years), fit.sample_loadings()
    panels = [
        lines(
            labelled(loadings, {name: "Model"}),
            dots=sample[name].rename("Sample"),
            title=name.capitalize(),
            x_title="Maturity, years",
            y_title="Basis points",
            levels=[0],
        )
        for name in fit.factor_names[: fit.model.factors - fit.model.exactly_hidden]
    ]
    bounds = " Lines have 95% Monte Carlo bounds." if bootstrap else ""
    return multiples(
        panels,
        title="How each factor moves yields",
        subtitle="On a shock of one standard deviation. Dots are regressions of the observed "
        f"yields on the smoothed factors.{bounds}",
    )


def sharpe_ratios(fit: HiddenFactorFit, maturity: float | None = None) -> Chart:
    """Monthly conditional Sharpe ratios: a bond's, and the highest of any bond portfolio.

    Parameters
    ----------
    fit
        A fitted `HiddenFactorModel`.
    maturity
        Of the bond, in years.
    """
    labels = {"bond": f"{rate_name(fit.bond(maturity))} bond", "maximum": "Best portfolio"}
    return lines(
        fit.sharpe_ratios(maturity).rename(columns=labels),
        title="Conditional Sharpe ratios",
        subtitle="Expected excess return over its standard deviation, for the next month.",
        y_title="Ratio, monthly",
        levels=[0],
    )
