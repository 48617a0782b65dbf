"""Publishers' files: in a user's folder, or fetched into a cache that holds only readable ones."""

import datetime
import http.client
import re
import tempfile
import time
import urllib.error
import urllib.request
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from riskpremia.data.parsing.files import (
    MAX_BYTES,
    SUFFIXES,
    File,
    inputs_among,
    list_files,
    read_bytes,
)
from riskpremia.data.parsing.table import read_tables
from riskpremia.errors import DataError, DownloadError
from riskpremia.files import cache_folder, write_atomically

FRESH_SECONDS = 6 * 3600
SILENCE_SECONDS = 20.0
TOTAL_SECONDS = 300.0
RETRY_PAUSES = (1.0, 3.0)

_FRED = "fredgraph.csv"
_FAILURES = (OSError, http.client.HTTPException, DataError)


def check_numbers(download: Path) -> None:
    """Refuse an answer that is no table of dated numbers, or archive of such tables."""
    for file in list_files([download]):
        tables = read_tables(file)
        if not any(table.is_numeric(name) for table in tables for name in table.value_columns):
            raise DataError("the answer holds no numbers")


@dataclass(frozen=True)
class Publication:
    """The files that make up one set of data.

    Attributes
    ----------
    addresses
        Where each is downloaded from, by the name under which it is kept.
    mark
        A pattern in the name or the opening text, by which they are known in a user's folder.
    latest
        As `addresses`, for files of the last few days, which may fail without harm.
    check
        Raises a `DataError` for a download that is not what was asked for.
    """

    addresses: dict[str, str]
    mark: str
    latest: dict[str, str] = field(default_factory=dict)
    check: Callable[[Path], object] = check_numbers

    def files(self, data: File | None) -> list[Path]:
        """Those in the folder `data`, or else the downloaded ones."""
        if data is not None:
            if found := self.among(data):
                return found
            name, address = next(iter(self.addresses.items()))
            others = ", and its siblings likewise" * (len(self.addresses) > 1)
            raise DataError(f"{data} has no {name}. Save it there from {address}{others}")
        found = [fetch(address, name, self.check) for name, address in self.addresses.items()]
        for name, address in self.latest.items():
            try:
                found.append(fetch(address, name, self.check))
            except DownloadError:
                warnings.warn(f"Could not download {name}, with the latest days.", stacklevel=2)
        return found

    def among(self, data: File) -> list[Path]:
        """Those in a user's folder."""
        mark = re.compile(self.mark, re.IGNORECASE)
        return [
            file
            for file in files_below(data)
            if file.suffix.lower() in (*SUFFIXES, ".zip")
            and (mark.search(file.name) or mark.search(_opening(file)))
        ]


def files_below(data: File) -> Iterator[Path]:
    """The files of a folder, and then of its folders to two levels down."""
    if not (folder := Path(data).expanduser()).is_dir():
        raise DataError(f"{data} is not a folder. Give `data` the folder of publishers' files.")
    for place in chain([folder], *(folder.glob(f"{depth}/") for depth in ("[!.]*", "[!.]*/[!.]*"))):
        yield from inputs_among(place, filter(Path.is_file, place.glob("*")))


def download_notes(files: list[Path], data: File | None) -> tuple[str, ...]:
    return () if data else (f"Downloaded on {min(map(_downloaded_on, files))}.",)


def fetch(address: str, name: str, check: Callable[[Path], object] = check_numbers) -> Path:
    """The cached copy of `address`, renewed if it is more than six hours old.

    `check` raises a `DataError` for a file that is not what was asked for. If the download fails,
    an older copy serves, with a warning that gives its age.
    """
    cached = cache_folder() / "downloads" / name
    age = time.time() - cached.stat().st_mtime if cached.exists() else None
    if age is not None and abs(age) < FRESH_SECONDS:
        return cached
    try:
        content = _download(address, RETRY_PAUSES if age is None else ())
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder, name)
            draft.write_bytes(content)
            check(draft)
    except _FAILURES as error:
        cause = str(error).split(". ")[0].strip("<>")
        if age is None:
            raise DownloadError(
                f"Could not download {address} ({cause}), and there is no cached copy. Put "
                f"{name} in a folder and give it as `data`, or try the simulated `sample`."
            ) from error
        warnings.warn(
            f"Could not download {name} ({cause}). "
            f"Using the copy of {_downloaded_on(cached)}, {age / 86400:.1f} days old.",
            stacklevel=2,
        )
        return cached
    try:
        write_atomically(cached, content)
    except OSError as error:
        raise DownloadError(
            f"Cannot save {name} in {cached.parent}: {error.strerror}. "
            "Set RISKPREMIA_CACHE to a folder that you can write to."
        ) from error
    return cached


def _opening(file: Path) -> str:
    """The first words of a text file or a workbook."""
    opening = b""
    with suppress(
        DataError, zipfile.BadZipFile, zlib.error
    ):  # other files are none of our business
        if (opening := read_bytes(file, 4096)).startswith(b"PK"):
            with zipfile.ZipFile(file) as book:
                for part in {"xl/sharedStrings.xml", "xl/worksheets/sheet1.xml"} & {
                    *book.namelist()
                }:
                    opening += book.open(part).read(8192)
    return opening.decode("ascii", "ignore")


def _downloaded_on(cached: Path) -> datetime.date:
    return datetime.date.fromtimestamp(cached.stat().st_mtime)


def _download(address: str, pauses: tuple[float, ...]) -> bytes:
    for pause in pauses:
        try:
            return _download_once(address)
        except (OSError, http.client.HTTPException) as error:
            if isinstance(error, urllib.error.HTTPError) and error.code < 500 and error.code != 429:
                raise
            time.sleep(pause)
    return _download_once(address)


def _download_once(address: str) -> bytes:
    # urllib follows the system's proxy settings. The Board refuses its default User-Agent, and
    # FRED stalls on others.
    agent = f"riskpremia/{version('riskpremia')} (yield curve research; Python urllib)"
    request = urllib.request.Request(
        address, headers={} if _FRED in address else {"User-Agent": agent}
    )
    deadline, content = time.monotonic() + TOTAL_SECONDS, bytearray()
    with urllib.request.urlopen(request, timeout=SILENCE_SECONDS) as response:
        while chunk := response.read1(2**20):
            content += chunk
            if len(content) > MAX_BYTES or time.monotonic() > deadline:
                raise DataError("the answer does not end")
        if response.length:
            raise ConnectionError("the connection closed early")
    return bytes(content)
