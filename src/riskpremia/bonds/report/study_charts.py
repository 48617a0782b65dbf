"""Charts of term premia across models and through real time."""

from riskpremia.bonds.comparison import ModelComparison
from riskpremia.bonds.fit import BondFit
from riskpremia.bonds.maturity import rate_name
from riskpremia.report.drawing import Chart, labelled, lines
from riskpremia.studies.realtime import RealTime

MODEL_NAMES = {
    "shadow": "Shadow rate",
    "survey": "Survey-anchored",
    "yields": "Yields only",
    "acm": "ACM",
}


def model_comparison(comparison: ModelComparison) -> Chart:
    """Each model's premium, with the published series dashed.

    Parameters
    ----------
    comparison
        The result of `compare`.
    """
    premia, published_series = comparison.premia.drop(columns="spread"), comparison.published_series
    return lines(
        premia.rename(columns=MODEL_NAMES).join(published_series),
        title=f"The {rate_name(comparison.maturity)} term premium, by model",
        subtitle=f"Every series {comparison.convexity}s convexity.",
        y_title="Percent a year",
        dashed=list(published_series),
        levels=[0],
    )


def model_spread(comparison: ModelComparison) -> Chart:
    """The highest model's premium less the lowest's.

    Parameters
    ----------
    comparison
        The result of `compare`.
    """
    return lines(
        comparison.premia["spread"].rename("Spread"),
        title="How far the models disagree",
        subtitle="The highest premium less the lowest.",
        y_title="Percentage points",
        levels=[0],
    )


def real_time_premium(fit: BondFit, history: RealTime) -> Chart:
    """The premium as estimated at the time, against the full-sample estimate and its band.

    Parameters
    ----------
    fit
        A fitted bond model.
    history
        The result of `real_time` for its model.
    """
    maturity = history.maturity or fit.headline_maturity
    final = labelled(fit.bands(maturity), {"term_premium": "Full sample"})
    final = final.reindex(history.estimates.index)
    return lines(
        final.assign(**{"Real time": history.estimates["term_premium"]}),
        title=f"The {rate_name(maturity)} term premium, then and now",
        subtitle="Month-ends. The full-sample estimate has a 90% band.",
        y_title="Percent a year",
        levels=[0],
    )
