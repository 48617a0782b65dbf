"""What moved since an earlier fit, and why the past was revised: for any estimated model."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from riskpremia.data.dates import When
from riskpremia.errors import DataError, OptionError
from riskpremia.families import family_of
from riskpremia.report.document import Report, extended
from riskpremia.report.drawing import lines
from riskpremia.report.moves import CHANGES, changes_table, move_text
from riskpremia.report.page import Content, Section, long_date
from riskpremia.report.tables import Table
from riskpremia.results import Fit
from riskpremia.studies.changes import episode_dates, period_changes

_UNMOVED = 1e-6  # points; rounding in a saved file is far smaller


def headline_series(fit: Fit) -> pd.DataFrame:
    """The few filtered series, in percent, whose changes an update reports; the main one first."""
    if (headline := family_of(fit).headline) is None:
        raise OptionError("This model has no dated series. Give one that was estimated on data.")
    return headline(fit)


def changes(fit: Fit, since: When = None, until: When = None) -> pd.DataFrame:
    """What moved in a fit's headline series, in basis points.

    A bond model's or r*'s `episode` gives the change by maturity, with bands.

    Parameters
    ----------
    fit
        A fit of any model.
    since
        A further date to measure from.
    until
        The date to measure to; by default the last.

    Returns
    -------
    pandas.DataFrame
        A row for the last day, week, month, quarter and year, as far as the data's frequency
        allows, and one for `since`. The column `from` holds the date that each starts at.
    """
    series = headline_series(fit).dropna()
    if until is not None:
        series = series.loc[: episode_dates(series.index, since or series.index[0], until)[1]]
    return period_changes(series, _since(since))


def revision(previous: Fit, current: Fit) -> pd.DataFrame:
    """Why `current` tells the past differently from `previous`, on each date that both cover.

    Parameters
    ----------
    previous, current
        Two fits of the same kind of model.

    Returns
    -------
    pandas.DataFrame
        For each headline series four columns, in percent: `previous`; `data`, the effect of the
        current data under the previous parameters; `parameters`, the further effect of the current
        parameters; and `current`, the sum of the three.
    """
    before, after = headline_series(previous), headline_series(current)
    if previous.kind != current.kind or before.columns[0] != after.columns[0]:
        raise OptionError(
            f"The previous model gives the {before.columns[0]} ({previous.kind}), and this one the "
            f"{after.columns[0]} ({current.kind}). Give two estimates of the same model."
        )
    return _by_cause(before, headline_series(previous.continued(current.datasets)), after)


def _by_cause(before: pd.DataFrame, between: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    parts = {
        "previous": before,
        "data": between - before,
        "parameters": after - between,
        "current": after,
    }
    names = before.columns.intersection(after.columns)
    table = pd.concat(
        {(name, part): frame[name] for name in names for part, frame in parts.items()},
        axis=1,
        sort=True,
    ).dropna()
    if table.empty:
        raise DataError("The two models have no date in common. Give models that overlap.")
    return table


def with_news(
    report: Report,
    previous: Fit,
    *,
    since: When = None,
    stale: Sequence[str] = (),
    frozen: bool = False,
) -> Report:
    """A fit's report, led by what has changed since `previous` and by any revision of the past.

    `frozen` says that the two have the same parameters, which saves filtering a third time.
    """
    assert report.fit is not None
    before, after = headline_series(previous), headline_series(report.fit)
    revised = _by_cause(before, after, after) if frozen else revision(previous, report.fit)
    causes = revised.loc[:, (slice(None), ["data", "parameters"])]
    was_revised = bool((causes.abs() > _UNMOVED).any(axis=None))
    series, last_seen = after.dropna(), before.dropna().index[-1]
    added = int((series.index > last_seen).sum())
    moves = period_changes(series, ({"new dates": last_seen} if added else {}) | _since(since))

    news = f"The data add no dates after {long_date(last_seen)}, where the last run ended."
    if added:
        steps = moves.loc["new dates"].drop("from")
        news = (
            f"Since the last run, which ended on {long_date(last_seen)}, the data add {added:,} "
            f"date{'s' * (added > 1)}. "
        ) + " ".join(f"{name} {move_text(step)}." for name, step in steps.items())
    elif series.index[-1] < last_seen:
        news = (
            f"The model was taken back from {long_date(last_seen)} to "
            f"{long_date(series.index[-1])}, with the same parameters."
            if frozen
            else f"These data end before the previous model's, on {long_date(series.index[-1])}."
        )
    news += " " + (_revision_sentence(revised, frozen) if was_revised else "History is unchanged.")
    blocks: list[Content] = [changes_table(moves)]
    blocks += _revision_blocks(revised) if was_revised else []

    summary = {
        "news": news,
        "previous_date": last_seen,
        "new_dates": added,
        "stale": list(stale),
        "changes_bp": moves,
        "revision_bp": _revision_table(revised) if was_revised else None,
    }
    return extended(
        report,
        summary,
        answer=f"{news} {report.page.answer}",
        cautions=list(dict.fromkeys([*stale, *report.page.cautions])),
        sections=[Section("This update", blocks), *map(_without_changes, report.page.sections)],
    )


def _since(when: When) -> dict[str, When]:
    return {} if when is None else {f"since {when}": when}


def _without_changes(section: Section) -> Section:
    kept = [b for b in section.blocks if not (isinstance(b, Table) and b.title == CHANGES)]
    return replace(section, blocks=kept)


def _revision_table(revised: pd.DataFrame) -> pd.DataFrame:
    """For each series, in basis points: its revision on the last common date, and the largest."""
    rows = {}
    for name in revised.columns.unique(0):
        causes = 100 * revised[name][["data", "parameters"]]
        total = causes.sum(axis=1)
        rows[name] = {
            "date": revised.index[-1],
            **causes.iloc[-1],
            "total": total.iloc[-1],
            "largest_date": total.abs().idxmax(),
            "largest": total[total.abs().idxmax()],
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def _revision_sentence(revised: pd.DataFrame, frozen: bool) -> str:
    row = _revision_table(revised).iloc[0]
    text = (
        f"Earlier estimates were revised{' by the new data' if frozen else ''}. {row.name} on "
        f"{long_date(row['date'])}: {row['total']:+z.1f} bp"
    )
    if not frozen:
        text += f", of which {row['data']:+z.1f} from data and {row['parameters']:+z.1f} from "
        text += "parameters"
    if row["largest_date"] == row["date"]:
        return f"{text}, the largest revision."
    return (
        f"{text}. The largest revision is {row['largest']:+z.1f} bp, on "
        f"{long_date(row['largest_date'])}."
    )


def _revision_blocks(revised: pd.DataFrame) -> list[Content]:
    name, headings = revised.columns[0][0], {"data": "From data", "parameters": "From parameters"}
    chart = lines(
        100 * revised[name][list(headings)].rename(columns=headings),
        title=f"Revisions: {name}",
        subtitle="The current estimate for each date, less the previous one.",
        y_title="Basis points",
        digits=1,
    )
    headings |= {"total": "Total", "largest": "Largest on any date", "largest_date": "On"}
    table = Table(
        "Revisions",
        _revision_table(revised)[list(headings)].rename(columns=headings),
        1,
        f"Basis points, for {long_date(revised.index[-1])}. The effect of data is measured at the "
        "previous parameters.",
    )
    return [table, chart]
