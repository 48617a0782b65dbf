"""`riskpremia scenarios`: paths of the whole curve from a saved bond model."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from riskpremia.cli import options
from riskpremia.cli.inputs import DateOrder
from riskpremia.cli.options import DATA, MODEL, OUTPUT
from riskpremia.errors import OptionError


def scenarios(
    model: Annotated[
        Path | None,
        Argument(metavar="MODEL.json", help="A saved bond model.", show_default=False),
    ] = None,
    sample: Annotated[
        bool, Option("--sample", help="Run on a model of simulated data.", rich_help_panel=DATA)
    ] = False,
    given: Annotated[
        list[str] | None,
        Option(
            metavar="FILE|CONDITION",
            help="Future yields that every path must meet: a file, or 3m=2@2026-06. Repeatable.",
            rich_help_panel=DATA,
        ),
    ] = None,
    bonds: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Bonds to value, with columns maturity, coupon and face.",
            rich_help_panel=DATA,
        ),
    ] = None,
    date_order: DateOrder = None,
    paths: Annotated[int, Option(metavar="N", help="How many.", rich_help_panel=MODEL)] = 10_000,
    years: Annotated[float, Option(metavar="Y", help="How far.", rich_help_panel=MODEL)] = 10,
    tolerance: Annotated[
        float,
        Option(
            metavar="POINTS",
            help="The standard deviation within which conditions hold, unless they give their own.",
            show_default="exactly",
            rich_help_panel=MODEL,
        ),
    ] = 0,
    measure: Annotated[
        Literal["physical", "pricing"],
        Option(help="What may happen, or paths for valuing payoffs.", rich_help_panel=MODEL),
    ] = "physical",
    horizon: Annotated[
        float | None,
        Option(
            metavar="YEARS",
            help="For which bonds are held.",
            show_default="1",
            rich_help_panel=MODEL,
        ),
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    maturities: Annotated[
        str | None,
        Option(
            metavar="LIST",
            help="The yields to write: 3m,2y,10y.",
            show_default="the benchmarks",
            rich_help_panel=OUTPUT,
        ),
    ] = None,
    write_paths: Annotated[
        bool, Option(help="Write every path to paths.parquet.", rich_help_panel=OUTPUT)
    ] = True,
    title: options.Title = None,
    out: options.Out = None,
    export: options.Export = None,
    quiet: options.Quiet = False,
) -> None:
    """Draw paths of the whole yield curve, free or given some yields, and value bonds on them."""
    if sample == (model is not None):
        raise OptionError("Give either the model.json that `termpremium` wrote, or --sample.")
    if horizon is not None and bonds is None:
        raise OptionError("--horizon is how long bonds are held. Add --bonds, or use --years.")

    import riskpremia as rp
    from riskpremia.bonds.fit import BondFit
    from riskpremia.bonds.paths.conditions import is_inline
    from riskpremia.bonds.scenarios.report import report
    from riskpremia.cli.outputs import delivery
    from riskpremia.data.maturities import parse_maturities

    read = [model, bonds, *(Path(each) for each in given or () if not is_inline(each))]
    with delivery(
        "scenarios", out, export, quiet, read, title, simulated=sample, saves_model=False
    ) as deliver:
        if model is None:
            truth = rp.samples.termpremium(seed, every="ME")
        fit = rp.load(model) if model else rp.AffineModel().fit(truth.curve, truth.surveys)
        if not isinstance(fit, BondFit):
            raise OptionError(f"{model} is no model of bonds. Give one that `termpremium` wrote.")
        drawn = fit.scenarios(
            paths,
            years,
            given,
            seed,
            tolerance=tolerance,
            measure=measure,
            jobs=jobs,
            date_order=date_order,
        )
        deliver(
            report(
                drawn,
                maturities=parse_maturities(maturities) if maturities else None,
                bonds=None if bonds is None else fit.read_bonds(bonds, date_order=date_order),
                horizon=min(1, years) if horizon is None else horizon,
                write_paths=write_paths,
            )
        )
