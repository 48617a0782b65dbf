"""Any supported file as a grid of text cells, within the stated limits.

A grid has a column per field, numbered from 0, and is indexed by the row numbers that the user
sees in an editor or a spreadsheet. Cells are stripped, and empty where there is nothing.
"""

import csv
import io
import re
import struct
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import python_calamine

from riskpremia.data.parsing.files import (
    File,
    Located,
    check_bytes,
    located,
    past_limit,
    read_bytes,
)
from riskpremia.errors import DataError, OptionError

MAX_CELLS = 50_000_000
MAX_COLUMNS = 2_000

_ZIP, _XLS, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_OTHERS = {
    b"MATLAB ": "a Matlab file",
    b"%PDF": "a PDF file",
    b"\x1f\x8b": "packed with gzip, as R's data files are",
}
_SHEET_EXTENT = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp932", "cp1251", "gb18030"]  # the likeliest first


class CellGrid(NamedTuple):
    """The cells of a sheet, or of a file that has no sheets."""

    cells: pd.DataFrame
    sheet: str = ""
    separator: str = ""  # in a text file
    widths: pd.Series | None = None  # in a text file, the number of cells written in each row


def read_grids(path: File | Located, sheet: str | None = None) -> Iterator[CellGrid]:
    """A file's grid, or those of a workbook's sheets, or only that of `sheet`."""
    name, content = located(path).name, read_bytes(path)
    try:
        # Publishers' extensions mislead, so the first bytes decide.
        if content.startswith((_ZIP, _XLS)):
            yield from _sheets(name, content, sheet)
        elif content.startswith(_PARQUET):
            yield CellGrid(_parquet(name, content))
        elif content.startswith(b"<stata_dta>") or name.lower().endswith(".dta"):
            yield CellGrid(_stata(name, content))
        elif other := next(
            (kind for start, kind in _OTHERS.items() if content.startswith(start)), ""
        ):
            raise DataError(f"{name} is {other}, which is not read. Save its table as CSV.")
        else:
            yield _delimited(name, content)
    except MemoryError:  # Arrow's is no sign of damage
        raise
    except (
        python_calamine.CalamineError,
        zipfile.BadZipFile,
        pa.ArrowException,
        csv.Error,
        OSError,
    ) as error:
        raise DataError(
            f"{name} is damaged, or is not CSV, TSV, Excel, Parquet or Stata ({str(error)[:80]}). "
            "Download it again, or save it as CSV UTF-8."
        ) from error


def frame_grid(frame: pd.DataFrame) -> pd.DataFrame:
    """A data frame's cells, its index first. The labels are row 0."""
    labels = [
        " ".join(map(str, label)) if isinstance(label, tuple) else str(label)
        for label in frame.columns
    ]
    columns = [column for _, column in frame.items()]
    counts_rows = frame.index.dtype.kind == "i" and not (
        frame.index.isin(range(1600, 2200)).all() or frame.index.min() > 1600_00  # 2024, 202401
    )
    if frame.index.name is not None or not counts_rows:
        for level in reversed(range(frame.index.nlevels)):
            values = frame.index.get_level_values(level)
            labels.insert(0, str(values.name or ""))
            columns.insert(0, values.to_series())
    if frame.columns.name in ("years", "months") and labels:
        labels = [f"{text} {frame.columns.name}" if text[:1].isdigit() else text for text in labels]
    cells = [
        pa.chunked_array([[label], _text(column)], pa.string())
        for label, column in zip(labels, columns, strict=True)
    ]
    return _frame(map(_trimmed, cells), np.arange(len(frame) + 1))


def as_utf8(name: str, content: bytes) -> bytes:
    """Text in any usual encoding as UTF-8. A table has too few words to rank them by language."""
    fitting = charset_normalizer.from_bytes(content, threshold=1, cp_isolation=_ENCODINGS)
    if not fitting:
        raise DataError(f"{name} is not text in a known encoding. Save it as CSV UTF-8.")
    return min(fitting, key=lambda m: min(map(_ENCODINGS.index, m.could_be_from_charset))).output()


def is_web_page(content: bytes) -> bool:
    """Whether a server sent HTML in place of the file."""
    return bool(re.search(rb"(?i)<(!doctype html|html|head|body)[\s>]", content[:1000])) and (
        content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    )


def _check_size(name: str, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    check_bytes(name, size)
    if rows * columns > MAX_CELLS:
        raise past_limit(name, f"{MAX_CELLS:,} cells, empty ones included")
    if columns > MAX_COLUMNS:
        raise past_limit(name, f"{MAX_COLUMNS:,} columns")


def _delimited(name: str, content: bytes) -> CellGrid:
    if is_web_page(content):
        raise DataError(f"{name} is a web page, not a table. Download the file again.")
    content = as_utf8(name, content)
    separator, width = _separator(name, content[: 2**18].decode(errors="ignore"))
    _check_size(name, rows=max(content.count(b"\n"), content.count(b"\r")), columns=width)
    uneven: dict[int, str] = {}  # titles, notes and rows cut short

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number] = row.text
        return "skip"

    names = [str(column) for column in range(width)]
    even = pyarrow.csv.read_csv(
        io.BytesIO(content),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**22),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    numbers = np.arange(1, len(even) + len(uneven) + 1)
    widths = pd.Series(width, numbers, dtype="int32")
    cells = pa.table(list(map(_trimmed, even.columns)), names)
    if uneven:
        rows = list(csv.reader(uneven.values(), delimiter=separator, skipinitialspace=True))
        _check_size(name, rows=len(numbers), columns=max(map(len, rows)))
        widths[list(uneven)] = np.array(list(map(len, rows)), dtype="int32")
        cells = _merged(cells, rows, np.array(list(uneven)) - 1)
    grid = _frame(cells.columns, numbers)
    if "\n" in "".join(grid.iloc[-1]) and content.count(b'"') % 2:
        raise DataError(f"{name}, row {len(grid)}: a quotation mark is never closed. Remove it.")
    return CellGrid(grid, separator=separator, widths=widths)


