"""Finished replications on disk, so that an interrupted run can resume. No pickles."""

import io
import json
import shutil
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np

from riskpremia.estimation.packing import pack, unpack
from riskpremia.files import cache_folder, write_atomically


@dataclass(frozen=True)
class Failure:
    """Why a replication gave no result."""

    cause: str


@dataclass(frozen=True)
class Checkpoint:
    """A folder of .npz files, each with some outcomes. A cache that fails only costs time."""

    folder: Path

    @classmethod
    def of(cls, task: object, seed: int) -> Self:
        """The checkpoint of every run with this task's content and this seed."""
        import joblib

        key = joblib.hash((version("riskpremia"), seed, _content(task)))
        return cls(cache_folder() / "checkpoints" / key)

    def read(self) -> dict[int, Any]:
        outcomes: dict[int, Any] = {}
        for path in self.folder.glob("*.npz"):
            with suppress(OSError, EOFError, ValueError, TypeError, LookupError, BadZipFile):
                outcomes |= _read_part(path)
        return outcomes

    def add(self, outcomes: Mapping[int, Any]) -> int:
        """Keep those that can be packed, and say how many they are. Others will be run again."""
        arrays: list[np.ndarray] = []
        packed = {}
        for index, outcome in outcomes.items():
            with suppress(TypeError):
                packed[index] = pack(outcome, arrays)
        buffer = io.BytesIO()
        np.savez(buffer, *arrays, outcomes=json.dumps(packed).encode())
        try:
            write_atomically(self.folder / f"{uuid.uuid4().hex}.npz", buffer.getvalue())
        except OSError:
            return 0
        return len(packed)

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def same(first: Any, second: Any) -> bool:
    """Whether two outcomes would be kept alike, bit for bit."""

    def bits(outcome: Any) -> tuple[str, list[bytes]]:
        arrays: list[np.ndarray] = []
        return json.dumps(pack(outcome, arrays)), [array.tobytes() for array in arrays]

    try:
        return bits(first) == bits(second)
    except TypeError:
        return False


def _read_part(path: Path) -> dict[int, Any]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as part:
        arrays = [part[f"arr_{number}"] for number in range(len(part) - 1)]
        packed = json.loads(part["outcomes"].item())
    return {int(index): unpack(outcome, arrays) for index, outcome in packed.items()}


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
