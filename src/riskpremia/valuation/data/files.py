"""Reading prices and payouts from files: users' own, the OECD's and Shiller's."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from riskpremia.data.dates import DateOrder, When
from riskpremia.data.frequency import Frequency
from riskpremia.data.parsing.grid import File
from riskpremia.data.parsing.table import Table, listing, read_table
from riskpremia.data.source import Source
from riskpremia.errors import DataError, OptionError
from riskpremia.valuation.data.columns import Columns, Reading, table_columns
from riskpremia.valuation.data.valuation import Valuation

_OECD_PRICE, _OECD_RATIOS = "RHP", ("HPI_RPI_AVG", "HPI_RPI")


def read_valuation(
    files: File | Sequence[File],
    *,
    price: str | None = None,
    payout: str | None = None,
    ratio: str | None = None,
    deflator: str | None = None,
    riskfree: str | None = None,
    real: bool = False,
    mean_yield: float | None = None,
    frequency: Frequency | None = None,
    region: str | None = None,
    by: str | None = None,
    start: When = None,
    end: When = None,
    sheet: str | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
) -> Valuation:
    """Read one market from a file, or from several that are joined by date.

    Columns and options are those of `Valuation`. The OECD's analytical house prices and Shiller's
    stock data need no column names. `region` picks one market from a file with many; `by` names
    the column that holds it, where that is not plain. `start` and `end` cut the data.
    """
    reading = Reading(
        price, payout, ratio, deflator, riskfree, real, mean_yield, frequency, region, by
    )
    paths, tables = _read(files, sheet, date_column, date_order)
    if region is not None:
        tables = _of_region(tables, region, by)
    return _market(paths, tables, reading, start, end)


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
    """Read every market in the column `by`, or just `regions`, as `read_valuation` would.

    A market that cannot be read gets the error that says why, and stops nothing. A file without
    that column, such as one of consumer prices, serves all of them.
    """
    paths, tables = _read(files, sheet, date_column, date_order)
    labels = _labels(tables, by)
    markets: dict[str, Valuation | DataError] = {}
    groups = {position: cells.groupby(cells).indices for position, cells in labels.items()}
    names = sorted({name for group in groups.values() for name in group if name})
    known = {name.casefold(): name for name in names}
    if absent := [name for name in regions if name.casefold() not in known]:
        raise OptionError(f"No rows are for '{absent[0]}'. Choose from: {listing(names, 60)}.")
    for name in [known[name.casefold()] for name in regions] or names:
        own = [
            replace(table, cells=table.cells.iloc[groups[k].get(name, [])])
            if k in groups
            else table
            for k, table in enumerate(tables)
        ]
        try:
            markets[name] = _market(paths, own, Reading(**columns, region=name, by=by), start, end)
        except DataError as error:
            markets[name] = error
    return markets


def _read(
    files: File | Sequence[File], sheet: str | None, column: str | None, order: DateOrder | None
) -> tuple[list[Path], list[Table]]:
    """`sheet` and `column` are for the first file; the others are its companions."""
    paths = [Path(files)] if isinstance(files, str | PathLike) else [Path(file) for file in files]
    if not paths:
        raise OptionError("No file was given. Name one with prices and rents or dividends.")
    first = read_table(paths[0], sheet=sheet, date_column=column, date_order=order)
    return paths, [first, *(read_table(path, date_order=order) for path in paths[1:])]


def _labels(tables: list[Table], by: str) -> dict[int, pd.Series]:
    """The column `by` of each table that has it, by the table's position."""
    labels = {k: table.text(by) for k, table in enumerate(tables) if table.find(by)}
    return labels or {0: tables[0].text(by)}  # a heading above the names, or else the error


def _of_region(tables: list[Table], region: str, by: str | None) -> list[Table]:
    chosen, found = [], False
    for table in tables:
        names = [name for name in ([table.find(by)] if by else table.columns) if name]
        matches = (table.text(name).str.casefold() == region.casefold() for name in names)
        rows = next((match for match in matches if match.any()), None)
        chosen.append(table if rows is None else table.where(rows))
        found |= rows is not None
    if not found:
        column = by or _region_column(tables[0])
        known = sorted(set(_labels(tables, column).popitem()[1])) if column else []
        raise OptionError(
            f"No rows are for '{region}'. "
            + (f"Choose --region from: {listing(known, 60)}." if known else "Leave out --region.")
        )
    return chosen


