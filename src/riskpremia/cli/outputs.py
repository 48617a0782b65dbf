"""How every command shows progress, writes its folder and prints its answer."""

import logging
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TaskID
from rich.table import Table

from riskpremia.cli.wording import as_options, page_with_options
from riskpremia.data.parsing.files import list_paths
from riskpremia.errors import DataError, OptionError
from riskpremia.folder import own_files, spare_real_model
from riskpremia.progress import listen
from riskpremia.report.document import Report, export_formats
from riskpremia.report.families import naming_left_out, titled
from riskpremia.report.moves import CHANGES
from riskpremia.report.page import Page

_USUAL_FILES = ("series.csv", "summary.json", "report.html", "model.json")


@contextmanager
def delivery(
    command: str,
    out: Path | None,
    export: list[str] | None,
    quiet: bool,
    inputs: Iterable[Path | None] = (),
    title: str | None = None,
    *,
    simulated: bool = False,
    saves_model: bool = True,
) -> Iterator[Callable[[Report], None]]:
    """Surround a command's work, and give it the function that delivers its report.

    The folder and the formats are checked first, so that a slip does not cost a long run.
    """
    folder = output_folder(command, out)
    formats = export_formats(export or ())
    _check_writable(folder)
    spare_real_model(folder, simulated=simulated, saves_model=saves_model)
    read = _listed(inputs)
    _check_spares(read, folder, [*_USUAL_FILES, *(own_files(folder) if read else ())])
    delivered: list[Report] = []

    def deliver(report: Report) -> None:
        if "left_out" not in report.summary:
            report = naming_left_out(report, *(report.fit.datasets.values() if report.fit else ()))
        report = titled(replace(report, page=page_with_options(report.page)), title)
        _check_spares(read, folder, [*report.attachments, *(f"tables.{form}" for form in formats)])
        report.write(folder, formats)
        delivered.append(report)

    try:
        with _progress(quiet), _notices(quiet), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: warn(str(message))
            yield deliver
    except KeyboardInterrupt as interrupt:
        notes = getattr(interrupt, "__notes__", [])
        _console(stderr=True).print("Interrupted.", *notes, soft_wrap=True)
        raise
    if not quiet:
        for report in delivered:
            _print_answer(report.page, folder)


def output_folder(command: str, out: Path | None) -> Path:
    """Where a command writes."""
    return (out or Path(f"riskpremia-{command}")).expanduser()


def warn(message: str) -> None:
    """One line on standard error, even under `--quiet`."""
    _console(stderr=True).print(f"Warning: {as_options(message)}", soft_wrap=True)


def _console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def _listed(inputs: Iterable[Path | None]) -> list[Path]:
    """The files that will be read, those in folders and behind patterns included."""
    files = []
    for given in filter(None, inputs):
        with suppress(DataError):  # an empty folder, which its reader will speak of
            files += list_paths([given])
    return [file for file in files if file.is_file()]


def _check_spares(inputs: list[Path], folder: Path, names: Iterable[str]) -> None:
    targets = [folder / name for name in names if (folder / name).exists()]
    for path in inputs:
        if any(map(path.samefile, targets)):
            raise OptionError(f"The outputs would replace the input {path}. Choose another --out.")


def _check_writable(folder: Path) -> None:
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise OptionError(
            f"Cannot write in {folder}: {error.strerror}. Choose another --out."
        ) from error


class _Notices(logging.Handler):
    """Prints each thing that the library says of its work, once."""

    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self.said:
            self.said.add(message)
            _console().print(message, style="dim", soft_wrap=True)


@contextmanager
def _notices(quiet: bool) -> Iterator[None]:
    logger, handler = logging.getLogger("riskpremia"), _Notices()
    level = logger.level
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


@contextmanager
def _progress(quiet: bool) -> Iterator[None]:
    """A bar for each piece of work in hand, on a terminal only: logs stay clean."""
    console = _console(stderr=True)
    if quiet or not console.is_terminal:
        yield
        return
    tasks: dict[str, TaskID] = {}
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True) as bars:
        idle = bars.add_task("Working", total=None)

        def show(work: str, done: int, total: int) -> None:
            if work not in tasks:
                tasks[work] = bars.add_task(work, completed=done)
            bars.update(tasks[work], completed=done, total=total)
            if done >= total:
                bars.remove_task(tasks.pop(work))
            bars.update(idle, visible=not tasks)

        with listen(show):
            yield


def _print_answer(page: Page, folder: Path) -> None:
    console = _console()
    console.print(page.credit, style="bold")
    console.print(page.answer, end="\n\n", soft_wrap=not console.is_terminal)
    figures = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    figures.add_column()
    figures.add_column(justify="right", style="bold", no_wrap=True)
    figures.add_column(style="dim")
    for figure in page.figures:
        figures.add_row(figure.label, figure.value, figure.note)
    console.print(figures, "")
    for table in page.tables:
        if table.title == CHANGES:
            header, rows = ["Change, bp", *table.header[1:]], table.rows
            if len(header) > 6:  # too wide, so a row for each series
                header, _, *rows = map(list, zip(header, *rows, strict=True))
            console.print(_grid(header, rows), "")
        elif table.printed:
            console.print(table.title, style="bold")
            console.print(_grid(table.header, table.rows), "")
    for caution in page.cautions:
        console.print(f"Note: {caution}", style="yellow", soft_wrap=not console.is_terminal)
    console.print(f"Report: {folder / 'report.html'}", soft_wrap=True)


def _grid(header: list[str], rows: list[list[str]]) -> Table:
    table = Table(box=None, header_style="dim", padding=(0, 0, 0, 2))
    table.add_column(header[0], no_wrap=True)
    for heading in header[1:]:
        table.add_column(heading, justify="right")
    for row in rows:
        table.add_row(*row)
    return table
