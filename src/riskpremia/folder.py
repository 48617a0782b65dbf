"""The folder of outputs, whose files are replaced together."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from riskpremia.errors import OptionError


def replace_together(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write drafts beside their targets, then rename them all at once, under a lock."""
    folder.mkdir(parents=True, exist_ok=True)
    drafts = folder / ".riskpremia-drafts"
    with FileLock(folder / ".riskpremia.lock"):
        drafts.mkdir(exist_ok=True)  # a killed run may have left it
        try:
            for number, (name, content) in enumerate(files.items()):
                if (folder / name).is_dir():
                    raise OptionError(f"{folder / name} is a folder. Move it, or write elsewhere.")
                (folder / name).parent.mkdir(exist_ok=True)
                with (drafts / str(number)).open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
            for number, name in enumerate(files):
                (drafts / str(number)).replace(folder / name)
        finally:
            shutil.rmtree(drafts, ignore_errors=True)