def _merged(even: pa.Table, rows: list[list[str]], positions: np.ndarray) -> pa.Table:
    """A table with `rows` of other widths back at their `positions`."""
    columns = zip_longest(*rows, [""] * even.num_columns, fillvalue="")
    others = pa.table({str(n): _trimmed(column[:-1]) for n, column in enumerate(columns)})
    for name in others.column_names[even.num_columns :]:
        even = even.append_column(name, pa.repeat(pa.scalar("", pa.large_string()), len(even)))
    both = pa.concat_tables([even, others])
    order = np.insert(
        np.arange(len(even)), positions - np.arange(len(rows)), np.arange(len(even), len(both))
    )
    starts = np.flatnonzero(np.diff(order, prepend=-9) != 1)
    if len(starts) > 20:
        return both.take(order)
    lengths = np.diff(starts, append=len(order))  # titles and notes need no copy of the rest
    return pa.concat_tables(map(both.slice, order[starts], lengths))


def _separator(name: str, sample: str) -> tuple[str, int]:
    """The separator that splits most lines, and the usual number of fields."""
    lines = list(islice(filter(str.strip, sample.splitlines()), 400))
    if not lines:
        raise DataError(f"{name} is empty. Download or save it again.")
    data = [line for line in lines if re.search(r"\d\d", line)] or lines
    # A comma comes last, since it may be a decimal mark.
    for separator in (*filter(sample.__contains__, "\t;|"), ","):
        widths = [len(next(csv.reader([line], delimiter=separator))) for line in data]
        if 2 * sum(width > 1 for width in widths) > len(widths):
            break
    return separator, Counter(widths).most_common(1)[0][0]


def _sheets(name: str, content: bytes, sheet: str | None) -> Iterator[CellGrid]:
    if content.startswith(_ZIP):
        _check_unpacked(name, content)
    workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    titles = workbook.sheet_names
    if sheet is not None:
        titles = [title for title in titles if title.strip().lower() == sheet.strip().lower()]
    if not titles:
        raise OptionError(
            f"{name} has no sheet '{sheet}'. Choose `sheet` from {', '.join(workbook.sheet_names)}."
        )
    for title in titles:
        rows = workbook.get_sheet_by_name(title, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
        columns = [
            [str(cell).removesuffix(".0") if type(cell) is float else str(cell) for cell in column]
            for column in zip(*rows, strict=True)
        ]
        yield CellGrid(_frame(map(_trimmed, columns), np.arange(1, len(rows) + 1)), title)


def _check_unpacked(name: str, content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        _check_size(name, size=sum(part.file_size for part in archive.infolist()))
        for part in archive.namelist():
            # One stray cell far from the table makes the reader fill all the space between.
            with archive.open(part) as stream:
                if extent := _SHEET_EXTENT.search(stream.read(4096)):
                    letters = enumerate(reversed(extent[1]))
                    columns = sum((letter - 64) * 26**place for place, letter in letters)
                    _check_size(name, rows=int(extent[2]), columns=columns)


def _parquet(name: str, content: bytes) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(io.BytesIO(content))
    about = file.metadata
    size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    _check_size(name, size, about.num_rows, about.num_columns)
    return frame_grid(file.read().to_pandas())


def _stata(name: str, content: bytes) -> pd.DataFrame:
    try:
        return frame_grid(pd.read_stata(io.BytesIO(content)))
    except (ValueError, struct.error) as error:
        raise DataError(f"{name} is no whole Stata file. Save it again, or as CSV.") from error


def _text(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.PeriodDtype) and re.search("-(?!DEC)", column.dtype.name):
        column = column.dt.end_time.dt.normalize()  # a week's or a fiscal year's name would mislead
    if column.dtype.kind not in "fiuM" or isinstance(column.dtype, pd.SparseDtype):
        column = column.astype("str")
    cells = pa.array(column, from_pandas=True)
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    return cells.cast(pa.string()).fill_null("")


def _trimmed(cells: Sequence[str] | pa.ChunkedArray) -> pa.ChunkedArray:
    text = (
        cells
        if isinstance(cells, pa.ChunkedArray)
        else pa.chunked_array([cells], pa.large_string())
    )
    # As signed numbers, the bytes of spaces, quotes and all that is not ASCII are the lowest.
    contents = (np.frombuffer(chunk.buffers()[2] or b"", np.int8) for chunk in text.chunks)
    if all(content.min(initial=127) > ord('"') for content in contents):
        return text
    return pc.utf8_trim(text, ' \t\r\n\xa0\u200b\ufeff"')


def _frame(columns: Iterable[pa.ChunkedArray], rows: np.ndarray) -> pd.DataFrame:
    text = pd.api.types.pandas_dtype("str")
    arrays = (pd.arrays.ArrowStringArray(column, dtype=text) for column in columns)
    return pd.DataFrame(dict(enumerate(arrays)), index=rows, copy=False)
