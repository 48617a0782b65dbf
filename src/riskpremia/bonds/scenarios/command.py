"""`riskpremia scenarios`: paths of the whole curve from a saved bond model."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument

from riskpremia.cli import options
from riskpremia.cli.options import data_option, model_option, output_option
from riskpremia.errors import OptionError


def scenarios(
    model: Annotated[
        Path | None,
        Argument(metavar="MODEL.json", help="A saved bond model.", show_default=False),
    ] = None,
    sample: Annotated[
        bool, data_option("Run on a model of simulated data.", name="--sample")
    ] = False,
    given: Annotated[
        list[str] | None,
        data_option(
            "Future yields that every path must meet: a file, or 3m=2@2026-06. Repeatable.",
            "FILE|CONDITION",
        ),
    ] = None,
    bonds: Annotated[
        Path | None, data_option("Bonds to value, with columns maturity, coupon and face.", "FILE")
    ] = None,
    date_order: options.DateOrder = None,
    paths: Annotated[int, model_option("How many.", "N")] = 10_000,
    years: Annotated[float, model_option("How far.", "Y")] = 10,
    tolerance: Annotated[
        float,
        model_option(
            "The standard deviation within which conditions hold, unless they give their own.",
            "POINTS",
            show_default="exactly",
        ),
    ] = 0,
    measure: Annotated[
        Literal["physical", "pricing"],
        model_option("What may happen, or paths for valuing payoffs."),
    ] = "physical",
    horizon: Annotated[
        float | None, model_option("For which bonds are held.", "YEARS", show_default="1")
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    maturities: Annotated[
        str | None,
        output_option("The yields to write: 3m,2y,10y.", "LIST", show_default="the benchmarks"),
    ] = None,
    write_paths: Annotated[bool, output_option("Write every path to paths.parquet.")] = True,
    title: options.Title = None,
    out: options.Out = None,
    export: options.Export = None,
    quiet: options.Quiet = False,
) -> None:
    """Draw paths of the whole yield curve, free or given some yields, and value bonds on them."""
    if sample == (model is not None):
        raise OptionError("Give either the model.json that termpremium wrote, or --sample.")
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
            raise OptionError(f"{model} is no model of bonds. Give one that termpremium wrote.")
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
                horizon=min(1, drawn.horizons[-1]) if horizon is None else horizon,
                write_paths=write_paths,
            )
        )
