"""Yields and surveys laid out as the observations of one state-space system."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from riskpremia.arrays import Array, Indices
from riskpremia.bonds.affine.equations import fill_systems
from riskpremia.bonds.affine.parameters import Layout
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.data.frequency import DAYS_PER_YEAR
from riskpremia.data.surveys import COLUMNS, Surveys
from riskpremia.estimation.likelihood import Likelihood
from riskpremia.statespace.system import Observations, System, blank_systems

LATEST_ENTRY = 10 / DAYS_PER_YEAR  # beyond one step; a forecast any staler is left out
_NO_FORECASTS = pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS)


@dataclass(frozen=True, eq=False)
class SystemMap:
    """The map from thetas to systems, for one step length and one set of rows."""

    factors: int
    years: float
    months: Array
    windows: Array
    errors: Indices

    def __call__(self, thetas: Array) -> System:
        batch = blank_systems(len(thetas), self.factors, len(self.errors))
        fill_systems(thetas, self.years, self.months, self.windows, self.errors, batch)
        return batch


@dataclass(frozen=True, eq=False)
class Panel:
    """A curve and its short-rate surveys, as the model with this layout sees them."""

    layout: Layout
    curve: Curve
    surveys: Surveys | None
    exact: tuple[float, ...]

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """The surveys that enter, with the system's `row` for each; see `entries`."""
        forecasts = entries(self.curve, self.surveys)
        forecasts = forecasts[forecasts["series"].isin(self.layout.series)]
        rows = forecasts.groupby(["series", "first_month", "last_month"]).ngroup()
        return forecasts.assign(row=rows + len(self.curve.maturities))

    @cached_property
    def likelihood(self) -> Likelihood:
        curve, layout, forecasts = self.curve, self.layout, self.forecasts
        distinct = forecasts.drop_duplicates("row").sort_values("row")
        exact = (np.abs(curve.maturities[:, None] - np.array(self.exact)) < 1e-3).any(axis=1)
        series = np.array([layout.series.index(name) for name in distinct["series"]], np.int64)
        systems = SystemMap(
            len(layout.anchors),
            curve.step,
            np.concatenate([layout.anchors, [3.0], 12 * curve.maturities]),
            np.array(distinct[["first_month", "last_month"]], dtype=float, order="C"),
            np.append(np.where(exact, -1, layout.first_error), layout.first_error + 1 + series),
        )
        dates, width = curve.values.shape
        observations = Observations.from_cells(
            np.append(np.repeat(curve.steps, width), curve.steps[forecasts["position"]]),
            np.append(np.tile(np.arange(width), dates), forecasts["row"]),
            np.append(curve.values, forecasts["value"] - forecasts["known"]),
            int(curve.steps[-1]) + 1,
        )
        return Likelihood(systems, observations)

    def fitted_forecasts(self, system: System, states: Array) -> Array:
        """The model's answer to each forecast's question, from the state on each of its dates."""
        rows, positions = self.forecasts["row"].to_numpy(), self.forecasts["position"].to_numpy()
        moving = np.einsum("si,si->s", system.loadings[rows], states[positions])
        return system.intercepts[rows] + moving + self.forecasts["known"].to_numpy()


def estimation_sample(curve: Curve, end: When) -> Curve:
    """The dates to estimate on: those up to `end` and, of daily data, the Wednesdays."""
    sample = curve.between(None, end)
    return sample.resample("weekly") if sample.frequency == "daily" else sample


def entries(curve: Curve, surveys: Surveys | None) -> pd.DataFrame:
    """Each short-rate forecast on the first date of the curve that knows it.

    `position` is that date's, and `first_month` and `last_month` are the window as seen from it.
    The model holds today's rate over any part of a window that has already passed; `known` is what
    the rates realised over that part add, judged by the curve's shortest yield.
    """
    rows = _NO_FORECASTS if surveys is None else surveys.rows
    released, dates = rows["date"].to_numpy(), curve.dates.to_numpy()
    position = np.searchsorted(dates, released).clip(max=len(dates) - 1)
    lag = (dates[position] - released) / np.timedelta64(1, "D") / DAYS_PER_YEAR
    first, last = ((12 * (rows[edge].to_numpy() - lag)).round(6) for edge in ("start", "end"))
    timely = (lag >= 0) & (lag <= curve.step + LATEST_ENTRY) & (last >= 0)
    used = timely & (rows["variable"] == "short_rate").to_numpy()

    known, shortest = np.zeros(len(rows)), curve.values[:, 0]
    for i in np.flatnonzero(used & (first < 0)):
        since = np.searchsorted(curve.steps, curve.steps[position[i]] + first[i] / 12 / curve.step)
        realised = shortest[since : position[i] + 1]
        if len(realised := realised[~np.isnan(realised)]):
            known[i] = -first[i] / (last[i] - first[i]) * (realised.mean() - realised[-1])
    added = {"position": position, "first_month": first, "last_month": last, "known": known}
    return pd.concat([rows, pd.DataFrame(added)], axis=1)[used]
