"""What moved rates between two dates: the section that `--episode` adds to a report."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from riskpremia.data.dates import When, span
from riskpremia.errors import OptionError
from riskpremia.report.document import Report
from riskpremia.report.drawing import bars
from riskpremia.report.moves import move_text
from riskpremia.report.page import Content, Section, long_date
from riskpremia.report.tables import Table

Episodes = Iterable[str | tuple[When, When]]

_NAMES = {"rstar": "r*", "expected": "Expected short rate", "expected_real": "Expected real rate"}


def episode_limits(episodes: Episodes) -> list[tuple[When, When]]:
    """Each episode's first and last date, from "FROM:TO" or a pair. No TO means the latest."""
    limits = []
    for episode in [episodes] if isinstance(episodes, str) else episodes:
        ends = [end.strip() for end in episode.split(":")] if isinstance(episode, str) else episode
        if len(ends) != 2 or not ends[0]:
            raise OptionError(f"{episode!r} is no episode. Write it as 2023-07-19:2023-10-19.")
        limits.append((ends[0], ends[1] or None))
        span(*limits[-1])
    return list(dict.fromkeys(limits))


def with_episodes(report: Report, episodes: Episodes) -> Report:
    """The report, led by the split of each episode; they go to episodes.csv and the summary too."""
    if not (limits := episode_limits(episodes)):
        return report
    if report.fit is None:
        raise OptionError("These results have no dated series. Leave out `episodes`.")
    tables = [report.fit.episode(*ends) for ends in limits]
    told = [_told(table, "10y" if "10y" in table.index else table.index[-1]) for table in tables]
    blocks = [b for text, table in zip(told, tables, strict=True) for b in (text, *_shown(table))]
    page = replace(
        report.page,
        answer=" ".join([report.page.answer, *told]),
        sections=[Section("Episodes", blocks), *report.page.sections],
    )
    summary = [
        {**table.iloc[0, :2], "answer": text, "changes_bp": table.iloc[:, 2:]}
        for text, table in zip(told, tables, strict=True)
    ]
    return replace(
        report,
        page=page,
        summary={**report.summary, "episodes": summary},
        attachments={**report.attachments, "episodes.csv": pd.concat(tables)},
    )


def part_name(column: str) -> str:
    """A column of a split, as a page heads it."""
    return _NAMES.get(column, column.replace("_", " ").capitalize())


def _parts(table: pd.DataFrame) -> dict[str, str]:
    """The columns that add up to the change, with their names on a page."""
    return {part: part_name(part) for part in table if f"{part}_lower" in table}


def _period(table: pd.DataFrame) -> str:
    return " to ".join(map(long_date, table.iloc[0, :2]))


def _told(table: pd.DataFrame, maturity: str) -> str:
    row = table.loc[maturity]
    parts = ", ".join(
        f"{name[0].lower()}{name[1:]} {row[part]:+z.0f} "
        f"({row[f'{part}_lower']:z.0f} to {row[f'{part}_upper']:z.0f})"
        for part, name in _parts(table).items()
    )
    rate = f"{maturity} forward" if maturity.count("y") > 1 else f"{maturity[:-1]}-year yield"
    whole = "the parts of the long-run short rate moved"
    if "fitted" in row:
        whole = f"the fitted {rate} {move_text(row['fitted'])}"
    elif "observed" in row:
        whole = f"the {rate} {move_text(row['observed'])}"
    return f"From {_period(table)} {whole}. In basis points, with 90% bands: {parts}."


def _shown(table: pd.DataFrame) -> list[Content]:
    parts, period = _parts(table), _period(table)
    drawn = {
        f"{name}{limit}": table[f"{part}{limit}"]
        for part, name in parts.items()
        for limit in ("", "_lower", "_upper")
    }
    chart = bars(
        pd.DataFrame(drawn).rename_axis("Maturity"),
        title=f"What moved rates, {period}",
        subtitle="The parts add up to the change. Whiskers are 90% bands.",
        value_title="Basis points",
        digits=0,
    )
    shown = table.filter(["observed", "fitted"]).rename(columns=str.capitalize)
    for part, name in parts.items():
        shown[name], shown[f"{name}, ±"] = table[part], table[f"{part}_upper"] - table[part]
    note = "Basis points. ± is the reach of a 90% band for the change itself."
    if "fitted" in table:
        note += " The parts add up to the fitted change. Observed is of the yields that were read."
    return [chart, Table(f"Changes, {period}", shown.T.rename_axis("Change"), 1, note)]
