"""Files by time of day: intraday quotes, announcements, and changes around announcements."""

import re
from collections import defaultdict

import pandas as pd

from riskpremia.data.dates import DateOrder, parse_times
from riskpremia.data.maturities import bare_number, bare_years, stated_years
from riskpremia.data.parsing.files import File
from riskpremia.data.parsing.table import TextTable, only_table, read_tables
from riskpremia.studies.events.times import NEW_YORK, in_zone

_CLOCK = r"(?i)\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?"


def read_intraday(
    path: File,
    *,
    timezone: str = NEW_YORK,
    sheet: str | None = None,
    date_order: DateOrder | None = None,
) -> pd.DataFrame:
    """Read quotes or events, a row for each time, from any table file.

    Numeric columns keep their names, and yields (2Y, UST10Y) appear again under their maturity in
    years.

    Parameters
    ----------
    path
        The file. Its times are in one column, or in the columns `date` and `time`.
    timezone
        That of times without a UTC offset.
    sheet
        The workbook's sheet. Of the San Francisco Fed's USMPD workbook, by default Statements.
    date_order
        "dmy", "mdy" or "ymd", for dates that could be read in several ways.
    """
    in_zone(pd.DatetimeIndex([]), timezone)
    tables = read_tables(path, sheet=sheet, date_order=date_order)
    table = only_table([found for found in tables if found.sheet == "Statements"] or tables, path)
    times, used = _times(table, timezone)
    names = [name for name in table.value_columns if name not in used and table.is_numeric(name)]
    maturities = dict(sorted(_yield_columns(names, table.name).items(), key=lambda item: item[1]))
    numbers = {name: table.numbers(name, thousands=name not in maturities) for name in names}
    columns = dict([*numbers.items(), *((years, numbers[n]) for n, years in maturities.items())])
    return pd.DataFrame(columns, index=times, copy=False).sort_index(kind="stable")


def other_columns(frame: pd.DataFrame) -> list[str]:
    """The names in a frame from `read_intraday` that give no maturity."""
    names = (name for name in frame.columns if isinstance(name, str))
    return [name for name in names if stated_years(name) is None and bare_number(name) is None]


def _times(table: TextTable, timezone: str) -> tuple[pd.DatetimeIndex, list[str]]:
    """Each row's instant, and the columns that gave it."""
    column = table.find("date_time", "timestamp") or table.date_column
    clock = table.find("time")
    if clock and clock != column:
        cells = table.text(clock)
        if cells.str.fullmatch(_CLOCK).any():
            with table.naming_cells(clock):
                joined = table.text(column) + " " + cells
                return parse_times(joined, timezone, table.date_order), [column, clock]
        column = clock if cells.str.contains(":").any() else column
    return table.times(timezone, column), [column]


def _yield_columns(names: list[str], file: str) -> dict[str, float]:
    """The maturities of one curve's columns. Among several curves, only plain or Treasury ones."""
    curves: dict[str, dict[str, float]] = defaultdict(dict)
    for name in names:
        if years := stated_years(name):
            curves[re.sub(r"[\d.]+[\W_]*[a-z]+|[\W_]", "", name.lower())][name] = years
    if len(curves) == 1:
        return curves.popitem()[1]
    if curves:
        return curves[""] or curves["ust"]
    bare = {name: number for name in names if (number := bare_number(name))}
    return dict(zip(bare, bare_years([*bare.values()], None, file), strict=True)) if bare else {}
