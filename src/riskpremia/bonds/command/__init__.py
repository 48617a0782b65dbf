"""`riskpremia termpremium`: yields split into expected short rates and term premia."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from riskpremia.bonds.inputs import (
    Floor,
    Hold,
    LongRunJudgement,
    PremiumPriorChoice,
    UncertaintyChoice,
    held_values,
    judgement,
)
from riskpremia.cli import options
from riskpremia.cli.events import EventInputs
from riskpremia.cli.inputs import SurveyInputs, with_inputs
from riskpremia.cli.options import model_option
from riskpremia.errors import OptionError

ModelName = Literal["auto", "survey", "yields", "shadow", "acm"]


@with_inputs
def termpremium(
    inputs: EventInputs,
    sample: options.Sample = False,
    start: options.Start = None,
    end: options.End = None,
    model: Annotated[
        ModelName,
        model_option(
            "Anchored by surveys, on yields alone, with a floor, or the New York Fed's "
            "regressions. Auto takes shadow for a curve that sat at a floor, and else survey if "
            "there are surveys."
        ),
    ] = "auto",
    factors: Annotated[
        int | None, model_option("1 to 6.", show_default="3; up to 5 for acm")
    ] = None,
    exact: Annotated[str | None, model_option("Yields seen without error: 2y,10y.", "LIST")] = None,
    convexity: Annotated[
        Literal["include", "exclude"] | None,
        model_option(
            "Whether the term premium includes convexity.", show_default="include; exclude for acm"
        ),
    ] = None,
    prior: PremiumPriorChoice = None,
    long_run: LongRunJudgement = None,
    policy_spread: Annotated[
        float | None,
        model_option(
            "For surveys of the policy rate: that rate less the 3-month yield.",
            "PERCENT",
            show_default="estimated",
        ),
    ] = None,
    hold: Hold = None,
    uncertainty: UncertaintyChoice = None,
    estimate_end: options.EstimateEnd = None,
    compare: Annotated[
        bool,
        model_option(
            "Also set the models side by side, with any published series.", name="--compare"
        ),
    ] = False,
    real_time: options.RealTime = False,
    bootstrap: options.Bootstrap = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    floor: Floor = None,
    episode: options.Episode = None,
    title: options.Title = None,
    out: options.Out = None,
    export: options.Export = None,
    quiet: options.Quiet = False,
) -> None:
    """Split the yield curve into expected short rates and term premia."""
    if isinstance(floor, Path) and model not in ("auto", "shadow"):
        raise OptionError(f"--model {model} knows no floor. Use --model shadow, or give a rate.")
    name = _model_name("shadow" if isinstance(floor, Path) else model, inputs)
    inputs.check_events()
    if sample:
        inputs.refuse_with_sample()
    if inputs.files and inputs.data:
        raise OptionError(
            "--data stands in for yields files. Leave it out, and name any surveys with --surveys."
        )
    beliefs: dict[str, Any] = {"long_run": judgement(long_run), "hold": held_values(hold)}
    if policy_spread is not None:
        beliefs["hold"]["spread[policy_rate]"] = policy_spread
    beliefs = {key: value for key, value in beliefs.items() if value}
    if name == "acm" and (exact or beliefs or prior not in (None, "none")):
        raise OptionError(
            "The ACM model has no likelihood. Leave out --exact, --prior, --long-run, --hold and "
            "--policy-spread."
        )
    if beliefs and real_time:
        raise OptionError(
            "--real-time uses only what was known on each date. Leave out --long-run, --hold and "
            "--policy-spread."
        )

    from riskpremia.bonds.command.run import Run
    from riskpremia.cli.outputs import delivery
    from riskpremia.data.maturities import parse_maturities
    from riskpremia.data.sources.us import DEFAULT_MATURITIES

    if exact and (inputs.maturities or (inputs.is_official_us and not sample)):
        listed = inputs.maturities or ",".join(f"{years}y" for years in DEFAULT_MATURITIES)
        inputs = replace(inputs, maturities=f"{listed},{exact}")  # only those listed are read
    settings = {
        "factors": factors,
        "maturities": inputs.years,
        "exact": parse_maturities(exact) if exact else None,
        "convexity": convexity,
        "prior": None if name == "acm" else prior,
        "uncertainty": uncertainty,
    }
    run = Run(
        inputs=inputs,
        sample=sample,
        start=start,
        end=end,
        estimate_end=estimate_end,
        name=name,
        auto=model == "auto",
        floor=floor,
        settings={key: value for key, value in settings.items() if value is not None},
        beliefs=beliefs,
        work={"seed": seed, "jobs": jobs, "scheduler": scheduler},
    )
    read = [*inputs.paths, *([floor] if isinstance(floor, Path) else [])]
    with delivery("termpremium", out, export, quiet, read, title, simulated=sample) as deliver:
        fit, notes = run.estimate()
        report = inputs.with_event_study(run.report(fit, notes, bootstrap, episode), (start, end))
        if compare:
            report = run.with_comparison(report, fit)
        deliver(run.with_real_time(report, fit) if real_time else report)


def _model_name(model: ModelName, inputs: SurveyInputs) -> ModelName:
    has_surveys = inputs.has_surveys
    if model == "survey" and not has_surveys:
        raise OptionError("Your yields come without surveys. Add --surveys, or use --model yields.")
    if model in ("yields", "acm") and inputs.survey_files:
        raise OptionError(f"--model {model} reads no surveys. Leave out it or --surveys.")
    return model if model != "auto" else "survey" if has_surveys else "yields"
