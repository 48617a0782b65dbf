"""Every way that numbers, and their absence, are spelled."""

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
NUMBER = r"[-+−–]?(\d[\d.,' ]*|[.,]\d+)([eE][-+]?\d+)? ?%?"
_PLAIN = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_COMMAS_GROUP = r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"
_DOTS_GROUP = r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"


def parse_numbers(cells: pd.Series, *, thousands: bool = True) -> Array:
    """Text cells as numbers, NaN for the usual marks of a missing value.

    With `thousands` false the numbers are known to be small, so 1,234 has a decimal comma.
    """
    text = pa.array(cells)
    missing = pc.is_in(text, _MISSING)
    text = pc.if_else(missing, None, text)
    try:
        values = text.cast(pa.float64())
    except pa.ArrowInvalid:
        values = _tidied(pd.Series(text, dtype="str"), thousands).cast(pa.float64())
    numbers = np.array(values, dtype=float)
    _refuse(np.isinf(numbers))
    return numbers


def _tidied(cells: pd.Series, thousands: bool) -> pa.Array:
    if not cells.str.isascii().all():
        cells = cells.str.normalize("NFKC").str.replace("[−–]", "-", regex=True)
    cells = cells.mask(cells.str.startswith("#N/"))  # Excel's in any language, and Bloomberg's
    cells = cells.str.replace(r"^\((\d+[.,].+)\)$", r"-\1", regex=True)  # an accountant's minus
    cells = cells.str.replace(r"^\+|\s*%$", "", regex=True)
    if thousands:
        cells = cells.str.replace(r"[ '’](\d{3})\b", r"\1", regex=True)
    commas = cells.str.contains(",", regex=False)
    grouped = cells.str.fullmatch(_COMMAS_GROUP) & thousands
    if (commas & ~grouped).any():
        if thousands:
            cells = cells.mask(cells.str.fullmatch(_DOTS_GROUP), cells.str.replace(".", ""))
        cells = cells.str.replace(",", ".")
    elif commas.any():
        if not cells.str.contains(r"\.|,.*,|^\d{3}$").any():
            raise CellError(
                int(commas.argmax()),
                "may have a decimal comma or a thousands separator. "
                "Save the numbers with a decimal point and no separator.",
            )
        cells = cells.str.replace(",", "")
    _refuse((cells.notna() & ~cells.str.fullmatch(_PLAIN)).to_numpy())
    return pa.array(cells)


def _refuse(wrong: np.ndarray) -> None:
    if wrong.any():
        raise CellError(
            int(wrong.argmax()), "is not a number. Correct it, or leave the cell empty."
        )
