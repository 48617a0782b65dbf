"""`riskpremia update`: a saved model on new data, with its parameters frozen."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from typer import Argument, Option

from riskpremia.bonds.command import Floor
from riskpremia.cli import options
from riskpremia.cli.inputs import SurveyInputs, with_inputs
from riskpremia.cli.options import DATA, OUTPUT
from riskpremia.data.choices import Compounding
from riskpremia.errors import DataError, OptionError, StaleDataError

if TYPE_CHECKING:
    from riskpremia.data.curve import Curve
    from riskpremia.data.surveys import Surveys

_TERM_PREMIUM = ("affine", "acm")


@dataclass(frozen=True)
class UpdateInputs(SurveyInputs):
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="FILE",
            help="New data: the latest rows or the whole history. Without any: official US data.",
            show_default=False,
        ),
    ] = None
    maturities: Annotated[str | None, Option("--maturities", hidden=True)] = None


@with_inputs
def update(
    model: Annotated[Path, Argument(metavar="MODEL.json", help="A saved model.")],
    inputs: UpdateInputs,
    sample: options.Sample = False,
    end: options.End = None,
    max_age: Annotated[
        int | None,
        Option(
            metavar="DAYS",
            min=0,
            help="If the data end longer ago than this, write nothing and exit with 7.",
            rich_help_panel=DATA,
        ),
    ] = None,
    since: Annotated[
        str | None,
        Option(metavar="DATE", help="Also give the change since then.", rich_help_panel=OUTPUT),
    ] = None,
    previous: Annotated[
        Path | None,
        Option(
            metavar="OLD.json",
            help="An earlier estimate: split the revision from it into data and parameters.",
            rich_help_panel=OUTPUT,
        ),
    ] = None,
    floor: Floor = None,
    seed: options.Seed = 0,
    out: options.Out = None,
    export: options.Export = None,
    quiet: options.Quiet = False,
) -> None:
    """Apply a saved model to new data, and say what moved. Nothing is estimated again."""
    if inputs.maturities:
        raise OptionError("A saved model keeps its maturities. Leave out --maturities.")
    if sample:
        inputs.refuse_with_sample()

    import riskpremia as rp
    from riskpremia.cli.outputs import delivery, warn
    from riskpremia.data.dates import span
    from riskpremia.studies.updating import with_news

    with delivery("update", out, export, quiet, inputs.paths) as deliver:
        saved = rp.load(model)
        before = saved if previous is None else rp.load(previous)
        if floor is not None and saved.kind not in _TERM_PREMIUM:
            raise OptionError("--floor is for term premium models. Leave it out.")
        extras: dict[str, Any] = {} if floor is None else {"floor": floor}
        if saved.kind == "present_value":
            extras["checks"] = False
        if sample:
            fit, truth = _on_sample(saved, seed, end)
            extras |= truth
        elif previous and not (inputs.paths or inputs.data):
            fit = saved
        else:
            fit = _on_new_data(saved, inputs, end)
        if (last := _data(fit).dates[-1]) > span(None, end)[1]:
            raise OptionError(f"The model already runs to {last:%Y-%m-%d}. Give a later --end.")
        stale = _staleness(fit, end, max_age)
        deliver(with_news(rp.make_report(fit, **extras), before, since=since, stale=stale))
    for sentence in stale if quiet else ():
        warn(sentence)


def _on_sample(saved: Any, seed: int, end: str | None) -> tuple[Any, dict[str, Any]]:
    """The fit on more of the simulated data, and the option that shows its report the truth."""
    import riskpremia as rp

    if not _data(saved).source.simulated:
        raise OptionError("This model holds real data, which --sample cannot continue. Give files.")
    names = {"affine": "termpremium", "acm": "termpremium", "present_value": "valuation"}
    sample = getattr(rp.samples, names.get(saved.kind, saved.kind))(seed)
    new = [_data(sample).between(None, end)]
    if getattr(saved, "surveys", None) is not None:
        new.append(sample.surveys.between(None, end))
    if saved.kind == "present_value":
        return saved.update(*new), {"sample": sample}
    return saved.update(*new), {"truth": sample.truth if saved.kind == "rstar" else sample}


def _on_new_data(saved: Any, inputs: SurveyInputs, end: str | None) -> Any:
    if _data(saved).source.simulated:
        raise OptionError("This model holds simulated data. Continue it with --sample.")
    held = getattr(saved, "surveys", None)
    if held is None and inputs.survey_files:
        raise OptionError("This model reads no surveys. Leave out --surveys.")
    if saved.kind == "present_value":
        from riskpremia.valuation.command import reread

        if not inputs.files:
            raise OptionError("No new data were given. Name the files after the model.")
        layout = {name: getattr(inputs, name) for name in ("sheet", "date_column", "date_order")}
        if inputs != UpdateInputs(files=inputs.files, **layout):
            raise OptionError(
                "A valuation remembers its columns. Give only --sheet, --date-column and "
                "--date-order."
            )
        return saved.update(reread(saved, inputs.files, end=end, **layout))
    curve = _own_curve(saved.curve, inputs) if inputs.files else _us_curve(saved, inputs.data)
    if held is None:
        return saved.update(curve.between(None, end))
    return saved.update(curve.between(None, end), _surveys(held, inputs, end))


def _us_curve(saved: Any, data: Path | None) -> "Curve":
    """The official curve, put together as it was for the model."""
    from riskpremia.data.sources import us

    held = saved.curve
    if "feds200628.csv" not in held.source.files:
        raise OptionError(
            "This model was estimated on your own yields. Name the new file after the model."
        )
    if saved.kind == "acm":
        return us.acm_curve(data)
    bills = any(name.upper().startswith("DTB") for name in held.source.files)
    return us.curve(data, start=held.dates[0], maturities=held.maturities, bills=bills)


def _own_curve(held: "Curve", inputs: SurveyInputs) -> "Curve":
    """Read new files as the model's were read, except where they or the user say otherwise."""
    was = held.source
    if was.units != "percent" and not inputs.units:
        inputs = replace(inputs, units=was.units)  # type: ignore[arg-type]
    if was.quote == "Svensson parameters":
        inputs = replace(inputs, maturities=",".join(f"{m:.8f}y" for m in held.maturities))
    curve = inputs.curve()
    if (curve.source.quote, curve.source.compounding) == (was.quote, was.compounding):
        return curve
    if curve.source.name in (was.name, "Yields from file"):  # no other publisher is recognised
        quote = inputs.quote or ("par" if was.quote == "par" else None)
        known = next((word for word in get_args(Compounding) if word == was.compounding), None)
        curve = replace(inputs, quote=quote, compounding=inputs.compounding or known).curve()
    if ("par" in curve.source.quote.split()) != ("par" in was.quote.split()):
        raise DataError(
            f"The new yields are quoted as {curve.source.quote}, and the model's as {was.quote}, "
            "so they are another curve. Give the same curve, or estimate the model again."
        )
    return curve


def _surveys(held: "Surveys", inputs: SurveyInputs, end: str | None) -> "Surveys | None":
    """The user's new surveys, or else the SPF's if both they and the curve are official."""
    from riskpremia.data.sources import spf, us

    if inputs.survey_files:
        return inputs.surveys(end, held.series)
    if held.source.name != spf.spf_source(()).name or (inputs.files and not inputs.data):
        return None
    return us.surveys(inputs.data, series=held.series).between(None, end)


def _staleness(fit: Any, end: str | None, max_age: int | None) -> list[str]:
    from riskpremia.data.dates import span
    from riskpremia.studies.staleness import lagging, too_old

    data, today = _data(fit), min(date.today(), span(None, end)[1].date())
    if max_age is not None and (old := too_old(data.dates, today, max_age)):
        raise StaleDataError(f"{old[0]} Fetch newer data, or raise --max-age.")
    if data.source.simulated:
        return []
    notes = too_old(data.dates, today, max_age)
    return notes + (lagging(data, getattr(fit, "surveys", None)) if hasattr(fit, "curve") else [])


def _data(holder: Any) -> Any:
    """The curve of a bond model's fit or sample, or the prices and payouts of a valuation's."""
    return holder.curve if hasattr(holder, "curve") else holder.data
