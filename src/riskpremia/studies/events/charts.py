"""Charts of an event study."""

import numpy as np
import pandas as pd

from riskpremia.estimation.bands import LEVEL, normal_band, with_band
from riskpremia.report.drawing import Chart, lines, multiples, points
from riskpremia.studies.events.study import EventStudy


def event_responses(study: EventStudy) -> Chart:
    """The change in each series against each shock.

    Parameters
    ----------
    study
        An `EventStudy`.
    """
    return multiples(
        [_response(study, response, shock) for response in study.changes for shock in study.shocks],
        title=f"Responses to announcements, windows {study.window}",
        subtitle=f"A dot for each event, and the regression line with its {LEVEL:.0%} band. "
        + study.shock_note,
    )


def event_day(study: EventStudy) -> Chart:
    """The main series around the event that moved it most.

    Parameters
    ----------
    study
        An `EventStudy` of intraday quotes.
    """
    label = study.responses.labels[study.changes.columns[0]]
    return lines(
        pd.Series(study.largest_day, name=label),
        title=f"{label} around the announcement of {study.largest:%Y-%m-%d at %H:%M}",
        x_title="Hours after the announcement",
        y_title="Percent a year",
        digits=3,
    )


def _response(study: EventStudy, response: str, shock: str) -> Chart:
    regression = study.regression(response, shock)
    sizes = study.shocks.loc[regression.residuals.index, shock]
    changes = 100 * study.changes.loc[sizes.index, response].set_axis(sizes)
    odd = sizes.index == study.most_influential(response, shock)
    dots = pd.DataFrame({"Events": changes.mask(odd), "Most influential": changes.where(odd)})
    grid = np.linspace(sizes.min(), sizes.max(), 21)
    design = 100 * np.column_stack([np.ones_like(grid), grid])
    line = pd.Series(design @ regression.coefficients.to_numpy(), grid, name="Events")
    sd = np.sqrt((design @ regression.covariance.to_numpy() * design).sum(axis=1))
    return points(
        dots,
        fitted=with_band(line, normal_band(line, sd)),
        title=f"{study.responses.labels[response]} on {shock}",
        x_title=f"{shock}, {study.units[shock] or 'in the units of its file'}",
        y_title="Change, basis points",
    )
