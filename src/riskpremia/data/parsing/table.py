"""The one table reader: finds the dated rows among titles and notes, and names any bad cell."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskpremia.arrays import Array, Indices
from riskpremia.data.choices import DateOrder, check_choice
from riskpremia.data.dates import MONTHS, YEAR, Dates, parse_dates, parse_times
from riskpremia.data.maturities import stated_years
from riskpremia.data.parsing.files import File, Located, located
from riskpremia.data.parsing.grid import frame_grid, read_grids
from riskpremia.data.parsing.labels import is_maturity
from riskpremia.data.parsing.layout import find_dated_rows, matches, name_key, stacked, with_date
from riskpremia.data.parsing.numbers import NUMBER, decimal_mark, parse_numbers
from riskpremia.errors import CellError, DataError, OptionError

_DAY = re.compile(rf"(?<!\d){YEAR}-?[01]\d-?[0-3]\d(?!\d)")
_PERIODS = [
    MONTHS,
    *(
        tuple(f"{letter}{number + 1}" for number in range(count))
        for letter, count in (("m", 12), ("", 12), ("q", 4), ("", 4))
    ),
]


@dataclass(frozen=True)
class TextTable:
    """The dated rows of a file or sheet, still as text, in the file's order.

    Attributes
    ----------
    name
        The file, and the sheet if any, for messages.
    cells
        A column per name in `columns`, indexed by row number in the file.
    headings
        The rows above the data, with the same columns: titles, codes, units.
    across
        Whether the file's dates ran across. Its numbers are then in the column "value".
    """

    name: str
    cells: pd.DataFrame
    headings: pd.DataFrame
    date_column: str
    across: bool = False
    date_order: DateOrder | None = None
    sheet: str = ""
    separator: str = ""

    def __post_init__(self) -> None:
        check_choice("`date_order`", self.date_order, DateOrder)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, *, date_order: DateOrder | None = None) -> Self:
        """A data frame, dated by its index or by a column, to be read like any file."""
        if not isinstance(frame, pd.DataFrame):
            raise DataError(f"Expected a pandas DataFrame, not {type(frame).__name__}. Pass one.")
        name = "The data frame"
        layout = find_dated_rows(frame_grid(frame), None)
        if layout is None:
            raise _no_dates(name, None)
        return cls(name, *layout, date_order)

    @property
    def columns(self) -> list[str]:
        """The distinct names of the columns. A repeated name gets the heading above it."""
        return self.cells.columns.tolist()

    @cached_property
    def heading_rows(self) -> np.ndarray:
        return self.headings.to_numpy(dtype=object)

    @property
    def value_columns(self) -> list[str]:
        """The columns that are no part of the date."""
        dated = {self.date_column}
        if name_key(self.date_column) == "year":
            dated |= {self.find(part) or "" for part in ("quarter", "qtr", "month", "day")}
        return [name for name in self.columns if name not in dated]

    def find(self, *names: str) -> str | None:
        """The first of `names` that is a column, ignoring case, spaces and underscores."""
        for name in names:
            if name in self.cells:
                return name
            wanted = name_key(name)
            if found := next((c for c in self.columns if name_key(c) == wanted), None):
                return found
        return None

    def column(self, name: str) -> str:
        """The column that a user means by `name`: its name, a heading, or a code in one."""
        if found := self.find(name):
            return found
        under = [c for c in self.columns if name_key(name) in map(name_key, self.headings[c])]
        under = under or [c for c in self.columns if has_code([c, *self.headings[c]], name)]
        if len(under) == 1:
            return under[0]
        choices = under or self.columns
        raise OptionError(
            f"{self.name} has {'more than one' if under else 'no'} column '{name}'. "
            f"Choose from: {listing(choices)}."
        )

    def text(self, column: str) -> pd.Series:
        cells = self.cells[self.column(column)]
        return cells.astype("str") if isinstance(cells.dtype, pd.CategoricalDtype) else cells

    def numbers(self, column: str, *, thousands: bool = True) -> Array:
        """A column's numbers, NaN where missing. Rates, being small, set `thousands` false."""
        with self.naming_cells(column):
            return parse_numbers(self.text(column), thousands=thousands, table_mark=self._mark)

    def is_numeric(self, column: str) -> bool:
        """Whether a column holds numbers, though perhaps with a few bad cells."""
        cells = self.text(column)
        numbers = cells.str.fullmatch(NUMBER).sum()
        return bool(numbers > 0 and numbers >= cells.str.contains(r"\w\w\w").sum() / 2)

    def dates(self) -> pd.DatetimeIndex:
        """Each row's day. A month, quarter or year is dated by its last day."""
        return self._dates.days

    def period_months(self) -> Indices:
        """The length of the period that each row's date names: 0 for a day, else 1, 3 or 12."""
        return self._dates.months

    def times(self, zone: str, column: str | None = None) -> pd.DatetimeIndex:
        """Each row's instant in `zone`, which also serves where a cell has no UTC offset."""
        column = column or self.date_column
        with self.naming_cells(column):
            return parse_times(self.text(column), zone, self.date_order)

    def series(self, column: str) -> pd.Series:
        """A column's numbers by date, ascending, without missing values or repeats."""
        values, dates = self.numbers(column), self.dates()
        if dates.is_monotonic_increasing and dates.is_unique:
            seen = ~np.isnan(values)
            return pd.Series(values[seen], dates[seen], name=self.column(column))
        found = pd.DataFrame({"date": dates, "value": values}, index=self.cells.index)
        found = found.dropna().drop_duplicates()
        if (clash := found[found["date"].duplicated(keep=False)]).size:
            date = clash["date"].iloc[0]
            first, second = clash.index[clash["date"] == date][:2]
            raise DataError(
                f"{self.name}, rows {first} and {second}, column '{self.column(column)}': "
                f"two different values for {date:%Y-%m-%d}. Keep one of them."
            )
        return found.set_index("date")["value"].sort_index().rename(self.column(column))

    def where(self, rows: ArrayLike) -> Self:
        """Only the rows marked true: one series of a long file, say."""
        return replace(self, cells=self.cells[np.asarray(rows, dtype=bool)])

    def place(self, position: int, column: str) -> str:
        """Where the user finds a cell, given its position among the rows."""
        column = self.column(column)
        if self.across and column in ("date", "value"):
            column = self.cells["date"].iloc[position]
        return f"{self.name}, row {self.cells.index[position]}, column {column!r}"

    @contextmanager
    def naming_cells(self, column: str) -> Iterator[None]:
        """Turn a `CellError` about `column` into a message with the file, row and content."""
        try:
            yield
        except CellError as error:
            content = self.text(column).iloc[error.position][:40]
            place = self.place(error.position, column)
            raise DataError(f"{place}: {content!r} {error.problem}") from None

    def _mark(self) -> str | None:
        sample = self.cells.iloc[:: self.cells.size // 20_000 + 1][self.value_columns]
        return decimal_mark(pd.Series(sample.to_numpy().ravel(), dtype="str"), self.separator)

    @cached_property
    def _dates(self) -> Dates:
        column, cells = self.date_column, self.text(self.date_column)
        if name_key(column) == "year":  # the rest of the date may be in further columns
            month, day, quarter = self.find("month"), self.find("day"), self.find("quarter", "qtr")
            if month:
                cells = cells + "-" + self.cells[month] + ("-" + self.cells[day] if day else "")
            elif quarter:
                cells = cells + "Q" + self.cells[quarter].str.lstrip("Qq")
        with self.naming_cells(column):
            return parse_dates(cells, self.date_order)


def read_tables(
    path: File | Located,
    *,
    sheet: str | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
) -> list[TextTable]:
    """The table of a file, or of each sheet that has dated rows. There is at least one."""
    file, tables = located(path).name, []
    for grid in read_grids(path, sheet):
        rows = find_dated_rows(grid.cells, date_column)
        if not (rows or grid.sheet or date_column) and (day := _DAY.search(file)):
            rows = find_dated_rows(with_date(grid.cells, day[0]), None)
            grid = grid._replace(widths=None if grid.widths is None else grid.widths + 1)
        if rows:
            name = f"{file}, sheet '{grid.sheet}'" if grid.sheet else file
            table = TextTable(name, *rows, date_order, grid.sheet, grid.separator)
            if grid.widths is not None and not table.across:
                _check_no_extra_cells(table)
                _check_no_cells_lacking(table, grid.widths)
            tables.append(_periods_in_one_column(table, Path(file).stem))
    if not tables:
        raise _no_dates(file, date_column)
    return tables


def read_table(
    path: File | Located,
    *,
    sheet: str | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
) -> TextTable:
    """The one table of a CSV, TSV, xls, xlsx or Parquet file."""
    tables = read_tables(path, sheet=sheet, date_column=date_column, date_order=date_order)
    return only_table(tables, path)


def only_table(tables: list[TextTable], path: File | Located) -> TextTable:
    """The single candidate among a workbook's sheets."""
    if len(tables) > 1:
        raise DataError(
            f"{located(path).name} has data on several sheets. "
            f"Choose one with `sheet`: {listing([table.sheet for table in tables])}."
        )
    return tables[0]


def has_code(headings: list[str], code: str) -> bool:
    """Whether `code` stands whole inside a heading, as SR_5Y does in "Spot rate (YC.B.SR_5Y)"."""
    whole = re.compile(rf"(?<![^\W_])(?<!\d[.,]){re.escape(code.strip())}(?![^\W_])", re.IGNORECASE)
    return any(map(whole.search, headings))


def listing(names: list[str], most: int = 12) -> str:
    """Names for a message, cut short when they are many or long."""
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown + (f" and {len(names) - most} more" if len(names) > most else "")


def _periods_in_one_column(table: TextTable, stem: str) -> TextTable:
    """A row per year and a column per month or quarter, as one series named after its file."""
    labels = [re.sub(r"^(m?)0", r"\1", name_key(name))[:3] for name in table.value_columns]
    found = next((each for each in _PERIODS if tuple(labels[: len(each)]) == each), ())
    periods, others = table.value_columns[: len(found)], table.value_columns[len(found) :]
    if not found or any(is_maturity(name) for name in others if not name.startswith("column ")):
        return table
    if not matches(table.text(table.date_column), YEAR).all():
        return table
    monthly = len(found) == 12
    if found[0] == "1" and not stated_years(table.sheet or stem):
        kind, names = ("months", "Jan to Dec") if monthly else ("quarters", "Q1 to Q4")
        raise DataError(
            f"{table.name} has a row per year, and its columns 1 to {len(found)} may be {kind} or "
            f"maturities. Head them {names} for one series, or 1y to {len(found)}y for a curve."
        )
    rows = table.cells.rename(columns={table.date_column: "year"})
    endings = [f"{'-' if monthly else 'Q'}{number + 1}" for number in range(len(found))]
    long = stacked(rows, ["year"], pd.Series(endings, periods, dtype="str"))
    cells = pd.DataFrame(
        {"date": long["year"].astype("str") + long["date"], "value": long["value"]}
    )
    headings = table.headings.iloc[:, :2].set_axis(cells.columns, axis=1)
    headings.iloc[-1:] = ""
    return replace(table, cells=cells, headings=headings, date_column="date", across=True)


def _check_no_extra_cells(table: TextTable) -> None:
    """In a text file, a cell too many moves numbers under the wrong names."""
    headed = np.flatnonzero((table.heading_rows != "").any(axis=0))
    if len(headed) > 1 and headed[-1] + 1 < len(table.columns):
        extra = matches(table.cells.iloc[:, headed[-1] + 1], NUMBER)
        if extra.any():
            raise DataError(
                f"{table.name}, row {table.cells.index[extra.argmax()]} has more cells than there "
                "are column names. Look for a decimal comma, or a missing name."
            )


def _check_no_cells_lacking(table: TextTable, widths: pd.Series) -> None:
    """So does a cell too few, unless the file habitually leaves out a row's last empty cells."""
    if widths.min() == widths.max() or not table.cells.index.is_unique:
        return
    written = widths.to_numpy()[table.cells.index - 1]
    needed = len(table.columns)
    while needed > written.min() and not (  # a last column of notes may be left out
        table.is_numeric(last := table.columns[needed - 1])
        or (re.search(r"^\W*\d", last) and (table.text(last) == "").all())
    ):
        needed -= 1
    short = np.flatnonzero(written < needed)
    others = table.cells.iloc[short].drop(columns=table.date_column)
    short = short[(others != "").any(axis=1).to_numpy()]  # a date alone is a holiday
    in_runs = np.isin(short + 1, short) | np.isin(short - 1, short)
    full_and_empty = (written >= needed) & (table.cells.iloc[:, needed - 1] == "").to_numpy()
    habit = in_runs.sum() >= 5 and len(short) < len(written) and not full_and_empty.any()
    if short.size and not habit:
        raise DataError(
            f"{table.name}, row {table.cells.index[short[0]]} has fewer cells than there are "
            f"column names. Add the cell that it lacks, empty if need be, in its own place."
        )


def _no_dates(name: str, date_column: str | None) -> DataError:
    return DataError(
        f"{name} has no rows with dates{f' in a column {date_column!r}' if date_column else ''}. "
        "It needs a row of column names and then a row per date. Add the dates, "
        "or name the column of dates with `date_column`."
    )
