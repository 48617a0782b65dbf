"""`riskpremia update`: a saved model on new data, with its parameters frozen."""

import gc
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from riskpremia.cli import options
from riskpremia.cli.inputs import SurveyInputs, with_inputs
from riskpremia.cli.options import data_option, output_option
from riskpremia.errors import DataError, OptionError, StaleDataError
from riskpremia.families import Family, families, family_of

if TYPE_CHECKING:
    import pandas as pd

    from riskpremia.results import Fit


@dataclass(frozen=True)
class UpdateInputs(SurveyInputs):
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="FILE",
            help="New data: the latest rows or the whole history. Without any: official data.",
            show_default=False,
        ),
    ] = None
    maturities: Annotated[str | None, Option("--maturities", hidden=True)] = None


def update(
    model: Annotated[Path, Argument(metavar="MODEL.json", help="A saved model.")],
    inputs: UpdateInputs,
    sample: options.Sample = False,
    end: Annotated[
        str | None, data_option("Leave out later data, the saved model's too.", "DATE")
    ] = None,
    max_age: Annotated[
        int | None,
        data_option(
            "If the data end longer ago than this, write nothing and exit with 7.", "DAYS", min=0
        ),
    ] = None,
    since: Annotated[str | None, output_option("Also give the change since then.", "DATE")] = None,
    previous: Annotated[
        Path | None,
        output_option(
            "An earlier estimate: split the revision from it into data and parameters.", "OLD.json"
        ),
    ] = None,
    seed: options.Seed = 0,
    episode: options.Episode = None,
    title: options.Title = None,
    out: options.Out = None,
    export: options.Export = None,
    quiet: options.Quiet = False,
    **own: Any,
) -> None:
    """Apply a saved model to new data, and say what moved. Nothing is estimated again."""
    if inputs.maturities:
        raise OptionError("A saved model keeps its maturities. Leave out --maturities.")
    if sample:
        inputs.refuse_with_sample()

    import riskpremia as rp
    from riskpremia.cli.outputs import delivery, output_folder, warn
    from riskpremia.data.dates import span
    from riskpremia.folder import locked
    from riskpremia.studies.updating import with_news

    folder = output_folder("update", out)
    # A model that is updated in place must not change between this run's reading and its writing.
    in_place = (folder / "model.json").resolve() == model.expanduser().resolve()
    lock = locked(folder) if in_place and folder.is_dir() else nullcontext()
    read = [*inputs.paths, *(path for path in own.values() if isinstance(path, Path))]
    read += [previous] if previous and previous != model else []
    with delivery("update", out, export, quiet, read, simulated=sample) as deliver, lock:
        fit = saved = rp.load(model)
        family, data = family_of(saved), saved.main_data
        reading, shaping = _split(own, family)
        if sample and not data.source.simulated:
            raise OptionError(
                "This model holds real data, which --sample cannot continue. Give files."
            )
        if taken_back := data.dates[-1] > span(None, end)[1]:
            fit = saved.until(end)
        truth = family.sample(seed) if sample else None
        if truth is not None:
            fit = fit.continued({n: getattr(truth, n).between(None, end) for n in fit.datasets})
        elif inputs.paths or inputs.data or reading or not (previous or taken_back):
            if data.source.simulated:
                raise OptionError("This model holds simulated data. Continue it with --sample.")
            _refuse_future(fit.main_data.dates)
            fit = family.update(fit, inputs, end, **reading)
        stale = _staleness(fit, end, max_age)
        report = rp.make_report(
            fit, title=title, episodes=episode, **family.update_report(truth), **shaping
        )
        before = saved if previous is None else rp.load(previous)
        deliver(with_news(report, before, since=since, stale=stale, frozen=previous is None))
    for sentence in stale if quiet else ():
        warn(sentence)


def command() -> Callable[..., None]:
    """`update` as Typer should see it: with every family's `update_options` in place of `**own`."""
    offered = {n: o for family in families().values() for n, o in family.update_options.items()}
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in offered.items()
    ]
    *shared, _ = inspect.signature(update).parameters.values()
    shown: Any = _without_collection()(update)
    shown.__signature__ = inspect.Signature([*shared, *added])
    return with_inputs(shown)


@contextmanager
def _without_collection() -> Iterator[None]:
    """An update is brief and makes little garbage; looking for it would take a tenth of the run."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _split(own: dict[str, Any], family: Family) -> tuple[dict[str, Any], dict[str, Any]]:
    """The family's own options that were given: those for reading data, and for its report."""
    given = {name: value for name, value in own.items() if value is not None}
    if foreign := [name for name in given if name not in family.update_options]:
        raise OptionError(f"--{foreign[0].replace('_', '-')} is not for this model. Leave it out.")
    shaping = {*family.remembered, *family.not_remembered}
    reading = {name: given.pop(name) for name in list(given) if name not in shaping}
    return reading, given


def _refuse_future(dates: "pd.DatetimeIndex") -> None:
    """Release 0.1 saved mistyped years. A period in progress may bear the date of its end."""
    if (dates[-1].date() - date.today()).days > dates.diff().median().days + 1:
        raise DataError(
            f"The saved model runs to {dates[-1]:%Y-%m-%d}, which is in the future. Take it back "
            "with --end, and the last date that is right."
        )


def _staleness(fit: "Fit", end: str | None, max_age: int | None) -> list[str]:
    from riskpremia.data.dates import span
    from riskpremia.studies.staleness import too_old

    today = min(date.today(), span(None, end)[1].date())
    old = too_old(fit.main_data.dates, today, max_age)
    if old and max_age is not None:
        raise StaleDataError(f"{old[0]} Fetch newer data, or raise --max-age.")
    return [] if fit.main_data.source.simulated else old + family_of(fit).stale(fit)
