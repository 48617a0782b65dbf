"""The folder of outputs: which files in it are ours, and replacing them all or none."""

import hashlib
import html
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from filelock import FileLock

from riskpremia.errors import OptionError
from riskpremia.files import Writer

MANIFEST = ".riskpremia-files"
"""A line for each file that was written here: its SHA-256 digest, two spaces and its name."""

_SIMULATED = re.compile(rb'"simulated":\s*true')

# Release 0.1 kept no manifest. These are its names, with what the first line of each holds.
_FIRST_RELEASE = {
    "series.csv": "term_premium|rstar|expected_return|risk_premium_factor|_return,",
    "summary.json": "",
    "report.html": "",
    "model.json": "",
    "tables.xlsx": "",
    "comparison.csv": "^date,.*spread",
    "real_time.csv": "term_premium|rstar",
    "forecasts.csv": "random_walk",
    "smoothed.csv": "risk_premium_factor",
    "survey_horizons.csv": "^released,",
    "events.csv": "rstar_change",
    "intraday.csv": "rstar",
    "affine_comparison.csv": "^date,",
    "ranking.csv": "^market,rank,",
    "correlations_expected_*.csv": "^market,",
    "random_starts.csv": "loglikelihood",
    "out_of_sample.csv": "^date,",
    "sweep_*.csv": "r_squared_",
    "beliefs.csv": "growth",
}
_SAME_RUN = 5  # seconds between the first file of a run and its last


def locked(folder: Path) -> AbstractContextManager[object]:
    """Wait for other runs on this folder, and make them wait. A thread may nest it."""
    return FileLock(folder.resolve() / ".riskpremia.lock", is_singleton=True)


def own_files(folder: Path) -> dict[str, str]:
    """The files here that a run of ours wrote and nobody has changed since, with their digests."""
    if not (folder / MANIFEST).is_file():
        found = _of_first_release(folder)
        return {path.relative_to(folder).as_posix(): _digest(path) for path in found}
    own = {}
    for line in (folder / MANIFEST).read_text("utf-8", "replace").splitlines():
        digest, _, name = line.partition("  ")
        with suppress(OSError, ValueError):
            if _lies_in(folder, name) and _digest(folder / name) == digest:
                own[name] = digest
    return own


def replace_together(folder: Path, files: Mapping[str, bytes | Writer]) -> None:
    """Write `files`, and remove those of earlier runs that are not among them: all, or nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    drafts = folder / ".riskpremia-drafts"
    with locked(folder):
        summary = files.get("summary.json")
        simulated = isinstance(summary, bytes) and bool(_SIMULATED.search(summary))
        spare_real_model(folder, simulated=simulated, saves_model="model.json" in files)
        earlier = own_files(folder)
        outdated = dict.fromkeys(earlier.keys() - files.keys())
        shutil.rmtree(drafts, ignore_errors=True)  # a killed run may have left it
        drafts.mkdir()
        try:
            ready = {name: _streamed(data, drafts / name) for name, data in files.items()}
            # Both sets are listed, and first, so that a killed run leaves no file of ours unlisted.
            listed = [*earlier.items(), *((name, _digest(data)) for name, data in ready.items())]
            manifest = "".join(f"{digest}  {name}\n" for name, digest in sorted(set(listed)))
            _apply(folder, {MANIFEST: manifest.encode(), **outdated, **ready}, drafts)
        finally:
            shutil.rmtree(drafts, ignore_errors=True)
        for parent in {(folder / name).parent for name in outdated} - {folder}:
            with suppress(OSError):  # unless it is empty
                parent.rmdir()


def _streamed(content: bytes | Writer, draft: Path) -> bytes | Path:
    if isinstance(content, bytes):
        return content
    content(draft)
    return draft


def _apply(folder: Path, changes: Mapping[str, bytes | Path | None], drafts: Path) -> None:
    """Replace each named file, or for None remove it. On any failure, put the old ones back."""
    steps = [
        (folder / name, None if content is None else drafts / f"new-{n}", drafts / f"old-{n}")
        for n, (name, content) in enumerate(changes.items())
    ]
    done: list[tuple[Path, Path]] = []
    try:
        for (target, new, old), content in zip(steps, changes.values(), strict=True):
            if target.is_dir():
                raise OptionError(f"{target} is a folder. Move it, or write elsewhere.")
            if target.exists():
                shutil.copy2(target, old)
            if new is not None:
                if isinstance(content, Path):
                    content.replace(new)
                with new.open("ab") as file:
                    file.write(content if isinstance(content, bytes) else b"")
                    file.flush()
                    os.fsync(file.fileno())
        for target, new, old in steps:
            if new is None:
                target.unlink()
            else:
                target.parent.mkdir(exist_ok=True)
                new.replace(target)
            done.append((target, old))
    except BaseException as error:
        for changed, old in reversed(done):
            if old.exists():
                old.replace(changed)
            else:
                changed.unlink()
        if isinstance(error, OSError):
            remedy = "Check the disk"
            if isinstance(error, PermissionError):
                remedy = "If it is open in another program, such as Excel, close it"
            raise type(error)(
                f"Cannot replace {target}: {error.strerror}. {remedy}, and run again. The earlier "
                "outputs are as they were."
            ) from error
        raise


def spare_real_model(folder: Path, *, simulated: bool, saves_model: bool) -> None:
    """A model of real data gives way only to another: refuse any other results for its folder."""
    model = folder / "model.json"
    if saves_model and not simulated:
        return
    if model.is_file() and not _SIMULATED.search(model.read_bytes()):
        these = "are simulated" if simulated else "have no model to take its place"
        raise OptionError(
            f"{model} was estimated on real data, and these results {these}. Write them to "
            "another folder."
        )


def _lies_in(folder: Path, name: str) -> bool:
    """Whether a name is of a plain file inside the folder, reached by no link and no '..'."""
    path = folder.resolve() / name
    return path.resolve() == path and path.is_relative_to(folder.resolve()) and path.is_file()


def _of_first_release(folder: Path) -> Iterator[Path]:
    """The last run's files: of its names and headings, and not modified since its summary."""
    summary, page = folder / "summary.json", folder / "report.html"
    if not summary.is_file() or b'"written_by": "riskpremia 0.1.' not in summary.read_bytes()[:80]:
        return
    patterns = dict(_FIRST_RELEASE)
    text = page.read_text("utf-8", "replace") if page.is_file() else ""
    for title in re.findall("<(?:figcaption|summary)><strong>([^<]*)", text):
        name = re.sub("[^a-z0-9]+", "-", html.unescape(title).lower())[:60].strip("-")
        for form in ("charts/{}.png", "charts/{}.svg", "charts/{}.pdf", "tables/{}.tex"):
            patterns |= {form.format(name): "", form.format(f"{name}_[1-9]*"): ""}
    written = summary.stat().st_mtime
    for pattern, heading in patterns.items():
        for path in folder.glob(pattern):
            plain = _lies_in(folder, path.relative_to(folder).as_posix())
            if plain and abs(path.stat().st_mtime - written) <= _SAME_RUN:
                with path.open(errors="replace") as file:
                    if re.search(heading, file.readline(100_000)):
                        yield path


def _digest(content: bytes | Path) -> str:
    if isinstance(content, Path):
        with content.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return hashlib.sha256(content).hexdigest()
