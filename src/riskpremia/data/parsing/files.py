"""The files that a user means by paths, folders, patterns and zip archives, and their bytes."""

import io
import os
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from riskpremia.errors import DataError, OptionError
from riskpremia.folder import own_files

File = str | os.PathLike[str]
Located = Path | zipfile.Path  # a file, or a member of an archive

MAX_BYTES = 256 * 2**20
SUFFIXES = {".csv", ".tsv", ".txt", ".xls", ".xlsx", ".xlsm", ".parquet", ".dta"}


def list_files(paths: Iterable[File | Iterable[File]]) -> list[Located]:
    """The files meant by paths, lists of paths, folders, archives, and unexpanded patterns."""
    files = [file for path in dict.fromkeys(list_paths(paths)) for file in _members(path)]
    if not files:
        raise DataError("There are no CSV, Excel, Parquet or Stata files there. Check the path.")
    return files


def located(path: File | Located) -> Located:
    return path if isinstance(path, zipfile.Path) else Path(path).expanduser()


def read_bytes(path: File | Located, most: int | None = None) -> bytes:
    """A file's content, if it is within the size limit, or else its first `most` bytes."""
    file = located(path)
    try:
        size = file.stat().st_size if isinstance(file, Path) else 0  # a pipe has none
        check_bytes(file.name, most or size)
        with file.open("rb") as stream:
            content = stream.read(most or size or MAX_BYTES + 1)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise DataError(f"{path} is damaged or locked. Download it again.") from error
    check_bytes(file.name, len(content))
    return content


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise past_limit(name, f"{MAX_BYTES >> 20} MB, counted unpacked")


def past_limit(name: str, limit: str) -> DataError:
    return DataError(f"{name} is past the limit of {limit}. Keep only the rows and columns needed.")


def inputs_among(folder: Path, files: Iterable[Path]) -> list[Path]:
    """All but hidden files, spreadsheets' lock files, and the outputs of earlier runs."""
    outputs = own_files(folder)
    return sorted(f for f in files if not f.name.startswith((".", "~$")) and f.name not in outputs)


def list_paths(paths: Iterable[File | Iterable[File]]) -> list[Path]:
    """As `list_files`, but archives stay whole."""
    files = []
    for given in paths:
        if isinstance(given, pd.DataFrame | io.IOBase) or not isinstance(
            given, Iterable | os.PathLike
        ):
            raise OptionError(
                "Give the paths of files. For a data frame use rp.Curve or rp.Surveys."
            )
        if not isinstance(given, str | os.PathLike):
            files += list_paths(given)
        elif (path := Path(given).expanduser()).is_dir():
            files += inputs_among(path, (f for f in path.iterdir() if f.suffix.lower() in SUFFIXES))
        elif "*" in path.name:
            files += inputs_among(path.parent, path.parent.glob(path.name))
        else:
            files.append(path)
    return files


def _members(path: Path) -> list[Located]:
    if path.suffix.lower() != ".zip":
        return [path]
    try:
        archive = zipfile.ZipFile(io.BytesIO(read_bytes(path)))
    except zipfile.BadZipFile:
        raise DataError(f"{path.name} is no whole zip archive. Download it again.") from None
    archive.filename = str(path)
    check_bytes(path.name, sum(member.file_size for member in archive.infolist()))
    members = (zipfile.Path(archive, name) for name in sorted(archive.namelist()))
    return [m for m in members if Path(m.name).suffix.lower() in SUFFIXES and m.name[0] != "."]
