"""Every way that numbers, and their absence, are spelled."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from riskpremia.arrays import Array
from riskpremia.errors import CellError

_MISSING = pa.array(
    spelling
    for mark in (
        *("", ".", "..", "...", "-", "--", "–", "—", ":", "NA", "N/A", "N.A.", "NaN", "ND", "NC"),
        *("NULL", "None", "<NA>", "#N/A", "#NV", "-999.99", "-999", "-9999", "-99.99"),
    )
    for spelling in (mark, mark.lower(), mark.upper())
)
_SPACE = " \xa0\u202f\u2009"
NUMBER = rf"\(?[-+−–]?([$€£¥] ?)?(\d[\d.,'’{_SPACE}]*|[.,]\d+)([eE][-+]?\d+)?[{_SPACE}]?[%$€£¥]?\)?"
_PLAIN = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
# By decimal mark: numbers whose thousands are separated, and numbers that can have no other mark.
_GROUPED = {
    ".": r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?",
    ",": r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?",
}
_SHOWS = {
    mark: rf"[{mark}](?:\d\d?|\d{{4,}})(?:\D|$)|(?:^\D?0?|\d{{4}}|[{other}]\d{{3}})[{mark}]\d"
    rf"|[{other}]\d{{3}}[{other}]"
    for mark, other in (".,", ",.")
}


def decimal_mark(cells: pd.Series, separator: str) -> str | None:
    """A table's decimal mark, from a sample of its cells and its separator; None if either may be.

    1,234 and 1.234 show nothing. A file separated by semicolons may well use a decimal comma.
    """
    numbers = cells[cells.str.fullmatch(NUMBER)]
    if shown := _marks_shown(numbers):
        return shown if len(shown) == 1 else None
    unclear = separator == ";" or (separator != "," and numbers.str.contains(",").any())
    return None if unclear else "."


def parse_numbers(
    cells: pd.Series, *, thousands: bool = True, table_mark: Callable[[], str | None] = lambda: "."
) -> Array:
    """Text cells as numbers, NaN for the usual marks of a missing value.

    With `thousands` false the numbers are known to be small, so 1,234 has a decimal comma.
    Otherwise `table_mark` gives the decimal mark where the cells themselves do not show it.
    """
    text = pa.array(cells)
    text = pc.if_else(pc.is_in(text, _MISSING), None, text)
    try:
        values = text.cast(pa.float64())
        if thousands and not pc.any(pc.match_substring_regex(text, _SHOWS["."])).as_py():
            raise pa.ArrowInvalid  # 150.100 may be a hundred and fifty thousand
    except pa.ArrowInvalid:
        values = _tidied(pd.Series(text, dtype="str"), thousands, table_mark).cast(pa.float64())
    numbers = np.array(values, dtype=float)
    _refuse(np.isinf(numbers))
    return numbers


def _tidied(cells: pd.Series, thousands: bool, table_mark: Callable[[], str | None]) -> pa.Array:
    if not cells.str.isascii().all():
        cells = cells.str.normalize("NFKC").str.replace("[−–]", "-", regex=True)
    cells = cells.mask(cells.str.startswith("#N/"))  # Excel's in any language, and Bloomberg's
    cells = cells.str.replace(r"^\((\d*[.,].+)\)$", r"-\1", regex=True)  # an accountant's minus
    cells = cells.str.replace(r"^\+|\s*%$|\s*[$€£¥]\s*", "", regex=True)
    if thousands:
        cells = cells.str.replace(r"[ '’](\d{3})\b", r"\1", regex=True)
        grouped = {mark: cells.str.fullmatch(pattern) for mark, pattern in _GROUPED.items()}
        mark: str | None = _marks_shown(cells)[-1:]
        if not mark and (either := grouped["."] | grouped[","]).any():
            # Beside 987 and no 987.5, 1,234 has a thousands separator.
            beside = cells.str.fullmatch(r"\d{3}").any() and grouped["."].any()
            if (mark := table_mark() or ("." if beside else None)) is None:
                raise CellError(
                    int(either.argmax()),
                    "may have decimals or a thousands separator. Save the file with commas "
                    "between the columns, decimal points and no thousands separators.",
                )
        if mark:
            cells = cells.mask(grouped[mark], cells.str.replace(".,".replace(mark, ""), ""))
    cells = cells.str.replace(",", ".")
    _refuse((cells.notna() & ~cells.str.fullmatch(_PLAIN)).to_numpy())
    return pa.array(cells)


def _marks_shown(numbers: pd.Series) -> str:
    return "".join(mark for mark, pattern in _SHOWS.items() if numbers.str.contains(pattern).any())


def _refuse(wrong: np.ndarray) -> None:
    if wrong.any():
        raise CellError(
            int(wrong.argmax()), "is not a number. Correct it, or leave the cell empty."
        )
