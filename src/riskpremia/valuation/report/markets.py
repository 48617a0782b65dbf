"""One report for many markets, ranked by expected return."""

import numpy as np
import pandas as pd

from riskpremia.report.document import Report
from riskpremia.report.page import Block, KeyFigure, Page, Section
from riskpremia.report.tables import Table
from riskpremia.valuation.markets import Markets
from riskpremia.valuation.report.charts import SERIES, market_overlay, market_ranking
from riskpremia.valuation.report.page import CLOSE, METHOD

WIDEST_MATRIX = 8  # markets; larger tables of correlations are only written as files
_RANKING = {
    "rank": "Rank",
    "date": "Date",
    "yield": "Yield",
    "expected_return_1y": "Return, 1y",
    "expected_return_10y": "Return, 10y",
    "expected_growth_10y": "Growth, 10y",
    "out_of_sample_r_squared": "Forecast R²",
}
_OPTIMA = {
    "persistent": "Persistent",
    "loglikelihood": "Log-likelihood",
    "expected_return_10y": "Return, 10y",
    "rival_loglikelihood": "Other: log-likelihood",
    "rival_return_10y": "Other: return, 10y",
}


def report(markets: Markets) -> Report:
    """The ranking, the overlays and correlations, and the markets that could not be fitted."""
    ranking, fits = markets.ranking(), markets.fits
    returns, data = ranking["expected_return_10y"], next(iter(fits.values())).data
    highest, lowest = returns.index[[0, -1]]
    spread = f"{returns.iloc[0]:z.1f}% a year in {highest}, the only market fitted"
    if len(fits) > 1:
        spread = (
            f"highest in {highest}, at {returns.iloc[0]:z.1f}% a year, and lowest in {lowest}, at "
            f"{returns.iloc[-1]:z.1f}%"
        )
    shared = {
        k: v for k, v in data.describe().items() if k in ("Source", "Files", "Columns", "Terms")
    }
    page = Page(
        title="Expected returns by market",
        subtitle="Present-value model, estimated for each market",
        answer=f"The expected {'real ' * data.real}return over the next ten years is {spread}.",
        figures=[
            KeyFigure("Highest ten-year return", f"{returns.iloc[0]:z.1f}%", highest),
            KeyFigure("Median", f"{returns.median():z.1f}%", "a year"),
            KeyFigure("Lowest", f"{returns.iloc[-1]:z.1f}%", lowest),
            KeyFigure("Markets fitted", f"{len(fits):,}", f"{len(markets.failures):,} not fitted"),
        ],
        cautions=_cautions(markets, ranking),
        sections=[*_ranking(markets, ranking), _together(markets), *_failures(markets)],
        method=METHOD,
        provenance={"Prices and payouts": shared},
        simulated=any(fit.data.source.simulated for fit in fits.values()),
    )
    series = pd.concat({name: fit.expected() for name, fit in fits.items()}, names=["market"])
    summary = {
        "markets": {n: {**row, "parameters": fits[n].params} for n, row in ranking.iterrows()},
        "failures": markets.failures,
    }
    files = {f"correlations_{s}.csv": markets.correlations(s).rename_axis("market") for s in SERIES}
    return Report(page, series.swaplevel(), summary, attachments={"ranking.csv": ranking, **files})


def _cautions(markets: Markets, ranking: pd.DataFrame) -> list[str]:
    cautions = []
    stated = {fit.data.reading.mean_yield for fit in markets.fits.values()}
    if len(stated) == 1 and None not in stated:
        cautions.append(
            f"Every market is given the same mean yield, {stated.pop():g}%, so the ranking leaves "
            "out lasting differences in yields."
        )
    if close := ((ranking["loglikelihood"] - ranking["rival_loglikelihood"]) < CLOSE).sum():
        cautions.append(
            f"In {close:,} of {len(ranking):,} markets the other optimum fits about as well, or "
            "better. The table of optima gives the return under each."
        )
    if ranking["date"].max() - ranking["date"].min() > pd.Timedelta(days=366):
        cautions.append("The markets' last dates are more than a year apart.")
    return cautions


def _ranking(markets: Markets, ranking: pd.DataFrame) -> list[Section]:
    def table(title: str, labels: dict[str, str], note: str) -> Table:
        return Table(
            title,
            ranking.filter(list(labels)).rename(columns=labels).rename_axis("Market"),
            2,
            note,
        )

    units = (
        "Percent a year. R² is of one-period returns out of sample against the historical mean, "
        "with parameters estimated again each year."
    )
    return [
        Section(
            "Ranking",
            [market_ranking(markets), table("Each market at its last date", _RANKING, units)],
        ),
        Section("Two optima", [table("The optimum in use, and the other", _OPTIMA, "")]),
    ]


def _together(markets: Markets) -> Section:
    blocks: list[Block] = []
    for series, label in SERIES.items():
        matrix = markets.correlations(series)
        pairs = pd.Series(matrix.to_numpy()[np.triu_indices(len(matrix), 1)]).dropna()
        blocks.append(market_overlay(markets, series))
        if 1 < len(matrix) <= WIDEST_MATRIX:
            blocks.append(Table(f"{label}: correlations", matrix, 2))
        elif len(pairs):
            blocks.append(
                f"Correlations between markets run from {pairs.min():.2f} to {pairs.max():.2f}, "
                f"with a median of {pairs.median():.2f}. All are in correlations_{series}.csv."
            )
    return Section("Do markets move together?", blocks)


def _failures(markets: Markets) -> list[Section]:
    names: dict[str, list[str]] = {}
    for name, reason in markets.failures.items():
        names.setdefault(reason, []).append(name)
    blocks = [f"{', '.join(group)}: {reason}" for reason, group in names.items()]
    return [Section("Not fitted", blocks)] if blocks else []
