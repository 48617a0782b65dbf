"""Charts of the natural rate: the figures of Aronovich and Meldrum (2021)."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from riskpremia.report.drawing import Chart, labelled, lines
from riskpremia.rstar.fit import NaturalRateFit

if TYPE_CHECKING:
    from riskpremia.rstar.comparison import AffineComparison
    from riskpremia.studies.realtime import RealTime

LABELS = {
    "rstar": "r*",
    "rstar_paper": "r*, paper's regression",
    "inflation": "Inflation",
    "nominal": "Short rate",
    "forward": "Forward rate",
    "term_premium": "Term premium",
}
_PERCENT = "Percent a year"
_PAIR = {name: LABELS[name] for name in ("rstar", "inflation")}


def natural_rate(
    fit: NaturalRateFit, bands: pd.DataFrame | None = None, truth: pd.DataFrame | None = None
) -> Chart:
    """r* and long-run inflation with the surveys (Figure 1).

    Parameters
    ----------
    fit
        A `NaturalRateFit`.
    bands
        The result of its `bands()`, or of a bootstrap's.
    truth
        The true series of a simulated sample.
    """
    paths = labelled(fit.estimates if bands is None else bands, _PAIR)
    paper = labelled(fit.estimates, {"rstar_paper": LABELS["rstar_paper"]})
    true = pd.DataFrame() if truth is None else labelled(truth, _PAIR).add_suffix(", true")
    far = fit.estimates["extrapolated"]
    if fit.tracks:  # before the first survey the bands are so wide that they would set the scale
        paths.loc[far.cummin(), paths.columns.str.contains("_lower|_upper")] = np.nan
    return lines(
        paths.join(paper).join(true),
        title="The natural rate and long-run inflation",
        subtitle="Expected 5 to 10 years ahead. Dots are the surveys."
        + (" Shaded dates are extrapolated." if far.any() else ""),
        y_title=_PERCENT,
        dashed=[*paper, *true],
        dots=labelled(fit.survey_points(), _PAIR),
        shade=far,
        levels=[0],
    )


def other_natural_rates(fit: NaturalRateFit, others: pd.DataFrame) -> Chart:
    """r* beside other dated estimates of it (Figure 2).

    Parameters
    ----------
    fit
        A `NaturalRateFit`.
    others
        A column for each estimate, by date, in percent.
    """
    ours = fit.estimates["rstar"].rename("From surveys and yields")
    return lines(
        pd.concat([ours, others.loc[ours.index[0] : ours.index[-1]]], axis=1, sort=True),
        title="Other estimates of the natural rate",
        y_title=_PERCENT,
        levels=[0],
    )


def natural_rate_in_real_time(fit: NaturalRateFit, history: "RealTime") -> Chart:
    """r* as it would have been estimated at each month's end, beside the estimate from all data.

    Parameters
    ----------
    fit
        A `NaturalRateFit`.
    history
        The result of `real_time` for its model.
    """
    then, name = history.estimates, "rstar_paper" if fit.tracks else "rstar"
    paths = {
        "Regression, with all data": fit.estimates[name][then.index],
        "Regression, at the time": then[name],
    }
    return lines(
        pd.DataFrame(paths | ({"Tracking": then["rstar"]} if fit.tracks else {})),
        title="The natural rate in real time",
        y_title=_PERCENT,
        levels=[0],
    )


def linear_natural_rate(fit: NaturalRateFit) -> Chart:
    """What linear regressions make of the same surveys (Figure 3).

    Parameters
    ----------
    fit
        A `NaturalRateFit`.
    """
    return lines(
        labelled(fit.linear().estimates, _PAIR),
        title="The same surveys, fitted by linear regressions",
        subtitle="Dots are the surveys.",
        y_title=_PERCENT,
        dots=labelled(fit.survey_points(), _PAIR),
        levels=[0],
    )


def forward_split(fit: NaturalRateFit) -> Chart:
    """The 5-to-10-year forward rate, and the three parts that add up to it.

    Parameters
    ----------
    fit
        A `NaturalRateFit`.
    """
    return lines(
        labelled(fit.decompose(), LABELS),
        title="The 5-to-10-year forward rate and its parts",
        y_title=_PERCENT,
        levels=[0],
    )


def natural_rate_changes(fit: NaturalRateFit) -> Chart:
    """The distribution of changes from one date to the next (Figure 4).

    Parameters
    ----------
    fit
        A `NaturalRateFit`.
    """
    shares = 100 * labelled(fit.change_distribution(), LABELS)
    return lines(
        shares.set_axis(shares.index + 0.5),
        title=f"Distribution of {fit.curve.frequency} changes",
        x_title="Change, basis points",
        y_title="Share in each basis point, %",
        digits=1,
    )


def affine_comparison(comparison: "AffineComparison", model: str = "with_surveys") -> Chart:
    """The regressions beside an affine model (Figures 8 and 9).

    Parameters
    ----------
    comparison
        The result of `compare_with_affine`.
    model
        "yields_only" or "with_surveys".
    """
    labels = {"nonlinear": "Nonlinear regression", model: "Affine model"}
    if model == "with_surveys":
        labels["linear"] = "Linear regression"
    sees = "the surveys too" if model == "with_surveys" else "only yields"
    return lines(
        labelled(comparison.expectations, labels),
        title=f"Against an affine model that sees {sees}",
        subtitle="The short rate expected 5 to 10 years ahead, with the affine model's band.",
        y_title=_PERCENT,
        dashed=["Linear regression"],
    )
