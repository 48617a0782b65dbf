"""`riskpremia inflation`: yields and breakevens split into real and inflation parts."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from riskpremia.bonds.inputs import (
    Hold,
    LongRunJudgement,
    PremiumPriorChoice,
    UncertaintyChoice,
    held_values,
    judgement,
)
from riskpremia.cli import options
from riskpremia.cli.inputs import with_inputs
from riskpremia.cli.options import model_option
from riskpremia.errors import DataError, EstimationError, NoDatesError, OptionError
from riskpremia.inflation.inputs import InflationInputs

if TYPE_CHECKING:
    import pandas as pd

    from riskpremia.data.surveys import Surveys
    from riskpremia.inflation.fit import InflationFit

_TIPS_FROM = "2001-06"  # an estimate that ends sooner has seen too few of them


@with_inputs
def inflation(
    inputs: InflationInputs,
    sample: options.Sample = False,
    start: options.Start = None,
    end: options.End = None,
    inflation_factor: Annotated[
        bool,
        model_option(
            "Let expected inflation follow the surveys, and show the paper's form beside it.",
            name="--inflation-factor",
        ),
    ] = False,
    factors: Annotated[int, model_option("Of the nominal curve.")] = 3,
    real_maturities: Annotated[
        str | None,
        model_option(
            "The indexed yields to use.", "LIST", show_default="those nearest to 5y,7y,10y"
        ),
    ] = None,
    prior: PremiumPriorChoice = None,
    long_run: LongRunJudgement = None,
    hold: Hold = None,
    uncertainty: UncertaintyChoice = None,
    estimate_end: options.EstimateEnd = None,
    episode: options.Episode = None,
    real_time: options.RealTime = False,
    bootstrap: options.Bootstrap = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    title: options.Title = None,
    out: options.Out = None,
    export: options.Export = None,
    quiet: options.Quiet = False,
) -> None:
    """Split yields and breakevens into real rates, expected inflation and their premia."""
    inputs.check_events()
    inputs.check_indexed()
    if sample:
        inputs.refuse_with_sample()
    if inputs.files and inputs.data:
        raise OptionError(
            "--data stands in for yields files. Leave it out, and name the other files with "
            "--real, --prices and --surveys."
        )
    beliefs: dict[str, Any] = {"long_run": judgement(long_run), "hold": held_values(hold)}
    if any(beliefs.values()) and real_time:
        raise OptionError(
            "--real-time uses only what was known on each date. Leave out --long-run and --hold."
        )

    import riskpremia as rp
    from riskpremia.bonds.report.studies import with_real_time
    from riskpremia.cli.outputs import delivery
    from riskpremia.data.maturities import parse_maturities
    from riskpremia.data.parsing.spf import SERIES
    from riskpremia.inflation.published import published_split

    model = rp.InflationModel(
        factors,
        maturities=inputs.years,
        prior=prior or "auto",
        uncertainty=uncertainty or "full",
        inflation_factor=inflation_factor,
        real_maturities=parse_maturities(real_maturities) if real_maturities else None,
    )
    work: dict[str, Any] = {"seed": seed, "jobs": jobs, "scheduler": scheduler}
    with delivery(
        "inflation", out, export, quiet, inputs.paths, title=title, simulated=sample
    ) as deliver:
        truth = rp.samples.inflation(seed) if sample else None
        if truth is not None:
            curve, forecasts = truth.curve.between(start, end), truth.surveys.between(None, end)
            data = {"prices": truth.prices.between(None, end)}
            with suppress(NoDatesError):
                data["real"] = truth.real.between(None, end)
        else:
            curve, forecasts = inputs.curve(start, end), inputs.surveys(end, SERIES)
            data = inputs.own_data(inputs, end, inputs.release_lag)
            if inputs.is_official_us:
                data |= _official(inputs, model.real_maturities, end, estimate_end)
        data["surveys"] = forecasts and _usual_series(forecasts)
        fit = model.fit(curve, **data, **beliefs, estimate_end=estimate_end, seed=seed)
        official = inputs.is_official_us and not sample
        report = rp.make_report(
            fit,
            episodes=episode,
            bootstrap=fit.bootstrap(bootstrap, **work) if bootstrap else None,
            truth=truth,
            natural_rate=_natural_rate(fit, forecasts, inputs if official else None, start, end),
            published=published_split(inputs.data) if official else None,
        )
        report = inputs.with_event_study(report, (start, end))
        if real_time:
            if indexed := fit.real or fit.breakevens:
                year = max(curve.dates[0].year + 10, indexed.dates[0].year + 4)
                work["start"] = str(min(year, curve.dates[-1].year))
            report = with_real_time(report, fit, rp.real_time(model, curve, **data, **work))
        deliver(report)


def _official(
    inputs: InflationInputs, years: tuple[float, ...] | None, end: str | None, until: str | None
) -> dict[str, Any]:
    """The US data that the user's files do not replace."""
    from riskpremia.data.dates import span
    from riskpremia.data.prices import PriceIndex
    from riskpremia.data.sources import us

    data: dict[str, Any] = {}
    keep = inputs.keep_outliers
    if not inputs.prices:
        cpi = us.prices(inputs.data, keep_outliers=keep)
        if (lag := inputs.release_lag) is not None:
            cpi = PriceIndex(cpi.levels, release_lag=lag, keep_outliers=keep, source=cpi.source)
        data["prices"] = cpi.between(None, end)
    early = min(span(None, each)[1] for each in (end, until)) < span(_TIPS_FROM, None)[0]
    if not (inputs.real or inputs.breakevens or early):
        chosen: dict[str, Any] = {"maturities": years} if years else {}
        data["real"] = us.real_curve(inputs.data, end=end, keep_outliers=keep, **chosen)
    return data


def _usual_series(surveys: "Surveys") -> "Surveys":
    """Of the Philadelphia Fed's many series, those that the model reads by default."""
    from riskpremia.data.parsing.spf import DEFAULT_SERIES, SERIES
    from riskpremia.inflation.options import SPF_INFLATION

    unused = set(SERIES) - {*DEFAULT_SERIES, *SPF_INFLATION}
    return surveys.select([name for name in surveys.series if name not in unused] or None)


def _natural_rate(
    fit: "InflationFit",
    surveys: "Surveys | None",
    official: InflationInputs | None,
    start: str | None,
    end: str | None,
) -> "pd.Series | None":
    """r* as `riskpremia rstar` gives it, if the surveys allow."""
    from riskpremia.rstar.model import NaturalRateModel

    model, curve = NaturalRateModel(), fit.curve
    if surveys is None:
        return None
    if official:
        whole = replace(official, maturities=None)
        curve = whole.curve(start, end, us_start="1990", maturities=model.maturities, bills=False)
    try:
        return model.fit(curve, surveys, estimate_end=fit.estimate_end).estimates["rstar"]
    except (DataError, EstimationError, OptionError):
        return None
