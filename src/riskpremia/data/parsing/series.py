"""Dated columns of numbers from any file."""

from collections.abc import Iterable

import pandas as pd

from riskpremia.data.choices import DateOrder
from riskpremia.data.parsing.grid import File
from riskpremia.data.parsing.table import read_table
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
    """
    table = read_table(path, sheet=sheet, date_column=date_column, date_order=date_order)
    if columns is None:
        columns = [name for name in table.value_columns if table.is_numeric(name)]
    series = [table.series(name) for name in ([columns] if isinstance(columns, str) else columns)]
    if not any(map(len, series)):
        raise DataError(f"{table.name} has no numbers beside its dates. Check the file.")
    return pd.concat(series, axis=1, sort=True)
