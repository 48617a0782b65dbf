"""Charts of the inflation model. Maturities are years, or forwards such as "5y5y"."""

from collections.abc import Mapping

import pandas as pd

from riskpremia.bonds.maturity import Maturity, rate_kind, rate_name, segment
from riskpremia.data.dates import When
from riskpremia.inflation.fit import InflationFit
from riskpremia.inflation.pricer import LIQUIDITY, NOMINAL_PARTS
from riskpremia.report.drawing import Chart, labelled, lines, multiples

LABELS = {
    "expected_real": "Expected real rate",
    "expected_inflation": "Expected inflation",
    "real_premium": "Real premium",
    "inflation_premium": "Inflation premium",
    LIQUIDITY: "Liquidity premium",
}
_PERCENT = "Percent a year"


def real_and_inflation(fit: InflationFit, maturity: Maturity = 10, *, start: When = None) -> Chart:
    """A fitted nominal yield or forward, and its four parts.

    Parameters
    ----------
    fit
        The fitted model.
    maturity
        Years, or a forward such as "5y5y".
    start
        The first date to draw.
    """
    return parts_history(fit.decompose(maturity).loc[fit.curve.between(start).dates], maturity)


def breakevens(fit: InflationFit, maturity: Maturity = 10) -> Chart:
    """The fitted breakeven beside expected inflation, with its band, and surveys of that horizon.

    Parameters
    ----------
    fit
        The fitted model.
    maturity
        Years, or a forward such as "5y5y".
    """
    split = fit.decompose(maturity).assign(**fit.bands(maturity, part="expected_inflation"))
    return against_breakevens(fit, while_traded(fit, split), maturity)


def while_traded(fit: InflationFit, split: pd.DataFrame) -> pd.DataFrame:
    """A split less what is said of indexed bonds before the first of their yields."""
    if LIQUIDITY not in fit.parts:
        return split
    early = split.index < fit.indexed_yields.first_valid_index()
    traded = split.filter(regex=f"{LIQUIDITY}|real_yield|breakeven")
    return split.assign(**traded[~early])


def parts_history(split: pd.DataFrame, maturity: Maturity) -> Chart:
    return lines(
        nominal_parts(split),
        title=f"The {rate_name(maturity)} {rate_kind(maturity)} and its parts",
        subtitle="The four parts add up to the fitted nominal rate.",
        y_title=_PERCENT,
        levels=[0],
    )


def each_part(
    split: pd.DataFrame, others: Mapping[str, pd.DataFrame], title: str, subtitle: str
) -> Chart:
    """A panel for each part with its band, and the same part of any `others`, dashed."""
    panels = []
    for part in split.columns.intersection(list(LABELS)):
        table = labelled(split, {part: "Estimate"})
        table = table.assign(**{name: each[part] for name, each in others.items() if part in each})
        panels.append(lines(table, title=LABELS[part], y_title=_PERCENT, dashed=list(others)))
    return multiples(panels, title=title, subtitle=subtitle)


def against_breakevens(fit: InflationFit, split: pd.DataFrame, maturity: Maturity) -> Chart:
    traded = LIQUIDITY in fit.parts
    table = _banded(split, "expected_inflation")
    table["Breakeven" if traded else "Plus its premium"] = split["breakeven"]
    answers = _surveys_of(fit, maturity)
    return lines(
        table,
        title=f"{rate_name(maturity)} {'breakevens and ' * traded}expected inflation",
        subtitle="Expected inflation has a 90% band. "
        + "The fitted breakeven adds the inflation premium, and takes off the liquidity premium. "
        * traded
        + "Dots are surveys of about this horizon." * (answers is not None),
        y_title=_PERCENT,
        dots=answers,
    )


def liquidity(split: pd.DataFrame, maturity: Maturity) -> Chart:
    return lines(
        _banded(split, LIQUIDITY).dropna(),
        title=f"The {rate_name(maturity)} liquidity premium",
        subtitle="What indexed bonds yield beyond the real rate that the nominal curve and "
        "inflation imply, with its 90% band.",
        y_title=_PERCENT,
        levels=[0],
    )


def long_run_real_rate(split: pd.DataFrame, natural_rate: pd.Series | None) -> Chart:
    """From the split of the 5y5y forward."""
    table = _banded(split, "expected_real")
    if natural_rate is not None:
        table["r*, from riskpremia rstar"] = natural_rate
    table["Real forward rate"] = split["real_yield"]
    return lines(
        table,
        title="The real rate 5 to 10 years ahead",
        subtitle="The expected rate has a 90% band. The forward rate also holds premia.",
        y_title=_PERCENT,
        dashed=["r*, from riskpremia rstar"],
        levels=[0],
    )


def _banded(split: pd.DataFrame, part: str) -> pd.DataFrame:
    return labelled(split, {part: LABELS[part]})


def nominal_parts(split: pd.DataFrame) -> pd.DataFrame:
    """The parts of a nominal rate, and their sum, under their names for readers."""
    return split[[*NOMINAL_PARTS, "fitted"]].rename(columns=LABELS | {"fitted": "Fitted"})


def _surveys_of(fit: InflationFit, maturity: Maturity) -> pd.Series | None:
    """The forecasts of inflation whose windows centre nearest to that of a rate, if any is near."""
    if fit.surveys is None:
        return None
    rows = fit.surveys.between(*fit.curve.dates[[0, -1]]).select(variable="inflation").rows
    middles = ((rows["start"] + rows["end"]) / 2).groupby(rows["series"]).median()
    gaps = (middles / (sum(segment(maturity)) / 2) - 1).abs()
    if not (gaps < 0.45).any():
        return None
    rows = rows[rows["series"] == gaps.idxmin()]
    return rows.groupby("date")["value"].mean().rename(f"Survey ({gaps.idxmin()})")
