"""Fetch a publisher's file into the cache, which only ever holds files that could be read."""

import datetime
import http.client
import tempfile
import time
import urllib.error
import urllib.request
import warnings
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from riskpremia.data.parsing.grid import MAX_BYTES
from riskpremia.errors import DataError, DownloadError
from riskpremia.files import cache_folder, write_atomically

FRESH_SECONDS = 6 * 3600
SILENCE_SECONDS = 20.0
TOTAL_SECONDS = 300.0
RETRY_PAUSES = (1.0, 3.0)

_FRED = "fredgraph.csv"
_FAILURES = (OSError, http.client.HTTPException, DataError)


def fetch(address: str, name: str, check: Callable[[Path], object]) -> Path:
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
                f"{name} in a folder and give --data FOLDER, or use simulated data with --sample."
            ) from error
        warnings.warn(
            f"Could not download {name} ({cause}). "
            f"Using the copy of {downloaded_on(cached)}, {age / 86400:.1f} days old.",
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


def downloaded_on(cached: Path) -> datetime.date:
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
