"""Options that mean the same on every command. Those for reading curves are in `inputs`."""

from pathlib import Path
from typing import Annotated

from typer import Option

DATA, MODEL, COMPUTING, OUTPUT = "Data", "Model", "Computing", "Output"


def _episodes(episodes: list[str] | None) -> list[str] | None:
    """A slip in one should not cost a long run."""
    if episodes:
        from riskpremia.report.episodes import episode_limits

        episode_limits(episodes)
    return episodes


Out = Annotated[
    Path | None,
    Option(
        "--out",
        metavar="DIR",
        help="Folder for the report and its files.",
        show_default="riskpremia-COMMAND",
        rich_help_panel=OUTPUT,
    ),
]
Title = Annotated[
    str | None,
    Option(
        "--title",
        metavar="TEXT",
        help="The report's title. Updates keep it.",
        rich_help_panel=OUTPUT,
    ),
]
Export = Annotated[
    list[str] | None,
    Option(
        "--export",
        metavar="FORMATS",
        help="Also write charts as png, svg or pdf, and tables as tex or xlsx: --export png,tex.",
        rich_help_panel=OUTPUT,
    ),
]
Episode = Annotated[
    list[str] | None,
    Option(
        "--episode",
        metavar="FROM:TO",
        help="Also split the change between two dates: 2023-07-19:2023-10-19. Repeatable.",
        callback=_episodes,
        rich_help_panel=OUTPUT,
    ),
]
Quiet = Annotated[
    bool, Option("--quiet", "-q", help="Print only errors and warnings.", rich_help_panel=OUTPUT)
]
Sample = Annotated[
    bool,
    Option("--sample", help="Run on simulated data, and show the truth too.", rich_help_panel=DATA),
]
Start = Annotated[
    str | None,
    Option(
        "--start",
        metavar="DATE",
        help="Leave out earlier data: 1990, 1990Q3, 1990-07 or 1990-07-18.",
        rich_help_panel=DATA,
    ),
]
End = Annotated[
    str | None, Option("--end", metavar="DATE", help="Leave out later data.", rich_help_panel=DATA)
]
EstimateEnd = Annotated[
    str | None,
    Option(
        "--estimate-end",
        metavar="DATE",
        help="Estimate on data up to this date, then apply the model to the rest.",
        rich_help_panel=MODEL,
    ),
]
RealTime = Annotated[
    bool,
    Option(
        "--real-time",
        help="Also estimate at each month's end, on only what had been released by then.",
        rich_help_panel=MODEL,
    ),
]
Bootstrap = Annotated[
    int | None,
    Option(
        "--bootstrap",
        metavar="N",
        min=0,
        help="Estimate again on N artificial samples, for errors and bands.",
        rich_help_panel=COMPUTING,
    ),
]
Seed = Annotated[
    int, Option("--seed", min=0, help="Seed of every random draw.", rich_help_panel=COMPUTING)
]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs",
        min=1,
        help="Worker processes. Results do not depend on it.",
        show_default="all cores, for long work",
        rich_help_panel=COMPUTING,
    ),
]
Scheduler = Annotated[
    str | None,
    Option(
        "--scheduler",
        metavar="ADDRESS",
        help="Run replications on this Dask cluster.",
        rich_help_panel=COMPUTING,
    ),
]
