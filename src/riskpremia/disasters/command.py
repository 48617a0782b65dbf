"""`riskpremia disasters`: the equity premium when investors learn about rare disasters."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from riskpremia.cli import options
from riskpremia.cli.options import computing_option, data_option, model_option
from riskpremia.errors import OptionError

if TYPE_CHECKING:
    from riskpremia.disasters.model import DisasterModel

_US_SOURCE = "US Bureau of Economic Analysis, through FRED: PCECCA over B230RC0A052NBEA"


def disasters(
    severity_floor: Annotated[
        float | None,
        model_option("The worst severity that agents come to believe, such as -0.065.", "X"),
    ] = None,
    severity_ceiling: Annotated[float | None, model_option("The mildest one.", "X")] = None,
    calibration: Annotated[Path | None, model_option("Parameters, as a TOML file.", "FILE")] = None,
    settings: Annotated[
        list[str] | None,
        model_option(
            "Change a parameter: --set risk_aversion=7.5. Repeat it for more.",
            "NAME=X",
            name="--set",
        ),
    ] = None,
    sweep: Annotated[
        list[str] | None,
        model_option(
            "Also solve at these values: --sweep severity_floor=-0.05,-0.07,-0.1.", "NAME=X,Y"
        ),
    ] = None,
    robustness: Annotated[bool, model_option("Solve the paper's Tables 4 and 5 too.")] = True,
    consumption: Annotated[
        Path | None,
        data_option(
            "Follow beliefs and prices along these levels of real consumption per head.", "FILE"
        ),
    ] = None,
    column: Annotated[str | None, data_option("The file's column of consumption.", "NAME")] = None,
    population: Annotated[str | None, data_option("A column to divide it by.", "NAME")] = None,
    sheet: options.Sheet = None,
    date_column: options.DateColumn = None,
    date_order: options.DateOrder = None,
    keep_outliers: Annotated[
        bool,
        data_option(
            "Accept a large move that looks like a typing error or a change of base.",
            name="--keep-outliers",
        ),
    ] = False,
    us: Annotated[
        bool, data_option("Follow US consumption per head since 1929.", name="--us")
    ] = False,
    data: Annotated[
        Path | None, data_option("The same, from the publisher's files in this folder.", "DIR")
    ] = None,
    sample: options.Sample = False,
    start: options.Start = None,
    end: options.End = None,
    paths: Annotated[int, computing_option("Simulated paths of 60 years.", "N")] = 10_000,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    title: options.Title = None,
    out: options.Out = None,
    export: options.Export = None,
    quiet: options.Quiet = False,
) -> None:
    """The equity premium when investors learn about rare disasters (Lu and Siemer, 2013).

    It needs no data. With no options, it sets the paper's tables beside its model, solved as
    printed and with a calibrated floor on believed severity.
    """
    from riskpremia.cli.outputs import delivery
    from riskpremia.disasters import consumption as consumption_data
    from riskpremia.disasters.report.tables import premium_table
    from riskpremia.disasters.sample import simulate_sample
    from riskpremia.report.families import make_report

    sources = sum([consumption is not None, us or data is not None, sample])
    if sources > 1:
        raise OptionError("Give only one of --consumption, --us (or --data) and --sample.")
    if consumption is None and any([column, population, sheet, date_column, date_order]):
        raise OptionError("An option names a part of a file, but there is none. Add --consumption.")
    if not sources and (start or end):
        raise OptionError("--start and --end cut a series. Add --consumption, --us or --sample.")
    bounds = {"severity_floor": severity_floor, "severity_ceiling": severity_ceiling}
    model = _model(calibration, settings or [], bounds)
    sweeps = _assignments("--sweep", sweep or [])

    read = [consumption, calibration]
    with delivery(
        "disasters", out, export, quiet, read, title, simulated=sample, saves_model=False
    ) as deliver:
        levels, truth, source = None, None, {}
        if consumption is not None:
            levels = consumption_data.read_consumption(
                consumption,
                column=column,
                population=population,
                sheet=sheet,
                date_column=date_column,
                date_order=date_order,
                start=start,
                end=end,
                keep_outliers=keep_outliers,
            )
            source = {"File": consumption.name}
        elif sample:
            truth = simulate_sample(seed)
            levels, source = truth["consumption"], {"Source": "Simulated from Table 1"}
        elif sources:
            levels, source = consumption_data.us_consumption(data), {"Source": _US_SOURCE}
        study = model.study(
            None if levels is None else consumption_data.between(levels, start, end),
            robustness=robustness,
            sweeps=sweeps,
            paths=paths,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
        )
        deliver(make_report(study, source=source, truth=truth))
        if not quiet:
            print(premium_table(study), end="\n\n")


def _model(
    calibration: Path | None, settings: list[str], bounds: dict[str, float | None]
) -> "DisasterModel":
    """Table 1, changed by the file and then by the options."""
    from riskpremia.disasters.model import DisasterModel, read_calibration

    changes = {name: bound for name, bound in bounds.items() if bound is not None}
    for name, values in _assignments("--set", settings).items():
        if len(values) > 1 or name in changes:
            raise OptionError(
                f"{name} has more than one value. Give one, with a decimal point, or use --sweep."
            )
        changes[name] = values[0]
    model = DisasterModel() if calibration is None else read_calibration(calibration)
    return model.changed(changes)


def _assignments(option: str, texts: list[str]) -> dict[str, list[float]]:
    """The numbers given to each name in texts such as "ies=1.5,2"."""
    found: dict[str, list[float]] = {}
    for text in texts:
        name, _, values = text.partition("=")
        try:
            numbers = [float(value) for value in values.split(",")]
        except ValueError:
            raise OptionError(
                f"{option} {text} is not a name and numbers. Write it like risk_aversion=7.5."
            ) from None
        found.setdefault(name.strip().replace("-", "_"), []).extend(numbers)
    return found
