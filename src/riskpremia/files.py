"""Where files are kept, and writing them so that a reader never sees half of one."""

import os
import uuid
from collections.abc import Callable
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """The folder for downloads and checkpoints: `RISKPREMIA_CACHE`, or the platform's own."""
    return Path(os.environ.get("RISKPREMIA_CACHE") or platformdirs.user_cache_dir("riskpremia"))


Writer = Callable[[Path], None]
"""Writes a file that is too large to hold in memory."""


def write_atomically(path: Path, content: bytes | str | Writer) -> None:
    """Replace `path` with `content` in one step; on any failure the old file stays."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        if callable(content):
            content(draft)
        else:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
