"""Tables for a page, for LaTeX and for spreadsheets. In each, text stays text."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riskpremia.files import write_atomically
from riskpremia.report.latex import GroupedText, latex_table
from riskpremia.results import as_text, cell_text, plain


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A titled table. The index labels the rows.

    Parameters
    ----------
    title
        Plain text, for above the table.
    frame
        The cells: numbers, dates or text.
    digits
        Decimals shown; by default four significant figures. Excel and CSV get unrounded numbers.
    note
        Plain text, for below the table.
    folded
        Whether a page hides the table until the reader opens it.
    printed
        Whether the terminal shows it too.
    """

    title: str
    frame: pd.DataFrame | pd.Series
    digits: int | None = None
    note: str = ""
    folded: bool = False
    printed: bool = False

    @property
    def label_columns(self) -> int:
        return self.frame.index.nlevels

    @property
    def header(self) -> list[str]:
        """A heading for each column, the labels' columns included."""
        names = [self.frame.name] if isinstance(self.frame, pd.Series) else self.frame.columns
        headings = [", ".join(filter(None, _labels(name))) for name in names]
        return [*map(cell_text, self.frame.index.names), *headings]

    @property
    def cells(self) -> list[list[Any]]:
        """Each row's labels and values, unrounded."""
        rows = pd.DataFrame(self.frame).itertuples(name=None)
        return [[*(key if isinstance(key, tuple) else [key]), *values] for key, *values in rows]

    @property
    def rows(self) -> list[list[str]]:
        """Each row's labels and cells, as people read them."""
        cells = as_text(self.frame, self.digits).to_numpy().tolist()
        return [[*_labels(key), *row] for key, row in zip(self.frame.index, cells, strict=True)]

    @property
    def grouped(self) -> GroupedText:
        """The text as it is set: the first of several labels heads a group, which saves width."""
        header, labels = self.header, self.label_columns
        if labels == 1:
            return GroupedText(header, [("", row) for row in self.rows], labels)
        header = [", ".join(filter(None, header[:2])), *header[2:]]
        return GroupedText(header, [(group, row) for group, *row in self.rows], labels - 1)

    def to_latex(self) -> str:
        """`table` environments that fit the page, for a document that loads booktabs."""
        return latex_table(self.title, self.grouped, self.note)

    def to_excel(self, path: str | Path) -> None:
        """Write a workbook of one sheet.

        Parameters
        ----------
        path
            The file, which is replaced if it exists.
        """
        write_atomically(Path(path), workbook([self]))

    def __repr__(self) -> str:
        return f"{self.title}\n{as_text(self.frame, self.digits).to_string()}"

    def _repr_html_(self) -> str:
        return as_text(self.frame, self.digits).to_html(border=0)


def _labels(key: Any) -> list[str]:
    parts = key if isinstance(key, tuple) else (key,)
    return [f"{part:g}" if isinstance(part, float) else cell_text(part) for part in parts]


def workbook(tables: Sequence[Table]) -> bytes:
    """An Excel file with a sheet for each table."""
    import xlsxwriter

    buffer = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(buffer, options) as book:
        bold = book.add_format({"bold": True})
        heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True})
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        for number, table in enumerate(tables, 1):
            name = f"{number} " + re.sub(r"[^\w ,.%()-]", " ", table.title)
            sheet = book.add_worksheet(name[:31].strip())
            sheet.set_column(0, table.label_columns - 1, 34)
            sheet.set_column(table.label_columns, len(table.header) - 1, 16)
            sheet.write_string(0, 0, table.title, bold)
            sheet.write_string(1, 0, table.note)
            for column, text in enumerate(table.header):
                sheet.write_string(2, column, text, heading)
            for row, cells in enumerate(table.cells, 3):
                for column, cell in enumerate(cells):
                    value = plain(cell)
                    if value is not None and isinstance(cell, date):
                        sheet.write_datetime(row, column, cell, day)
                    elif isinstance(value, int | float):
                        sheet.write(row, column, value)
                    elif value is not None:
                        sheet.write_string(row, column, str(value))
    return buffer.getvalue()


def to_csv(frame: pd.DataFrame) -> bytes:
    """The index and the columns, to 8 decimals, with no text that a spreadsheet would evaluate."""
    import pyarrow as pa  # ten times faster than pandas' writer
    import pyarrow.csv

    table = frame.reset_index()
    columns = []
    for _, column in table.items():
        if column.dtype.kind == "M":
            columns.append(pa.array(column).cast(pa.date32(), safe=False))
        elif column.dtype.kind == "f":
            columns.append(pa.array(np.round(column, 8) + 0.0))  # adding zero turns -0 into 0
        elif column.dtype.kind in "iub":
            columns.append(pa.array(column))
        else:
            columns.append(pa.array(column.map(_inert, na_action="ignore").astype("str")))
    header, body = io.StringIO(), io.BytesIO()
    csv.writer(header, lineterminator="\n").writerow(map(_inert, table.columns))
    pyarrow.csv.write_csv(
        pa.table(columns, names=list(map(str, table.columns))),
        body,
        pyarrow.csv.WriteOptions(include_header=False),
    )
    return header.getvalue().encode() + body.getvalue()


def _inert(value: object) -> str:
    text = str(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
