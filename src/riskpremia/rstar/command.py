"""`riskpremia rstar`: the natural rate and long-run inflation expectations."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

from riskpremia.cli import options
from riskpremia.cli.events import numbers, within
from riskpremia.cli.inputs import with_inputs
from riskpremia.cli.options import computing_option, model_option
from riskpremia.errors import DataError, OptionError
from riskpremia.rstar.inputs import RstarInputs

if TYPE_CHECKING:
    from riskpremia.data.curve import Curve

_US_MATURITIES = (0.25, 0.5, 1.0, 2.0, 3.0, 5.0, 7.0, 10.0)


@with_inputs
def rstar(
    inputs: RstarInputs,
    start: options.Start = None,
    end: options.End = None,
    sample: options.Sample = False,
    method: Annotated[
        Literal["tracking", "paper"] | None,
        model_option(
            "Follow the surveys as they come out, or the paper's regression on yields alone.",
            show_default="tracking, unless you choose --bandwidths",
        ),
    ] = None,
    bandwidths: Annotated[
        str,
        model_option(
            "Of the regression: averaged, leave-one-out, linear, or one per yield: 1,2,0.5.", "RULE"
        ),
    ] = "averaged",
    blue_chip: Annotated[
        bool, model_option("The surveys are Blue Chip's, dated by publication.", name="--blue-chip")
    ] = False,
    estimate_end: options.EstimateEnd = None,
    real_time: options.RealTime = False,
    affine: Annotated[bool, model_option("Compare with affine term structure models.")] = True,
    bootstrap: options.Bootstrap = None,
    affine_bootstrap: Annotated[
        int,
        computing_option(
            "Block-bootstrap draws for the affine models' bands.",
            "N",
            min=0,
            show_default="bands from standard errors",
        ),
    ] = 0,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    episode: options.Episode = None,
    title: options.Title = None,
    out: options.Out = None,
    export: options.Export = None,
    quiet: options.Quiet = False,
) -> None:
    """The natural rate r* and long-run inflation expectations, from yields and surveys.

    --maturities are the yields to regress on, by default 6m,5y,10y.
    """
    inputs.check(sample)
    if affine_bootstrap and not affine:
        raise OptionError("--affine-bootstrap is for the affine models. Leave out --no-affine.")

    from riskpremia.cli.outputs import delivery
    from riskpremia.data.maturities import in_years
    from riskpremia.data.parsing.spf import SERIES
    from riskpremia.report.families import make_report
    from riskpremia.rstar.model import NaturalRateModel
    from riskpremia.rstar.sample import simulate_sample

    regressors = inputs.years or NaturalRateModel.maturities
    model = NaturalRateModel(regressors, numbers(bandwidths), blue_chip, method)
    typed = in_years(re.split("[,;]", inputs.maturities)) if inputs.maturities else []
    if model.rule == "fixed" and typed != sorted(typed):
        raise OptionError("--bandwidths go from the shortest yield up. List --maturities so too.")
    work: dict[str, Any] = {"seed": seed, "jobs": jobs, "scheduler": scheduler}
    with delivery("rstar", out, export, quiet, inputs.paths, title, simulated=sample) as deliver:
        known = simulate_sample(seed) if sample else None
        curve = known.curve.between(start, end) if known else _curve(inputs, start, end)
        surveys = known.surveys.between(None, end) if known else inputs.surveys(end, SERIES, start)
        fit = model.fit(curve, surveys, estimate_end=estimate_end)

        omissions: list[str] = []
        parts: dict[str, Any] = {"truth": known and known.truth, "omissions": omissions}
        if known:
            quotes, events = (within(rows, (start, end)) for rows in (known.quotes, known.events))
            parts |= inputs.from_quotes(fit, quotes, events)
        else:
            parts["published"] = inputs.other_estimates(omissions)
            parts |= inputs.events_or_us(fit, (start, end), curve, omissions)
        if real_time:
            from riskpremia.studies import realtime

            parts["history"] = realtime.real_time(model, fit.curve, fit.surveys, **work)
        if affine:
            from riskpremia.rstar.comparison import compare_with_affine

            try:
                parts["comparison"] = compare_with_affine(fit, curve, affine_bootstrap, **work)
            except DataError as error:
                omissions.append(str(error))
        deliver(make_report(fit, episodes=episode, draws=bootstrap, **work, **parts))


def _curve(inputs: RstarInputs, start: str | None, end: str | None) -> "Curve":
    """The whole curve: the regressors, and the maturities that other parts of the report need."""
    maturities = {*_US_MATURITIES, *(inputs.years or ())}
    whole = replace(inputs, maturities=None)
    return whole.curve(start, end, us_start="1990", maturities=maturities, bills=False)
