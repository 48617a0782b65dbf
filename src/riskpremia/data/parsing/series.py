"""Dated columns of numbers from any file."""

from collections.abc import Iterable

import pandas as pd

from riskpremia.data.choices import DateOrder
from riskpremia.data.parsing.files import File
from riskpremia.data.parsing.table import TextTable, read_table
from riskpremia.errors import DataError


def read_series(
    path: File,
    columns: str | Iterable[str] | None = None,
    *,
    sheet: str | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
) -> pd.DataFrame:
    """The named columns of a file, or all its numeric ones, by ascending date.

    Values keep their units, and are NaN where missing. A month, quarter or year is dated by its
    last day.

    Parameters
    ----------
    path
        A CSV, Excel, Parquet or Stata file.
    columns
        One name or several. A heading, or a code inside one, names its column too.
    sheet, date_column, date_order
        As for `read_curve`.
    """
    table = read_table(path, sheet=sheet, date_column=date_column, date_order=date_order)
    if table.across and len(table.columns) > 2:
        table = _column_per_row(table)
    if columns is None:
        columns = [name for name in table.value_columns if table.is_numeric(name)]
    series = [table.series(name) for name in ([columns] if isinstance(columns, str) else columns)]
    if not any(map(len, series)):
        raise DataError(f"{table.name} has no numbers beside its dates. Check the file.")
    return pd.concat(series, axis=1, sort=True)


def _column_per_row(table: TextTable) -> TextTable:
    """Of a file whose dates ran across, a column for each row, named by its most telling label."""
    labels = table.value_columns[:-1]
    label = max(labels, key=lambda name: (not table.is_numeric(name), table.cells[name].nunique()))
    long = table.cells.assign(name=table.text(label))
    if long.duplicated(["name", "date"]).any():
        raise DataError(f"{table.name}: rows share a name in column '{label}'. Name each apart.")
    return TextTable.from_frame(long.pivot(index="date", columns="name", values="value"))
