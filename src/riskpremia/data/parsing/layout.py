"""Where the table lies in a grid: its column of dates, its names, and its first and last rows."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from riskpremia.data.dates import ANY_DATE, WRITTEN_DATE, YEAR
from riskpremia.data.parsing.numbers import NUMBER

_HEAD = 300  # rows searched for the start of the table
_PARTS = ("period", "year", "quarter", "month", "day")
_DATE_NAME = re.compile(
    r"(?i)((observation|obs|release|survey|trade|as ?of)[ _]?)?"
    r"(dates?|datum|fecha|time|period|year|yyyy(q|mm|mmdd)?|quarter|month|day"
    r"|date[ _]?time|time[ _]?(period|stamp))"
)


class DatedRows(NamedTuple):
    """A grid's rows of data, the rows above them, and where their dates are."""

    cells: pd.DataFrame
    headings: pd.DataFrame
    date_column: str
    across: bool = False  # the dates ran across the grid, and were stacked


def find_dated_rows(grid: pd.DataFrame, date_column: str | None) -> DatedRows | None:
    """Split a grid into headings and dated rows; None if it has no dates."""
    head = grid.iloc[:_HEAD].to_numpy(dtype=object, copy=True)
    written = matches(head.ravel(), WRITTEN_DATE).reshape(head.shape)
    dated = _date_position(head, written, date_column)
    if date_column is None and (stacked := _dates_across(grid, head, written, dated is None)):
        return stacked
    if dated is None:
        return None
    is_date = matches(grid[dated], ANY_DATE)
    start = _first_row(head, is_date, dated)
    others = _other_date_positions(head[start:], head[:start], dated)
    for first in [dated, *others] if others else ():
        if not head[:start, first + 1].any():  # the series' name stands above its dates
            head[:start, first + 1] = head[:start, first]
            head[:start, first] = ""
    names = _names(head[:start], dated)
    grid = grid.set_axis(names, axis=1)
    headings, cells = grid.iloc[:start], grid.iloc[start:]
    if not others:
        return DatedRows(
            _dated_rows(cells, is_date[start:], headings, names[dated]), headings, names[dated]
        )
    # Each block of columns has its own dates, so the blocks go one below the other.
    blocks = []
    for first, last in pairwise([dated, *others, len(names)]):
        block = cells.iloc[:, first:last].rename(columns={names[first]: names[dated]})
        is_date = matches(block[names[dated]], ANY_DATE)
        blocks.append(_dated_rows(block, is_date, headings.iloc[:, first:last], names[dated]))
    cells = pd.concat(blocks).fillna("")
    return DatedRows(cells, headings[cells.columns], names[dated])


def name_key(name: str) -> str:
    """A name without case, spaces or underscores, for comparing."""
    return re.sub(r"[\s_]+", "", name).casefold()


def matches(cells: ArrayLike, pattern: str) -> np.ndarray:
    return np.array(pc.match_substring_regex(pa.array(cells, pa.string()), f"(?i)^(?:{pattern})$"))


def with_date(grid: pd.DataFrame, day: str) -> pd.DataFrame:
    """A grid that holds one day's data, with that day in a new first column."""
    filled = (grid != "").sum(axis=1) > 1
    dates = pd.Series(day, grid.index, dtype="str").where(filled, "")
    dates[filled.idxmax()] = "date"
    return pd.concat([dates, grid], axis=1, ignore_index=True)


def stacked(rows: pd.DataFrame, labels: list[str], dates: pd.Series) -> pd.DataFrame:
    """The `labels` columns, "date" and "value", from columns that are the index of `dates`."""
    kept = rows[labels].astype("category").take(np.tile(np.arange(len(rows)), len(dates)))
    values = pd.concat([rows[name] for name in dates.index])
    long = kept.assign(date=dates.array.repeat(len(rows)), value=values.array)
    return long[long["value"] != ""]


def _dates_across(
    grid: pd.DataFrame, head: np.ndarray, written: np.ndarray, undated: bool
) -> DatedRows | None:
    """A row per series and a column per date, as Zillow publishes, made a long table."""
    if undated and not written.any():  # years, as the World Bank's
        written = matches(head.ravel(), YEAR).reshape(head.shape)
        written[written.any(axis=1).argmax() + 1 :] = False
    row = int((written.sum(axis=1) > 2).argmax()) if written.size else 0
    dates = np.flatnonzero(written[row : row + 1])
    if len(dates) < 3 or not dates[0] or written[row + 1 :].any() or row + 1 == len(grid):
        return None
    if len(dates) < np.count_nonzero(head[row, dates[0] :]) or len(set(head[row, dates])) < 3:
        return None
    labels = _names(head[row : row + 1, : dates[0]], 0)
    rows = grid.iloc[row + 1 :].rename(columns=dict(enumerate(labels)))
    cells = stacked(rows, labels, grid.iloc[row, dates])
    headings = pd.DataFrame("", grid.index[: row + 1], cells.columns)
    headings.iloc[:row, 0] = head[:row, 0]  # titles
    return DatedRows(cells, headings, "date", across=True)


