"""Charts of any fitted bond model. Maturities are years, or forwards such as "5y5y"."""

from collections.abc import Sequence
from typing import Any, TypeGuard

import pandas as pd

from riskpremia.bonds.fit import BondFit
from riskpremia.bonds.maturity import BILL, SHORT_RATE, Maturity, rate_kind, rate_name
from riskpremia.bonds.resampling import BondBootstrap
from riskpremia.bonds.simulated import BondSample
from riskpremia.data.dates import When
from riskpremia.report.drawing import Chart, labelled, lines, multiples
from riskpremia.report.page import long_date

NEAR_FLOOR = (
    "the shortest yield is within 25 basis points of it, or the probability of a lower short rate "
    "passes 25% at some point in the next year"
)
_PERCENT = "Percent a year"


def near_floor(fit: BondFit, floor: float) -> pd.Series:
    """Whether each date is near the floor, as `NEAR_FLOOR` words it, or near the fit's own."""
    shortest = fit.curve.yields.bfill(axis=1).iloc[:, 0]
    if fit.floor is not None:
        return shortest < fit.floor.clip(0) + 0.25
    return (shortest < floor + 0.25) | (fit.floor_probability(floor) > 0.25)


def decomposition(fit: BondFit, maturity: Maturity = 10, *, start: When = None) -> Chart:
    """A fitted yield or forward, the expected short rate over its life, and its term premium.

    Parameters
    ----------
    fit
        A fitted bond model.
    maturity
        In years, or a forward such as "5y5y".
    start
        The first date to draw.
    """
    return parts_history(fit, _split_since(fit, maturity, start), maturity)


def parts_history(fit: BondFit, split: pd.DataFrame, maturity: Maturity) -> Chart:
    """The chart of `decomposition`, from a split that is at hand."""
    return lines(
        named_parts(fit, split, maturity),
        title=f"The {rate_name(maturity)} {rate_kind(maturity)} and its parts",
        subtitle=f"The premium {fit.convexity}s convexity.",
        y_title=_PERCENT,
        levels=[0],
    )


def change_since(fit: BondFit, start: When, maturity: Maturity = 10) -> Chart:
    """How far a yield or forward has moved since `start`, split into expectations and premium.

    Parameters
    ----------
    fit, maturity
        As for `decomposition`.
    start
        The date to measure from.
    """
    return parts_moved(named_parts(fit, _split_since(fit, maturity, start), maturity), maturity)


def parts_moved(parts: pd.DataFrame, maturity: Maturity) -> Chart:
    """The chart of `change_since`, from the first date of a rate's named parts."""
    return lines(
        100 * (parts - parts.to_numpy()[0]),
        title=f"What moved the {rate_name(maturity)} {rate_kind(maturity)}",
        subtitle=f"Change since {long_date(parts.index[0])}.",
        y_title="Basis points",
        levels=[0],
        digits=0,
    )


def term_premium(
    fit: BondFit,
    maturity: Maturity = 10,
    *,
    bootstrap: BondBootstrap | None = None,
    truth: BondSample | None = None,
    floor: float = 0.0,
) -> Chart:
    """The premium's history with its 90% band; dates when rates were near `floor` are shaded.

    Parameters
    ----------
    fit, maturity
        As for `decomposition`.
    bootstrap
        The fit's own, to take the band from.
    truth
        The sample that simulated data came from, to draw beside the estimate.
    floor
        A level of rates, in percent.
    """
    (split,) = banded_splits(fit, [maturity], bootstrap, truth)
    return premium_history(
        fit, split, maturity, near_floor(fit, floor), floor, bootstrap is not None
    )


def banded_splits(
    fit: BondFit,
    maturities: Sequence[Maturity],
    bootstrap: BondBootstrap | None,
    truth: BondSample | None,
) -> list[pd.DataFrame]:
    """`fit.decompose` at each maturity, with the premium's band and any true premium."""
    if bootstrap is None:
        splits = fit.banded_splits(maturities)
    else:
        splits = [fit.decompose(m).assign(**bootstrap.bands(m)) for m in maturities]
    if truth is not None:
        for maturity, split in zip(maturities, splits, strict=True):
            true = truth.decompose(maturity, convexity=fit.convexity)
            split["true_term_premium"] = true["term_premium"]
    return splits


