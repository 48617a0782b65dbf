"""What a model would have said at the time: estimates on an expanding window of released data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from riskpremia.data.curve import Curve
from riskpremia.data.dates import When, span
from riskpremia.data.surveys import Surveys
from riskpremia.errors import EstimationError, OptionError, RiskPremiaError
from riskpremia.estimation.replication import replicate
from riskpremia.families import family_of
from riskpremia.results import Summarized, Summary
from riskpremia.studies.forecasts import forecast_accuracy

FIRST_WINDOW = 10  # years, where the sample is at least twice as long


@dataclass(frozen=True, eq=False, repr=False)
class RealTime(Summarized):
    """A model estimated anew at the end of each month, on only what had been released by then.

    Attributes
    ----------
    estimates
        By date, what the model said of that date. For a bond model, the split of its yield at
        `maturity`; for the natural rate model, its estimates.
    maturity
        A bond model's headline maturity in the last window, in years.
    forecasts
        A bond model's, by date, maturity and years ahead, beside what happened.
    failures
        Why the model gave no estimate on a date.
    """

    estimates: pd.DataFrame
    maturity: float | None
    forecasts: pd.DataFrame | None
    failures: Mapping[pd.Timestamp, str]

    @property
    def note(self) -> str:
        """A sentence on how many windows were estimated, and why any failed."""
        dates = self.estimates.index
        text = f"{len(dates)} estimates from {dates[0]:%B %Y} to {dates[-1]:%B %Y}."
        if self.failures:
            date, cause = next(iter(self.failures.items()))
            text += f" {len(self.failures)} more failed, first in {date:%B %Y}. {cause}"
        return text

    def accuracy(self) -> pd.DataFrame:
        """Out-of-sample errors against a random walk and forward rates; see `forecast_accuracy`."""
        if self.forecasts is None:
            raise OptionError("This model makes no forecasts of yields. Use a bond model.")
        return forecast_accuracy(self.forecasts)

    def summary(self) -> Summary:
        tables = {"Latest estimates": self.estimates.tail()}
        if self.forecasts is not None:
            tables["Forecast errors, basis points"] = self.accuracy()
        return Summary("Real-time estimates", tables, [self.note])


def real_time(
    model: Any,
    curve: Curve,
    surveys: Surveys | None = None,
    *,
    start: When = None,
    prepare: Callable[[Curve], Curve] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> RealTime:
    """Fit a bond model or the natural rate model at each month's last date from `start`.

    Parameters
    ----------
    start
        By default ten years into the sample, or halfway through a shorter one.
    prepare
        Applied to each window's curve, for an adjustment that is itself estimated.
    """
    dates = curve.dates[~curve.dates.to_period("M").duplicated(keep="last")]
    years = dates.year
    first = str(min(years[0] + FIRST_WINDOW, (years[0] + years[-1] + 1) // 2))
    dates = dates[dates >= span(start or first, None)[0]]
    if dates.empty:
        raise OptionError(f"The curve ends on {curve.dates[-1]:%Y-%m-%d}. Start before that.")
    # Latest first: the longest windows should not be left for one worker at the end.
    blocks = [dates[dates.year == year] for year in dates.year.unique()[::-1]]
    task = partial(_estimate_year, model, curve, surveys, prepare, seed, blocks)
    runs = replicate(
        task, len(blocks), seed=seed, jobs=jobs, scheduler=scheduler, label="Real-time years"
    )

    failures = {date: cause for index, cause in runs.failures.items() for date in blocks[index]}
    estimates, forecasts, maturities = {}, {}, {}
    for index, run in runs.results.items():
        for month, date in enumerate(blocks[index]):
            if f"failure {month}" in run:
                failures[date] = str(run[f"failure {month}"])
                continue
            estimates[date] = pd.Series(run[f"estimate {month}"], run[f"columns {month}"].tolist())
            if f"outlook {month}" in run:
                forecasts[date] = run[f"outlook {month}"]
                maturities[date] = float(run[f"maturity {month}"])
    maturity = maturities[max(maturities)] if maturities else None
    for date in [date for date, reached in maturities.items() if reached != maturity]:
        failures[date] = f"The model's yields then reached {maturities[date]:g} years."
        del estimates[date]
    failures = dict(sorted(failures.items()))
    if not estimates:
        raise EstimationError(f"No real-time window could be estimated. {failures[dates[-1]]}")
    table = pd.DataFrame(estimates).T.sort_index().rename_axis("date")
    outcomes = _with_outcomes(forecasts, curve) if forecasts else None
    return RealTime(table, maturity, outcomes, failures)


def _estimate_year(
    model: Any,
    curve: Curve,
    surveys: Surveys | None,
    prepare: Callable[[Curve], Curve] | None,
    seed: int,
    blocks: list[pd.DatetimeIndex],
    index: int,
    rng: np.random.Generator,
) -> dict[str, Any]:
    """A year's windows. A model that can start from the month before searches only once."""
    results: dict[str, Any] = {}
    warm: dict[str, pd.Series] = {}
    for month, date in enumerate(blocks[index]):
        known = curve.between(None, date)
        released = () if surveys is None else (surveys.between(None, date),)
        try:
            fit = model.fit(prepare(known) if prepare else known, *released, seed=seed, **warm)
        except RiskPremiaError as error:
            results[f"failure {month}"], warm = str(error), {}
            continue
        family = family_of(fit)
        assert family.snapshot is not None
        kept, warm = family.snapshot(fit), family.warm_start(fit)
        latest = kept.pop("estimates")
        kept |= {"estimate": latest.to_numpy(dtype=float), "columns": list(latest.index)}
        results |= {f"{name} {month}": value for name, value in kept.items()}
    return results


def _with_outcomes(outlooks: Mapping[pd.Timestamp, np.ndarray], curve: Curve) -> pd.DataFrame:
    """Add the yield on the day, which is the random walk's forecast, and the one that came."""
    columns = ["maturity", "years_ahead", "model", "forward"]
    table = pd.concat({d: pd.DataFrame(rows, columns=columns) for d, rows in outlooks.items()})
    table = table.droplevel(1).rename_axis("date").reset_index()
    month_ends = curve.resample("monthly") if curve.step < 1 / 12 else curve
    seen = month_ends.yields.to_period("M").stack()
    month = table["date"].dt.to_period("M")
    target = month + (12 * table["years_ahead"]).round().astype(int)
    for name, months in (("random_walk", month), ("outcome", target)):
        table[name] = seen.reindex(
            pd.MultiIndex.from_arrays([months, table["maturity"]])
        ).to_numpy()
    return table.set_index(["date", "maturity", "years_ahead"]).sort_index()