def _region_column(table: Table) -> str | None:
    """The first column of text that tells apart rows with the same date."""
    dates = table.text(table.date_column)
    if table.find("month", "quarter", "qtr") not in (None, table.date_column):
        dates = pd.Series(table.dates(), dates.index)
    repeated = dates.duplicated(keep=False)
    texts = (name for name in table.columns if not table.is_numeric(name))
    varied = (n for n in texts if (table.text(n)[repeated].groupby(dates).nunique() > 1).any())
    return next(varied, None) if repeated.any() else None


def _market(
    paths: list[Path], tables: list[Table], reading: Reading, start: When, end: When
) -> Valuation:
    columns: Columns = {}
    source = Source("User's file", tuple(path.name for path in paths))
    for path, table in zip(paths, tables, strict=True):
        if table.cells.empty:
            raise DataError(f"{table.name} has no rows for {reading.region}. Add them.")
        if measure := _oecd_measure(table):
            own, reading = _oecd(table, measure, reading)
            source = replace(source, name="OECD, analytical house price indicators")
        else:
            _refuse_many_markets(table, _region_column(table))
            own = table_columns(table)
        if {"P", "D", "E", "CPI"} <= own.keys():
            reading = _shiller(reading)
            source = replace(source, name="Robert Shiller, US stock market data").noting(
                "The monthly dividends are interpolated, so each December is used."
            )
        columns |= {f"{path.stem} {n}" if n in columns else n: read for n, read in own.items()}
    return Valuation.from_columns(columns, reading, source, start, end)


def _refuse_many_markets(table: Table, column: str | None) -> None:
    if column and table.text(column).nunique() > 1:
        raise DataError(
            f"{table.name} holds several markets: {listing(sorted(set(table.text(column))), 6)}. "
            f"Choose one with --region, or fit them all with --by '{column}'."
        )


def _oecd_measure(table: Table) -> str | None:
    """The column of indicator codes, if this is the OECD's long layout."""
    measure = table.find("IND", "MEASURE")
    return measure if table.find("COU", "REF_AREA") and table.find("Value", "OBS_VALUE") else None


def _oecd(table: Table, measure: str, reading: Reading) -> tuple[Columns, Reading]:
    """The real price and the price-rent ratio: quarterly rows where there are any."""
    _refuse_many_markets(table, table.find("Country", "COU", "REF_AREA"))
    codes = set(table.text(measure))
    ratio = next((code for code in _OECD_RATIOS if code in codes), None)
    if ratio is None or _OECD_PRICE not in codes:
        lacking = "price-rent ratio (HPI_RPI_AVG)" if ratio is None else "real price (RHP)"
        raise DataError(f"The OECD's file has no {lacking} for this area. Choose another area.")
    if reading.mean_yield is None:
        raise OptionError(
            "The OECD's series are indexes, which have no level. Give the average yearly rent in "
            "percent of the price with --mean-yield (mean_yield in Python), such as 5."
        )
    columns: Columns = {}
    for code in (_OECD_PRICE, ratio):
        rows = table.where(table.text(measure) == code)
        months = rows.period_months()
        finest = rows.where(months == months.min())
        columns[code] = partial(finest.series, table.find("OBS_VALUE", "Value") or "")
    if reading.price is None and reading.payout is None:
        reading = replace(reading, price=_OECD_PRICE)
    if reading.ratio is None and None in (reading.price, reading.payout):
        reading = replace(reading, ratio=ratio)
    return columns, replace(reading, real=reading.real or reading.price == _OECD_PRICE)


def _shiller(reading: Reading) -> Reading:
    if reading.frequency not in (None, "annual"):
        raise OptionError(
            "Shiller's monthly dividends are interpolated, so growth within a year is not "
            "measured. Use the file annually: leave out --frequency."
        )
    price, payout = reading.price or "P", reading.payout or "D"
    deflator = reading.deflator or "CPI"
    return replace(reading, price=price, payout=payout, deflator=deflator, frequency="annual")
