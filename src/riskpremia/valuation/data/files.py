"""Reading prices and payouts from files, for one market or many."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from riskpremia.data.dates import DateOrder, When, span
from riskpremia.data.parsing.files import File
from riskpremia.data.parsing.table import TextTable, listing, only_table, read_tables
from riskpremia.data.source import Source
from riskpremia.errors import DataError, OptionError
from riskpremia.valuation.data import publishers
from riskpremia.valuation.data.columns import ColumnReaders, Span
from riskpremia.valuation.data.reading import Reading
from riskpremia.valuation.data.valuation import Valuation, asked


def read_valuation(
    files: File | Sequence[File],
    *,
    region: str | None = None,
    by: str | None = None,
    start: When = None,
    end: When = None,
    sheet: str | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
    **columns: Any,
) -> Valuation:
    """Read one market's prices and payouts.

    Parameters
    ----------
    files
        One file, or several that are joined by date. Those of the OECD, Shiller, Goyal and Welch,
        Jordà, Schularick and Taylor, Zillow and Nationwide need no column names.
    region
        The market to take from a file with many.
    by
        The column that names the markets, where that is not plain.
    start, end
        The first and last dates to read. Rows outside them are not checked.
    sheet, date_column
        Where the first file has its table and its dates, if that is not plain.
    date_order
        "dmy", "mdy" or "ymd", for dates that could be read in several ways.
    **columns
        The names of columns, and the other options of `Valuation`.
    """
    tables = _read(files, sheet, date_column, date_order)
    reading = asked(region=region, by=by, **columns)
    return _market(_of_region(tables, reading), reading, span(start, end))


def read_valuations(
    files: File | Sequence[File],
    by: str,
    *,
    regions: Sequence[str] = (),
    start: When = None,
    end: When = None,
    sheet: str | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
    **columns: Any,
) -> dict[str, Valuation | DataError]:
    """Read many markets. One that cannot be read gets the error that says why, and stops nothing.

    Parameters
    ----------
    files
        As for `read_valuation`. One without the column `by`, such as consumer prices, serves all.
    by
        The column that names the markets.
    regions
        The markets to read; by default all.
    start, end, sheet, date_column, date_order, **columns
        As for `read_valuation`.
    """
    tables = _read(files, sheet, date_column, date_order)
    groups = {path: cells.groupby(cells).indices for path, cells in _labels(tables, by).items()}
    names = sorted({name for group in groups.values() for name in group if name})
    known = {name.casefold(): name for name in names}
    if absent := [name for name in regions if name.casefold() not in known]:
        raise OptionError(f"No rows are for '{absent[0]}'. Choose from: {listing(names, 60)}.")
    markets: dict[str, Valuation | DataError] = {}
    for name in [known[name.casefold()] for name in regions] or names:
        own = tables | {
            path: replace(tables[path], cells=tables[path].cells.iloc[group.get(name, [])])
            for path, group in groups.items()
        }
        try:
            markets[name] = _market(own, asked(region=name, by=by, **columns), span(start, end))
        except DataError as error:
            markets[name] = error
    return markets


def read_newer(
    data: Valuation,
    files: Sequence[File],
    end: When = None,
    keep_outliers: bool = False,
    **layout: Any,
) -> Valuation:
    """Files read as `data` were, to extend them. Only there are their level and jumps checked."""
    reading = replace(data.reading, keep_outliers=keep_outliers)
    tables = _of_region(_read(files, **layout), reading)
    if len(tables) == 1:
        tables = {path: _continuing(table, data) for path, table in tables.items()}
    return _market(tables, reading, span(data.dates[0], end), checked=False)


def _continuing(table: TextTable, data: Valuation) -> TextTable:
    """Dates such as 2023.1, too few to tell quarters from months, if they carry on from `data`."""
    written = table.text(table.date_column)
    if data.frequency == "annual" or not written.str.fullmatch(r"\d{4}\.[1-4]").all():
        return table
    last = data.dates[-1]
    if data.frequency == "quarterly":
        spelt, following = written.str.replace(".", "Q"), str(last.to_period("Q") + 1)
    elif last.month == 9 and len(written) == 1:  # 2023.10, without its zero
        spelt, following = written.str.replace(".", "-") + "0", f"{last.year}-10"
    else:
        return table
    if not (spelt == following).any():
        return table
    return replace(table, cells=table.cells.assign(**{table.date_column: spelt}))


def _read(
    files: File | Sequence[File],
    sheet: str | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
) -> dict[Path, TextTable]:
    """`sheet` and `date_column` are for the first file; the others are its companions."""
    tables = {}
    for file in [files] if isinstance(files, str | PathLike) else files:
        found = read_tables(file, sheet=sheet, date_column=date_column, date_order=date_order)
        tables[Path(file)] = only_table(publishers.annual_sheet(found), file)
        sheet = date_column = None
    if not tables:
        raise OptionError("No file was given. Name one with prices and rents or dividends.")
    return tables


def _labels(tables: dict[Path, TextTable], by: str) -> dict[Path, pd.Series]:
    """The column `by` of each table that has it. It may also be a heading of the first."""
    having = [path for path, table in tables.items() if table.find(by)] or list(tables)[:1]
    return {path: tables[path].text(by) for path in having}


def _of_region(tables: dict[Path, TextTable], reading: Reading) -> dict[Path, TextTable]:
    region, by, chosen = reading.region, reading.by, {}
    if region is None:
        return tables
    for path, table in tables.items():
        names = [table.find(by)] if by else [publishers.market_column(table), *table.columns]
        matches = (table.text(name).str.casefold() == region.casefold() for name in names if name)
        if (rows := next((match for match in matches if match.any()), None)) is not None:
            chosen[path] = table.where(rows)
        elif names[0]:  # it names its markets, and so cannot serve them all
            chosen[path] = replace(table, cells=table.cells[:0])
    if all(table.cells.empty for table in chosen.values()):
        column = by or _market_column(next(iter(tables.values())))
        known = sorted(set(_labels(tables, column).popitem()[1])) if column else []
        raise OptionError(
            f"No rows are for '{region}'. "
            + (f"Choose `region` from: {listing(known, 60)}." if known else "Leave out `region`.")
        )
    return tables | chosen


def _market_column(table: TextTable) -> str | None:
    """The first column of text that tells apart rows with the same date."""
    if known := publishers.market_column(table):
        return known
    dates = table.text(table.date_column)
    if table.find("month", "quarter", "qtr") not in (None, table.date_column):
        dates = pd.Series(table.dates(), dates.index)
    repeated = dates.duplicated(keep=False)
    texts = (name for name in table.columns if not table.is_numeric(name))
    varied = (n for n in texts if (table.text(n)[repeated].groupby(dates).nunique() > 1).any())
    return next(varied, None) if repeated.any() else None


def _market(
    tables: dict[Path, TextTable], reading: Reading, dates: Span, checked: bool = True
) -> Valuation:
    columns: ColumnReaders = {}
    source = Source("User's file", tuple(path.name for path in tables), market=reading.region or "")
    for path, table in tables.items():
        if table.cells.empty:
            raise DataError(f"{table.name} has no rows for {reading.region}. Add them.")
        if (column := _market_column(table)) and table.text(column).nunique() > 1:
            raise DataError(
                f"{table.name} holds several markets: {listing(sorted(set(table.text(column))), 6)}"
                f". Choose one with `region`, or fit them all by setting `by` to '{column}'."
            )
        own, reading, credit, market, notes = publishers.contents(table, reading)
        source = replace(source, name=credit or source.name, market=market or source.market)
        source = source.noting(*notes)
        columns |= {f"{path.stem} {n}" if n in columns else n: read for n, read in own.items()}
    return Valuation.from_columns(columns, reading, source, dates, checked)
