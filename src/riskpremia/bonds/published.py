"""Official term premia, to set beside ours. Nothing is ever estimated on them."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from riskpremia.data.parsing.files import File
from riskpremia.data.parsing.table import read_table
from riskpremia.data.sources import us
from riskpremia.errors import DataError

_KIM_WRIGHT, _ACM = "Board (Kim-Wright)", "New York Fed (ACM)"
# By name, the files that may hold it: file, sheet, column.
_SERIES: dict[str, list[tuple[str, str | None, str]]] = {
    _KIM_WRIGHT: [("THREEFYTP10.csv", None, "THREEFYTP10")],
    _ACM: [
        ("ACMTermPremium.xls", "ACM Daily", "ACMTP10"),
        ("acm_published_monthly.csv", None, "ACMTP10"),
    ],
}


@dataclass(frozen=True, eq=False)
class Published:
    """A published premium in percent, and which of our models it resembles."""

    premium: pd.Series
    model: str
    includes_convexity: bool
    maturity: float = 10


def published_premia(data: File | None = None) -> dict[str, Published]:
    """The Board's and the New York Fed's 10-year premia, by name, so far as they are at hand.

    Parameters
    ----------
    data
        A folder with the publishers' files. Without one, they are downloaded.
    """
    found = {}
    for name, places in _SERIES.items():
        for file_name, sheet, column in places:
            if file := published_file(file_name, data):
                premium = read_table(file, sheet=sheet).series(column)
                found[name] = Published(premium, "acm" if name == _ACM else "survey", name != _ACM)
                break
    return found


def published_file(file_name: str, data: File | None) -> Path | None:
    """A published file from `data`, or a folder "published" beside it; without `data`, downloaded.

    None if it is not to be had, since no estimate depends on it.
    """
    if data is None and file_name == "acm_published_monthly.csv":  # an export, with no address
        return None
    beside = [] if data is None else [Path(data).expanduser().resolve().parent / "published"]
    for folder in (data, *beside):
        with suppress(DataError):
            return us.path(file_name, folder)
    return None
