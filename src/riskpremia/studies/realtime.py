"""What a model would have said at the time: estimates on an expanding window of released data."""

import inspect
from collections import ChainMap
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
from riskpremia.estimation.replication import run_each
from riskpremia.families import family_of
from riskpremia.results import Dataset, Summarized, Summary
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
    **others: Any,
) -> RealTime:
    """Fit a model of yields at each month's last date, on only what had been released by then.

    Parameters
    ----------
    model
        A bond model, or the natural rate model.
    curve, surveys
        The data, as the model's `fit` takes them.
    start
        The first window's end. By default ten years into the sample, or halfway through a shorter
        one.
    prepare
        Applied to each window's curve, for an adjustment that is itself estimated.
    seed, jobs, scheduler
        As for `replicate`.
    **others
        Further arguments of the model's `fit`. Curves and surveys among them are cut too.
    """
    given = others | ({} if surveys is None else {"surveys": surveys})
    if unknown := [name for name in given if name not in inspect.signature(model.fit).parameters]:
        raise OptionError(f"{type(model).__name__} takes no `{unknown[0]}`. Leave that out.")
    dates = curve.dates[~curve.dates.to_period("M").duplicated(keep="last")]
    years = dates.year
    first = str(min(years[0] + FIRST_WINDOW, (years[0] + years[-1] + 1) // 2))
    dates = dates[dates >= span(start or first, None)[0]]
    if dates.empty:
        raise OptionError(f"The curve ends on {curve.dates[-1]:%Y-%m-%d}. Start before that.")
    # Latest first: the longest windows should not be left for one worker at the end.
    blocks = [dates[dates.year == year] for year in dates.year.unique()[::-1]]
    task = partial(_estimate_year, model, curve, given | {"seed": seed}, prepare)
    runs = run_each(task, blocks, jobs=jobs, scheduler=scheduler, label="Real-time years")

    windows = {date: cause for index, cause in runs.failures.items() for date in blocks[index]}
    windows = dict(sorted(ChainMap(windows, *runs.results.values()).items()))
    kept: dict[Any, Any] = {date: got for date, got in windows.items() if not isinstance(got, str)}
    if not kept:
        raise EstimationError(f"No real-time window could be estimated. {windows[dates[-1]]}")
    maturity = kept[max(kept)].get("maturity")
    outlooks = {date: got["outlook"] for date, got in kept.items() if "outlook" in got}
    for date in [date for date, got in kept.items() if got.get("maturity") != maturity]:
        windows[date] = f"The model's yields then reached {kept.pop(date)['maturity']:g} years."
    estimates = pd.DataFrame({date: got["estimates"].astype(float) for date, got in kept.items()})
    return RealTime(
        estimates.T.rename_axis("date"),
        maturity,
        _with_outcomes(outlooks, curve) if outlooks else None,
        {date: cause for date, cause in windows.items() if date not in kept},
    )


def _estimate_year(
    model: Any,
    curve: Curve,
    given: Mapping[str, Any],
    prepare: Callable[[Curve], Curve] | None,
    dates: pd.DatetimeIndex,
) -> dict[pd.Timestamp, Any]:
    """Each window's snapshot, or why it failed. A model that can starts from the month before."""
    windows: dict[pd.Timestamp, Any] = {}
    warm: dict[str, Any] = {}
    for date in dates:
        known = curve.between(None, date)
        released = {
            name: each.between(None, date) if isinstance(each, Dataset) else each
            for name, each in given.items()
        }
        try:
            fit = model.fit(prepare(known) if prepare else known, **released, **warm)
        except RiskPremiaError as error:
            windows[date], warm = str(error), {}
            continue
        family = family_of(fit)
        if family.snapshot is None:
            raise OptionError(f"{type(model).__name__} has no real-time estimates.")
        windows[date], warm = family.snapshot(fit), family.warm_start(fit)
    return windows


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