def premium_history(
    fit: BondFit,
    split: pd.DataFrame,
    maturity: Maturity,
    near: pd.Series,
    floor: float,
    bootstrapped: bool,
) -> Chart:
    """The chart of `term_premium`, from a banded split and the dates that are `near_floor`."""
    grey = (
        f" Grey marks dates when the short rate was near {floor:g}%, or the model gave it a chance "
        "of over 25% of falling below that within a year."
    )
    if fit.floor is not None:
        grey = (
            " Grey marks dates when the shortest yield was near the floor, or near or under zero."
        )
    shading = grey if near.any() else ""
    return lines(
        labelled(split, {"term_premium": "Term premium", "true_term_premium": "True premium"}),
        title=f"The {rate_name(maturity)} term premium",
        subtitle=f"With its 90% {'bootstrap ' if bootstrapped else ''}band.{shading}",
        y_title=_PERCENT,
        shade=near,
        levels=[0],
    )


def reads_surveys(fit: BondFit) -> TypeGuard[Any]:
    """Whether the fit has `surveys`, and so a `survey_fit` and `survey_errors`."""
    return "surveys" in fit.datasets


def expected_path(fit: BondFit, years: float = 10) -> Chart:
    """The 3-month yield expected from the last date on, beside forward rates and surveys.

    Parameters
    ----------
    fit
        A fitted bond model.
    years
        How far ahead.
    """
    table = labelled(fit.expected_path(years, maturity=BILL), {"expected": "Expected"})
    forwards = fit.pricer.rates([(start, start + BILL) for start in table.index])
    table["Forward rate"] = forwards.at(fit.solution().factors[-1:])[0]
    answers = _current_forecasts(fit) if reads_surveys(fit) else None
    return lines(
        table,
        title="The expected path of the 3-month yield",
        subtitle=f"From {long_date(fit.curve.dates[-1])}, with a 90% band for the expectation. "
        "The gap to the forward rate is the premium at that horizon.",
        x_title="Years ahead",
        y_title=_PERCENT,
        dashed=["Forward rate"],
        dots=answers,
    )


def fan(
    fit: BondFit, maturity: Maturity = SHORT_RATE, *, years: float = 10, floor: float = 0.0
) -> Chart:
    """Where the short rate, or a yield, may be in future: central bands of 50, 70 and 90%.

    Parameters
    ----------
    fit, maturity
        As for `decomposition`.
    years
        How far ahead.
    floor
        The height of a line, in percent.
    """
    table = fit.forecast(years, maturity=maturity).drop(columns=["sd", "below_floor"])
    table.columns = ["Expected", *(f"Expected_{limit}" for limit in table.columns[1:])]
    return lines(
        table,
        title="Short rate"
        if maturity == SHORT_RATE
        else f"{rate_name(maturity)} {rate_kind(maturity)}",
        subtitle=f"Central bands of 50, 70 and 90%. The level line is at {round(floor, 2):g}%.",
        x_title="Years ahead",
        y_title=_PERCENT,
        levels=[floor],
    )


def survey_fit(fit: Any) -> Chart:
    """For each survey series, the forecasts beside the model's answer to the same question.

    Parameters
    ----------
    fit
        A bond model that was fitted with surveys.
    """
    panels = []
    for name, rows in fit.survey_fit.set_index("date").groupby("series"):
        model, survey = rows["fitted"].rename("Model"), rows["value"].rename("Survey")
        title = f"{name} ({horizon_name(rows['start'].median(), rows['end'].median())})"
        panels.append(lines(model, dots=survey, title=title, y_title=_PERCENT))
    return multiples(panels, title="Surveys and the model's expectations")


def _split_since(fit: BondFit, maturity: Maturity, start: When) -> pd.DataFrame:
    return fit.decompose(maturity).loc[fit.curve.between(start).dates]


def named_parts(fit: BondFit, split: pd.DataFrame, maturity: Maturity) -> pd.DataFrame:
    labels = {
        "term_premium": "Term premium",
        "expected": "Expected short rate",
        "fitted": f"Fitted {rate_kind(maturity)}",
        **({"convexity": "Convexity"} if fit.convexity == "exclude" else {}),
    }
    return split[list(labels)].rename(columns=labels)


def horizon_name(start: float, end: float) -> str:
    """A survey's window in words."""
    if end - start > 1.5:
        return f"{max(start, 0):.0f} to {end:.0f} years ahead"
    return f"{6 * (start + end):.0f} months ahead"


def _current_forecasts(fit: Any) -> pd.Series | None:
    """Each series' last forecast, at the middle of its window. Long averages are no points."""
    rows = fit.survey_fit.groupby("series").tail(1)
    age = (fit.curve.dates[-1] - rows["date"]).dt.days / 365.25
    ahead = (rows["start"] + rows["end"]) / 2 - age
    shown = (rows["end"] - rows["start"] < 1.5) & (ahead >= 0) & (age < 1)
    shown &= rows["maturity"] == BILL
    return (
        pd.Series(rows["value"][shown].to_numpy(), ahead[shown], name="Latest survey")
        if shown.any()
        else None
    )