def _date_position(head: np.ndarray, written: np.ndarray, wanted: str | None) -> int | None:
    """The column of dates: a telling name first, then written dates, then numbers on the left."""
    dates = matches(head.ravel(), ANY_DATE).reshape(head.shape)
    filled, ranks = head != "", []
    for position in np.flatnonzero(dates.any(axis=0)).tolist():
        if wanted is not None:
            if name_key(wanted) in map(name_key, head[:, position]):
                return position
            continue
        first, count = dates[:, position].argmax(), dates[:, position].sum()
        names = [name for name in head[:first, position] if _DATE_NAME.fullmatch(name)]
        if 2 * count < filled[first:, position].sum() and not (names and count > 1):
            continue
        leftmost = not filled[:, :position].any() and 0 < first < 20
        if names or written[:, position].any() or leftmost:
            only_part = all(name_key(name) in _PARTS for name in names)
            ranks.append(
                (not names, only_part, not (names or written[:, position].any()), position)
            )
    return min(ranks)[-1] if ranks else None


def _other_date_positions(rows: np.ndarray, headings: np.ndarray, dated: int) -> list[int]:
    """Further columns of dates, where each series comes with its own, as Bloomberg's do."""
    rows = rows[:20]
    written = matches(rows.ravel(), WRITTEN_DATE).reshape(rows.shape)
    numeric = matches(rows.ravel(), NUMBER).reshape(rows.shape)
    dates = np.flatnonzero(2 * written.sum(axis=0) > (rows != "").sum(axis=0)).tolist()
    firsts = [
        first for first in dates if first >= dated and numeric[:, first + 1 : first + 2].any()
    ]
    firsts = [first for first in firsts if first + 1 not in dates]
    if firsts[:1] != [dated] or not len(headings):
        return []
    stems = {re.split("[^a-z]", name.lower())[0] for name in headings[-1, firsts]}
    return firsts[1:] if len(stems) == 1 or len(firsts) > 2 else []


def _first_row(head: np.ndarray, is_date: np.ndarray, dated: int) -> int:
    """Where the data start. A lone date above the column names is a title."""

    def has_numbers(row: int) -> bool:
        return any(re.fullmatch(NUMBER, cell) for cell in np.delete(head[row], dated))

    candidates = np.flatnonzero(is_date[: len(head)]).tolist()
    start = next(
        (row for row in candidates if has_numbers(row) or is_date[row + 1 : row + 2].all()),
        candidates[0],
    )
    # A first row whose date is mistyped is data too, and will be named as wrong.
    while start > 1 and re.search(r"\d\d", head[start - 1, dated]) and has_numbers(start - 1):
        start -= 1
    return start


def _names(headings: np.ndarray, dated: int) -> list[str]:
    """From the row that names the dates, or else the row with most distinct cells."""
    fallback = [f"column {position + 1}" for position in range(headings.shape[1])]
    if not len(headings):
        return fallback
    ranks = [
        (bool(_DATE_NAME.fullmatch(row[dated])), len(set(np.delete(row, dated)) - {""}))
        for row in headings
    ]
    chosen = ranks.index(max(ranks))
    names = [" ".join(cell.split()) for cell in headings[chosen]]
    if chosen:
        counts = Counter(names)
        repeated = [bool(name) and counts[name] > 1 for name in names]
        above = pd.DataFrame(headings[chosen - 1 :: -1].T).replace("", None).ffill().fillna("")
        groups = next((row for _, row in above.items() if row[repeated].nunique() > 1), above[0])
        names = [
            f"{group} {name}".strip() if name and counts[name] > 1 else name
            for group, name in zip(groups, names, strict=True)
        ]
    seen: Counter[str] = Counter()
    for position, name in enumerate(names):
        seen[name] += 1
        names[position] = f"{name} ({seen[name]})" if seen[name] > 1 else name
        names[position] = names[position] if name else fallback[position]
    return names


def _dated_rows(
    cells: pd.DataFrame, is_date: np.ndarray, headings: pd.DataFrame, date_column: str
) -> pd.DataFrame:
    """All rows but blanks, notes, totals and repeats of a heading. One with a bad date stays."""
    if is_date.all():
        return cells
    others = cells[~is_date]
    others = others[(others != "").any(axis=1)]
    known = set(map(tuple, headings.to_numpy(dtype=object)))
    last_dated = cells.index[is_date][-1]
    dated = cells.columns.get_loc(date_column)
    broken = []
    for number, row in zip(others.index, others.to_numpy(dtype=object), strict=True):
        if tuple(row) in known or np.count_nonzero(row) < 2:
            continue
        has_numbers = any(re.fullmatch(NUMBER, cell) for cell in np.delete(row, dated))
        is_total = re.fullmatch(r"\D+", row[dated] or "".join(row[:1]))
        if number < last_dated or (has_numbers and not is_total):
            broken.append(number)
            break  # one is enough to refuse the table
    return cells[is_date | cells.index.isin(broken)]
