"""Charts of a fitted shadow-rate model."""

import pandas as pd

from riskpremia.bonds.maturity import SHORT_RATE, rate_name
from riskpremia.bonds.shadow.fit import ShadowRateFit
from riskpremia.bonds.simulated import BondSample
from riskpremia.report.drawing import Chart, labelled, lines
from riskpremia.report.page import long_date

_PERCENT = "Percent a year"


def shadow_rate(
    fit: ShadowRateFit, *, published: pd.Series | None = None, truth: BondSample | None = None
) -> Chart:
    """The shadow rate with its 90% band, beside the floor and any `published` or true one.

    Parameters
    ----------
    fit
        A `ShadowRateFit`.
    published
        Another shadow rate by date, in percent.
    truth
        The sample that simulated data came from, to draw beside the estimate.
    """
    table = labelled(fit.shadow_rate(), {"shadow_rate": "Shadow rate"})
    table[f"{rate_name(fit.curve.maturities[0])} yield"] = fit.curve.yields.iloc[:, 0]
    table["Floor"] = fit.floor
    if published is not None:
        within = published.loc[table.index[0] : table.index[-1]].rename("Wu and Xia")
        table = table.join(within, how="outer")
    if truth is not None:
        true = truth.pricer.shadow.rates([SHORT_RATE]).at(truth.factors.to_numpy())[:, 0]
        table["True shadow rate"] = pd.Series(true, truth.factors.index)
    return lines(
        table,
        title="The shadow rate",
        subtitle="The short rate that would hold without a floor, with its 90% band. It is no "
        "measure of easing: it also falls when markets expect a steep rise after the floor.",
        y_title=_PERCENT,
        dashed=["Floor", "Wu and Xia", "True shadow rate"],
    )


def short_rate_paths(fit: ShadowRateFit, years: float = 10) -> Chart:
    """The expected and the most likely path of the short rate, from the last date on.

    Parameters
    ----------
    fit
        A `ShadowRateFit`.
    years
        How far ahead.
    """
    names = {"expected": "Expected", "most_likely": "Most likely"}
    return lines(
        fit.floor_outlook(years)[list(names)].rename(columns=names),
        title="The expected and the most likely short rate",
        subtitle=f"From {long_date(fit.curve.dates[-1])}. Near the floor, rates can only surprise "
        "upwards, so their mean lies above the most likely path.",
        x_title="Years ahead",
        y_title=_PERCENT,
        levels=[fit.floor.iloc[-1]],
    )


def liftoff(fit: ShadowRateFit) -> Chart:
    """The median wait for liftoff, as it stood on each date.

    Parameters
    ----------
    fit
        A `ShadowRateFit`.
    """
    return lines(
        fit.liftoff_months().rename("Median wait"),
        title="Time to liftoff",
        subtitle="Until the short rate lastingly clears the floor, and zero, by 25 basis points.",
        y_title="Months",
        digits=0,
    )
