"""`riskpremia termpremium`: yields split into expected short rates and term premia."""

import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import BadParameter, Option

from riskpremia.cli import options
from riskpremia.cli.events import EventInputs
from riskpremia.cli.inputs import SurveyInputs, with_inputs
from riskpremia.cli.options import MODEL, OUTPUT
from riskpremia.errors import OptionError

if TYPE_CHECKING:
    from riskpremia.bonds.simulated import BondSample
    from riskpremia.data.curve import Curve
    from riskpremia.data.surveys import Surveys

ModelName = Literal["survey", "yields", "acm"]


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise BadParameter("Give a rate in percent, such as 0 or -0.5.")
    return value


Floor = Annotated[
    float | None,
    Option(
        "--floor",
        metavar="PERCENT",
        help="For term premia: give the probability of rates below this, and mark dates near it.",
        show_default="0",
        callback=_finite,
        rich_help_panel=OUTPUT,
    ),
]


@with_inputs
def termpremium(
    inputs: EventInputs,
    sample: options.Sample = False,
    start: options.Start = None,
    end: options.End = None,
    model: Annotated[
        ModelName | None,
        Option(
            help="Anchored by surveys, on yields alone, or the New York Fed's regressions.",
            show_default="survey, if there are surveys",
            rich_help_panel=MODEL,
        ),
    ] = None,
    factors: Annotated[
        int | None, Option(help="1 to 6.", show_default="3; up to 5 for acm", rich_help_panel=MODEL)
    ] = None,
    exact: Annotated[
        str | None,
        Option(metavar="LIST", help="Yields seen without error: 2y,10y.", rich_help_panel=MODEL),
    ] = None,
    convexity: Annotated[
        Literal["include", "exclude"] | None,
        Option(
            help="Whether the term premium includes convexity.",
            show_default="include; exclude for acm",
            rich_help_panel=MODEL,
        ),
    ] = None,
    estimate_end: options.EstimateEnd = None,
    compare: Annotated[
        bool,
        Option(
            "--compare",
            help="Also set the three models side by side, with any published series.",
            rich_help_panel=MODEL,
        ),
    ] = False,
    real_time: options.RealTime = False,
    bootstrap: options.Bootstrap = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    floor: Floor = None,
    title: options.Title = None,
    out: options.Out = None,
    export: options.Export = None,
    quiet: options.Quiet = False,
) -> None:
    """Split the yield curve into expected short rates and term premia."""
    name = _model_name(model, inputs)
    inputs.check_events()
    if sample:
        inputs.refuse_with_sample()
    if inputs.files and inputs.data:
        raise OptionError(
            "--data stands in for yields files. Leave it out, and name any surveys with --surveys."
        )
    if exact and name == "acm":
        raise OptionError("The ACM model has no measurement errors. Leave out --exact.")

    import riskpremia as rp
    from riskpremia.bonds.report.studies import with_comparison, with_real_time
    from riskpremia.cli.outputs import delivery, warn
    from riskpremia.data.maturities import parse_maturities
    from riskpremia.data.sources.us import DEFAULT_MATURITIES

    official = inputs.is_official_us and not sample
    if exact and (official or inputs.maturities):  # only the maturities listed are read
        listed = inputs.maturities or ",".join(f"{years}y" for years in DEFAULT_MATURITIES)
        inputs = replace(inputs, maturities=f"{listed},{exact}")
    settings: dict[str, Any] = {
        "factors": factors,
        "maturities": inputs.years,
        "exact": parse_maturities(exact) if exact else None,
        "convexity": convexity,
    }
    family = rp.ACMModel if name == "acm" else rp.AffineModel
    estimator: Any = family(**{key: value for key, value in settings.items() if value is not None})
    with delivery("termpremium", out, export, quiet, inputs.paths, title=title) as deliver:
        truth = rp.samples.termpremium(seed) if sample else None
        curve, surveys = _load(name, inputs, truth, start, end)
        anchors = {} if surveys is None else {"surveys": surveys}
        fit = estimator.fit(curve, **anchors, estimate_end=estimate_end, seed=seed)
        if surveys is not None and (unused := _unused(surveys, fit.surveys)):
            warn(f"Left out, with too few forecasts in the dates estimated on: {unused}.")
        work: dict[str, Any] = {"seed": seed, "jobs": jobs, "scheduler": scheduler}
        draws = fit.bootstrap(bootstrap, **work) if bootstrap else None
        result = rp.make_report(fit, bootstrap=draws, truth=truth, floor=floor)
        result = inputs.with_event_study(result, (start, end))
        if compare:
            fullest = _model_name(None, inputs)
            comparison = rp.compare(
                *(
                    (curve, surveys)
                    if name == fullest
                    else _load(fullest, inputs, truth, start, end)
                ),
                affine=rp.AffineModel(maturities=inputs.years) if name == "acm" else estimator,
                acm=estimator if name == "acm" else None,
                acm_curve=rp.us.acm_curve(inputs.data, start=start, end=end) if official else None,
                published=rp.published_premia(inputs.data) if official else None,
                convexity=fit.convexity,
                estimate_end=estimate_end,
                **work,
            )
            result = with_comparison(result, comparison)
        if real_time:
            if official and name == "acm":
                funds_rate = rp.us.series("FEDFUNDS", inputs.data)
                work["start"] = str(max(1985, curve.dates[0].year + 10))  # the recipe's first
                work["prepare"] = partial(rp.us.with_early_bill_rate, funds_rate)
            result = with_real_time(result, fit, rp.real_time(estimator, curve, surveys, **work))
        deliver(result)


def _model_name(model: ModelName | None, inputs: SurveyInputs) -> ModelName:
    has_surveys = inputs.has_surveys
    if model == "survey" and not has_surveys:
        raise OptionError("Your yields come without surveys. Add --surveys, or use --model yields.")
    if model in ("yields", "acm") and inputs.survey_files:
        raise OptionError(f"--model {model} reads no surveys. Leave out it or --surveys.")
    return model or ("survey" if has_surveys else "yields")


def _unused(given: "Surveys", used: "Surveys") -> str:
    offered = given.select(variable="short_rate").series
    return ", ".join(name for name in offered if name not in used.series)


def _load(
    name: ModelName,
    inputs: SurveyInputs,
    truth: "BondSample | None",
    start: str | None,
    end: str | None,
) -> tuple["Curve", "Surveys | None"]:
    from riskpremia.data.sources import us

    if truth is not None:
        surveys = truth.surveys if name == "survey" else None
        return truth.curve.between(start, end), surveys and surveys.between(None, end)
    if name == "acm" and inputs.is_official_us:
        return us.acm_curve(inputs.data, start=start, end=end), None
    return inputs.curve(start, end), inputs.surveys(end) if name == "survey" else None
