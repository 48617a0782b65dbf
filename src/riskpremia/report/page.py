"""The structure that every report shares, and its self-contained HTML."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from importlib import resources
from importlib.metadata import version

import jinja2
import pandas as pd
from markupsafe import Markup

from riskpremia.data.source import Source
from riskpremia.estimation.bands import LEVEL
from riskpremia.report import theme
from riskpremia.report.chart import Chart
from riskpremia.report.chartdata import ChartData
from riskpremia.report.tables import Table
from riskpremia.results import plain

Content = str | Chart | Table
"""A paragraph of plain text, a chart with a title, or a table."""

_UNCREDITED = ("Data frame", "Yields from file", "User's file")


@dataclass(frozen=True)
class KeyFigure:
    """A headline number, already formatted with its unit, and a line of context."""

    label: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class Section:
    """A heading, listed in the page's contents, and what stands under it."""

    title: str
    blocks: Sequence[Content]


@dataclass(frozen=True, kw_only=True)
class Page:
    """A report, in reading order. All text is plain, and is escaped.

    Attributes
    ----------
    title
        As `page_title` makes it. What follows the first colon is set in smaller type.
    answer
        The result in a sentence or two. The terminal shows it too, with the figures and cautions.
    cautions
        What a reader must know before quoting the answer.
    provenance
        For each input, its labelled facts, as the data's `describe()` gives them.
    """

    title: str
    subtitle: str = ""
    answer: str
    figures: Sequence[KeyFigure] = ()
    cautions: Sequence[str] = ()
    sections: Sequence[Section] = ()
    method: Sequence[Content] = ()
    provenance: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    simulated: bool = False

    @property
    def charts(self) -> list[Chart]:
        return [block for block in self._blocks() if isinstance(block, Chart)]

    @property
    def tables(self) -> list[Table]:
        return [block for block in self._blocks() if isinstance(block, Table)]

    @property
    def credit(self) -> str:
        """The title, as it stands apart from the page and its banner: it owns up to simulation."""
        unsaid = self.simulated and "simulated" not in self.title.lower()
        return f"{self.title} (simulated data)" if unsaid else self.title

    def _blocks(self) -> Iterator[Content]:
        for section in self.sections:
            yield from section.blocks
        yield from self.method

    def to_html(self) -> str:
        """One file that opens without a network."""
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("riskpremia.report"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        environment.tests["table"] = lambda block: isinstance(block, Table)
        environment.filters["prose_columns"] = _prose_columns
        environment.filters["unrounded"] = lambda table: plain([table.header, *table.cells])
        return environment.get_template("page.html").render(
            page=self,
            data=ChartData(self.credit),
            theme=theme,
            embed=_embed,
            version=version("riskpremia"),
            today=long_date(date.today()),
        )


def page_title(subject: str, source: Source, day: date) -> str:
    """A title that names the market, the data and the date.

    For example, "Term premium: Euro area (European Central Bank), 3 March 2025".

    Parameters
    ----------
    subject
        What is estimated.
    source
        That of the main input. Its name, up to the first comma, says what the data are; data of no
        known publisher go by their files.
    day
        The date of the answer.
    """
    data = source.name.partition(", ")[0]
    if data in _UNCREDITED:
        files = [*source.files]
        data = " and ".join(files if len(files) < 3 else [files[0], f"{len(files) - 1} more files"])
    market = "" if data.startswith(f"{source.market} ") else source.market  # not twice
    about = f"{market} ({data})" if market and data else market or data
    return f"{subject}: {', '.join(filter(None, [about, long_date(day)]))}"


def band_text(row: pd.Series, name: str) -> str:
    """The limits of one estimate in a row: "90% band 0.12 to 0.85"."""
    return f"{LEVEL:.0%} band {row[f'{name}_lower']:z.2f} to {row[f'{name}_upper']:z.2f}"


def long_date(day: date) -> str:
    """A date as reports spell it: 3 March 2025."""
    return f"{day.day} {day:%B %Y}"


def _prose_columns(rows: Iterable[Sequence[str]]) -> set[int]:
    """The columns with long text, which wraps and is set from the left."""
    return {column for row in rows for column, cell in enumerate(row) if len(cell) > 24}


def _embed(name: str) -> Markup:
    """One of this package's scripts or style sheets, as it is."""
    return Markup(resources.files("riskpremia.report").joinpath(name).read_text(encoding="utf-8"))
