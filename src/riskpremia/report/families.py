"""From a fit of any family to its report."""

from dataclasses import replace
from typing import Any

from riskpremia.data.source import LeftOut, name_left_out
from riskpremia.data.surveys import Surveys
from riskpremia.families import family_of
from riskpremia.report.document import Report, extended
from riskpremia.report.episodes import Episodes, with_episodes
from riskpremia.results import Fit


def make_report(
    fit: Any, *, title: str | None = None, episodes: Episodes | None = None, **options: Any
) -> Report:
    """The report that the fit's command writes; `.write(folder)` saves it.

    Parameters
    ----------
    fit
        A fitted model, or a `DisasterStudy`.
    title
        The heading of the page, in place of the one that is made from the data.
    episodes
        For a bond model or r*: periods whose changes to split, such as ["2023-07-19:2023-10-19"].
    **options
        Those of the model's report, which its page in the manual lists. The title, and options
        that shape the answer, such as `floor` and `bootstrap`, are saved with the model: its later
        reports keep them, unless they are given again.
    """
    family = family_of(fit)
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(fit, Fit):
        options = fit.recalled_options() | options
        saved_title = options.pop("title", None)
        title = saved_title if title is None else title
    report = with_episodes(family.report(fit, **options), episodes or ())
    if report.fit is not None:
        kept = {name: _saved(options[name]) for name in family.remembered if name in options}
        report = replace(report, fit=report.fit.remembering(**kept))
    held = report.fit.datasets.values() if report.fit else ()
    datasets = [*held, *(given for given in options.values() if isinstance(given, Surveys))]
    return titled(naming_left_out(report, *datasets), title)


def _saved(option: Any) -> Any:
    return option.to_dict() if hasattr(option, "to_dict") else option


def naming_left_out(report: Report, *datasets: Any) -> Report:
    """The report with what its data leave out or guess among its cautions, and in its summary.

    Cells of further data from before the first data begin would not have been used anyway.
    """
    cells: list[LeftOut] = []
    for data in datasets:
        since = "" if data is datasets[0] else f"{datasets[0].dates[0]:%Y-%m-%d}"
        cells += [cell for cell in data.source.left_out if cell.date >= since]
    cells = sorted(dict.fromkeys(cells), key=lambda cell: cell.date)
    named = [f"Left out: {sentence}" for sentence in _briefly(cells)]
    if named:
        named[-1] += " To use outliers as they are, give `keep_outliers=True`."
    named += dict.fromkeys(guess for data in datasets for guess in data.source.guesses)
    return extended(report, {"left_out": cells}, cautions=[*named, *report.page.cautions])


def titled(report: Report, title: str | None) -> Report:
    """The report under the user's title, which its model remembers. An empty one is forgotten."""
    if title is None:
        return report
    page = replace(report.page, title=title or report.page.title)
    return replace(report, page=page, fit=report.fit and report.fit.remembering(title=title))


def _briefly(cells: list[LeftOut]) -> list[str]:
    """Many whole dates make one sentence, lest they bury the other cautions."""
    whole = [cell.date for cell in cells if cell.series is None]
    if len(whole) < 4:
        return name_left_out(cells)
    dates = ", ".join(["..."] * (len(whole) > 12) + whole[-12:])
    return [
        *name_left_out([cell for cell in cells if cell.series is not None]),
        f"{len(whole):,} whole dates that the data around them contradict: {dates}. "
        "Their rows and the reasons are under left_out in summary.json.",
    ]
