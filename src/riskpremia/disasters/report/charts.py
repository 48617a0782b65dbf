"""Charts of the disaster model: the paper's episode, a history, and a sweep."""

from collections.abc import Mapping

import pandas as pd

from riskpremia.report.drawing import Chart, lines, multiples

VARIANT_LABELS = {
    "no_learning": "No learning",
    "state_learning": "State learning",
    "rational": "Rational learning",
    "adaptive": "Adaptive learning",
    "adaptive_with_ceiling": "Adaptive, ceiling",
}


def disaster_beliefs(
    paths: Mapping[str, pd.DataFrame],
    *,
    title: str = "The believed probability of a disaster",
    subtitle: str = "",
    shade: pd.Series | None = None,
) -> Chart:
    """The probability of a disaster, as agents see it year by year.

    Parameters
    ----------
    paths
        Tables from `DisasterSolution.along` or `.episode`, by their labels in the legend.
    title, subtitle
        The text above the chart.
    shade
        True in the years to shade.
    """
    frame = 100 * pd.DataFrame({label: path["probability"] for label, path in paths.items()})
    return lines(
        frame, title=title, subtitle=subtitle, y_title="%", x_title="Year", shade=shade, digits=1
    )


def disaster_returns(
    paths: Mapping[str, pd.DataFrame],
    *,
    title: str = "Returns",
    subtitle: str = "",
    shade: pd.Series | None = None,
) -> Chart:
    """Equity and risk-free returns year by year, in a panel for each path.

    Parameters
    ----------
    paths, title, subtitle, shade
        As in `disaster_beliefs`.
    """
    names = {"equity_return": "Equity", "riskfree_return": "Risk-free"}
    panels = [
        lines(
            path[list(names)].rename(columns=names),
            title=label
            + (" (equity has no finite price)" if path["equity_return"].isna().all() else ""),
            y_title="% a year",
            x_title="Year",
            dashed=["Risk-free"],
            shade=shade,
            levels=[0],
            digits=1,
        )
        for label, path in paths.items()
    ]
    return multiples(panels, title=title, subtitle=subtitle)


def disaster_sweep(sweep: pd.DataFrame) -> Chart:
    """The premium and the risk-free rate against one parameter.

    Parameters
    ----------
    sweep
        A table from `DisasterModel.sweep`.
    """
    names = {"premium": "Equity premium", "riskfree_mean": "Risk-free rate"}
    frame, parameter = sweep[list(names)].rename(columns=names).sort_index(), str(sweep.index.name)
    return lines(
        frame,
        dots=frame,
        title=f"Mean returns against {parameter}",
        y_title="% a year",
        x_title=parameter,
        levels=[0],
    )
