"""`riskpremia termpremium`: yields split into expected short rates and term premia."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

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
from riskpremia.errors import EstimationError, OptionError

if TYPE_CHECKING:
    from riskpremia.bonds.simulated import BondSample
    from riskpremia.data.curve import Curve
    from riskpremia.data.surveys import Surveys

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

    import riskpremia as rp
    from riskpremia.bonds.report.charts import near_floor
    from riskpremia.bonds.report.studies import with_comparison, with_real_time
    from riskpremia.bonds.shadow.files import read_floor, wu_xia
    from riskpremia.bonds.shadow.report.page import with_floor_outlook
    from riskpremia.bonds.shadow.sample import sample as shadow_sample
    from riskpremia.cli.outputs import delivery, warn
    from riskpremia.data.maturities import parse_maturities
    from riskpremia.data.sources.us import DEFAULT_MATURITIES
    from riskpremia.report.document import extended

    official = inputs.is_official_us and not sample
    if exact and (official or inputs.maturities):  # only the maturities listed are read
        listed = inputs.maturities or ",".join(f"{years}y" for years in DEFAULT_MATURITIES)
        inputs = replace(inputs, maturities=f"{listed},{exact}")
    settings: dict[str, Any] = {
        "factors": factors,
        "maturities": inputs.years,
        "exact": parse_maturities(exact) if exact else None,
        "convexity": convexity,
        "prior": None if name == "acm" else prior,
        "uncertainty": uncertainty,
    }
    settings = {key: value for key, value in settings.items() if value is not None}
    gaussian: Any = (rp.ACMModel if name == "acm" else rp.AffineModel)(**settings)
    read = [*inputs.paths, *([floor] if isinstance(floor, Path) else [])]
    with delivery("termpremium", out, export, quiet, read, title, simulated=sample) as deliver:
        draw = shadow_sample if name == "shadow" else rp.samples.termpremium
        truth = draw(seed) if sample else None
        curve, surveys = _load(name, inputs, truth, start, end)
        given = {"estimate_end": estimate_end, "seed": seed, **beliefs}
        given |= {} if surveys is None else {"surveys": surveys}
        shadow = partial(rp.ShadowRateModel, **settings)
        fit: Any = None
        notes: list[str] = []
        if name == "shadow":
            fit = shadow(floor=read_floor(floor)).fit(curve, **given)
        elif model == "auto" and not (official or sample):
            fit, notes = _if_floored(partial(shadow, floor=floor), curve, given, name)
        fit = fit or gaussian.fit(curve, **given)
        floored = fit.floor is not None
        estimator = fit.model if floored else gaussian
        if surveys is not None and (unused := _unused(surveys, fit.surveys)):
            warn(f"Left out, with too few forecasts to estimate on, or too long a yield: {unused}.")
        work: dict[str, Any] = {"seed": seed, "jobs": jobs, "scheduler": scheduler}
        draws = fit.bootstrap(bootstrap, **work) if bootstrap else None
        published = wu_xia(inputs.data) if official and floored else None
        shaping = {"published": published} if floored else {"floor": floor}
        result = rp.make_report(fit, episodes=episode, bootstrap=draws, truth=truth, **shaping)
        if official and model == "auto" and not floored and near_floor(fit, floor or 0.0).iloc[-1]:
            with suppress(EstimationError):
                result = with_floor_outlook(result, fit, shadow(floor=floor).fit(curve, **given))
        result = extended(result, cautions=[*notes, *result.page.cautions])
        result = inputs.with_event_study(result, (start, end))
        if compare:
            fullest = _model_name("auto", inputs)
            comparison = rp.compare(
                *(
                    (curve, surveys)
                    if name in (fullest, "shadow")
                    else _load(fullest, inputs, truth, start, end)
                ),
                affine=rp.AffineModel(maturities=inputs.years) if name == "acm" else gaussian,
                acm=estimator if name == "acm" else None,
                shadow=estimator if floored else None,
                acm_curve=_load("acm", inputs, None, start, end)[0] if official else None,
                published=rp.published_premia(inputs.data) if official else None,
                fitted={} if beliefs else {"shadow" if floored else name: fit},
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


def _model_name(model: ModelName, inputs: SurveyInputs) -> ModelName:
    has_surveys = inputs.has_surveys
    if model == "survey" and not has_surveys:
        raise OptionError("Your yields come without surveys. Add --surveys, or use --model yields.")
    if model in ("yields", "acm") and inputs.survey_files:
        raise OptionError(f"--model {model} reads no surveys. Leave out it or --surveys.")
    return model if model != "auto" else "survey" if has_surveys else "yields"


def _if_floored(
    shadow: Callable[[], Any], curve: "Curve", given: dict[str, Any], otherwise: str
) -> tuple[Any, list[str]]:
    """The shadow-rate fit if the curve sat at a floor for long, or None; and the reason."""
    from riskpremia.bonds.shadow.floor import LONG, months_at_floor

    if (months := months_at_floor(curve, given["estimate_end"])) < LONG:
        return None, []
    why = f"Short rates sat at a floor for {months} months on end"
    try:
        fit = shadow().fit(curve, **given)
    except EstimationError as error:
        return None, [f"{why}, but the shadow-rate model has no estimate. {error}"]
    return fit, [f"{why}, so this is the shadow-rate model. --model {otherwise} ignores the floor."]


def _unused(given: "Surveys", used: "Surveys") -> str:
    offered = sorted(set(given.series) - set(given.select(variable="inflation").series))
    return ", ".join(name for name in offered if name not in used.series)


def _load(
    name: ModelName,
    inputs: SurveyInputs,
    truth: "BondSample | None",
    start: str | None,
    end: str | None,
) -> tuple["Curve", "Surveys | None"]:
    from riskpremia.data.sources import us

    anchored = name in ("survey", "shadow")
    if truth is not None:
        surveys = truth.surveys if anchored else None
        return truth.curve.between(start, end), surveys and surveys.between(None, end)
    if name == "acm" and inputs.is_official_us:
        keep = inputs.keep_outliers
        return us.acm_curve(inputs.data, start=start, end=end, keep_outliers=keep), None
    return inputs.curve(start, end), inputs.surveys(end, start=start) if anchored else None
