"""Finished replications on disk, so that an interrupted run can resume. No pickles."""

import io
import shutil
import uuid
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any, Self
from zipfile import BadZipFile

import joblib
import numpy as np

from riskpremia.files import cache_folder, write_atomically

Outcome = dict[str, np.ndarray] | str
"""The arrays of one replication, or why it failed."""


@dataclass(frozen=True)
class Checkpoint:
    """A folder of .npz files, each with some outcomes. A cache that fails only costs time."""

    folder: Path

    @classmethod
    def of(cls, task: object, seed: int) -> Self:
        """The checkpoint of every run with this task's content and this seed."""
        key = joblib.hash((version("riskpremia"), seed, _content(task)))
        return cls(cache_folder() / "checkpoints" / key)

    def read(self) -> dict[int, Outcome]:
        outcomes: dict[int, Outcome] = {}
        for path in self.folder.glob("*.npz"):
            with suppress(OSError, EOFError, ValueError, BadZipFile):
                outcomes |= _read_part(path)
        return outcomes

    def add(self, outcomes: Mapping[int, Outcome]) -> None:
        arrays: dict[str, Any] = {}
        for index, outcome in outcomes.items():
            if isinstance(outcome, str):
                arrays[str(index)] = outcome
            else:
                arrays |= {f"{index}/{name}": value for name, value in outcome.items()}
        buffer = io.BytesIO()
        np.savez(buffer, **arrays)
        with suppress(OSError):
            write_atomically(self.folder / f"{uuid.uuid4().hex}.npz", buffer.getvalue())

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _read_part(path: Path) -> dict[int, Outcome]:
    outcomes: dict[int, Any] = defaultdict(dict)
    with path.open("rb") as file, np.load(file, allow_pickle=False) as part:
        for entry, value in part.items():
            index, succeeded, name = entry.partition("/")
            if succeeded:
                outcomes[int(index)][name] = value
            else:
                outcomes[int(index)] = str(value)
    return outcomes


def _content(value: Any) -> Any:
    """What identifies a task: its functions' names and its arguments, less anything they cache."""
    if isinstance(value, partial):
        return _content([value.func, value.args, value.keywords])
    if isinstance(value, MethodType):
        return _content([value.__func__, value.__self__])
    if isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        captured = _content([cell for cell in cells if cell is not value])
        return value.__module__, value.__qualname__, value.__code__.co_code, captured
    if isinstance(value, list | tuple):
        return [_content(item) for item in value]
    if isinstance(value, Mapping):
        return [(key, _content(item)) for key, item in value.items()]
    if is_dataclass(value) and not isinstance(value, type):
        return type(value).__qualname__, [_content(getattr(value, f.name)) for f in fields(value)]
    return value
