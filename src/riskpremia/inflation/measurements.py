"""What the inflation model observes beside nominal yields: indexed yields, prices and surveys."""

import numpy as np
import pandas as pd

from riskpremia.arrays import Array, Indices
from riskpremia.bonds.filling import filled
from riskpremia.bonds.measurements import LATEST_ENTRY, Measurements, Question, table_block
from riskpremia.data.curve import Curve
from riskpremia.data.frequency import DAYS_PER_YEAR, periods
from riskpremia.data.prices import PriceIndex
from riskpremia.data.surveys import Surveys
from riskpremia.estimation.regression import regress
from riskpremia.inflation.parameters import PRICE_ERROR, REAL_ERROR

INFLATION = "inflation"
MOST_PAST = 0.2  # of a forecast's window; with more behind it, it reports as much as it forecasts
FEWEST_PRICES = 16  # changes in the price index


def places(curve: Curve, indexed: Curve) -> Indices:
    """For each date of `curve`, the row of `indexed` on that day or in that period; -1 for none."""
    if indexed.frequency == curve.frequency:
        both = periods(curve.dates.append(indexed.dates), curve.frequency)
        return pd.Index(both[len(curve) :]).get_indexer(pd.Index(both[: len(curve)]))
    days = np.busday_offset(curve.dates.to_numpy("datetime64[D]"), 0, "backward")
    return indexed.dates.get_indexer(pd.DatetimeIndex(days))


def on_dates_of(curve: Curve, indexed: Curve) -> Array:
    """The (dates of `curve`, maturities of `indexed`) yields, with NaN for missing."""
    rows = places(curve, indexed)
    return np.where(rows[:, None] < 0, np.nan, indexed.values[rows])


def indexed_block(curve: Curve, indexed: Curve, variable: str) -> Measurements:
    """Yields of the `variable` "real" or "breakeven"."""
    questions = [Question(REAL_ERROR, 0, 0, 12 * m, variable) for m in indexed.maturities.tolist()]
    return table_block(questions, on_dates_of(curve, indexed))


def price_block(curve: Curve, prices: PriceIndex) -> Measurements:
    """Each period's inflation, as a noisy reading of expected inflation when it is released."""
    rows = prices.rows.dropna()
    released, dates = rows["date"].to_numpy(), curve.dates.to_numpy()
    positions = np.searchsorted(dates, released).clip(max=len(dates) - 1)
    lag = (dates[positions] - released) / np.timedelta64(1, "D") / DAYS_PER_YEAR
    timely = (lag >= 0) & (lag <= curve.step + LATEST_ENTRY)
    return Measurements(
        [Question(PRICE_ERROR, variable=INFLATION)],
        positions[timely],
        np.zeros(timely.sum(), np.int64),
        rows["inflation"].to_numpy()[timely],
    )


def comovement(curve: Curve, prices: PriceIndex, tenors: Array) -> tuple[Array, Array] | None:
    """The slopes of prices on shocks to the yields at `tenors`, in months, and their covariance.

    A price is published weeks after the shocks that moved it, and the filter has forgotten them by
    then. So this comes from a regression of each period's change in prices on the change in yields,
    both as averages over the period, and on the yields before. None with too little to go on.
    """
    nearest = np.abs(12 * curve.maturities - tenors[:, None]).argmin(axis=1)
    rows = prices.rows.dropna()
    rows = rows[rows["date"] <= curve.dates[-1]]
    length = DAYS_PER_YEAR * prices.months / 12
    days, middles = (
        (each.to_numpy() - curve.dates[0].to_datetime64()) / np.timedelta64(1, "D")
        for each in (curve.dates, rows["middle"])
    )
    if (inside := middles > 1.5 * length).sum() < FEWEST_PRICES:
        return None
    times = middles[inside, None] + length * np.linspace(-1.5, 0.5, 41)
    paths = np.stack([np.interp(times, days, y) for y in filled(curve)[:, nearest].T], axis=-1)
    change = paths[:, 21:].mean(axis=1) - paths[:, 1:21].mean(axis=1)
    growth = pd.Series(rows["inflation"].to_numpy()[inside] * prices.months / 12)
    if growth.std() < 1e-6 or np.linalg.matrix_rank(change) < len(tenors):
        return None
    found, n = regress(growth, pd.DataFrame(np.hstack([change, paths[:, 0]])), lags=1), len(tenors)
    named = list(range(n))
    return found.coefficients[named].to_numpy(), found.covariance.loc[named, named].to_numpy()


def mostly_ahead(surveys: Surveys) -> Surveys:
    """Less the forecasts of inflation over periods that are well under way."""
    rows = surveys.rows
    past = (rows["variable"] == INFLATION) & (
        -rows["start"] > MOST_PAST * (rows["end"] - rows["start"])
    )
    return Surveys.from_rows(rows[~past], source=surveys.source) if past.any() else surveys


def by_year(surveys: Surveys) -> Surveys:
    """With a round's forecasts of inflation in four coming quarters averaged into one.

    They err together, so taken one by one they would count four times over.
    """
    rows = surveys.rows
    quarterly = (rows["variable"] == INFLATION) & (rows["end"] - rows["start"]).between(0.2, 0.3)
    quarters = rows[quarterly].sort_values("end").groupby("date").tail(4)
    years = quarters.groupby("date").agg(
        start=("start", "min"),
        end=("end", "max"),
        value=("value", "mean"),
        count=("value", "size"),
        opening=("series", "first"),
        closing=("series", "last"),
    )
    years = years[(years["count"] == 4) & (years["end"] - years["start"]).between(0.95, 1.05)]
    if years.empty:
        return surveys
    opening, closing = years["opening"].mode()[0], years["closing"].mode()[0]
    name = f"{opening}, a year" if opening == closing else f"{opening} to {closing}"
    years = years.reset_index().assign(variable=INFLATION, maturity=0.0, series=name)
    return Surveys.from_rows(pd.concat([rows[~quarterly], years]), source=surveys.source)


def net_of_realised(forecasts: pd.DataFrame, prices: PriceIndex | None) -> pd.DataFrame:
    """`entries`, where a forecast of inflation is for what the published prices leave open.

    `share` is the part of its window that they cover, and `realised` what that adds to the average.
    """
    inflation = (forecasts["variable"] == INFLATION).to_numpy()
    length = (forecasts["end"] - forecasts["start"]).to_numpy()
    share, realised = np.zeros((2, len(forecasts)))
    if prices is not None and len(prices):
        rows = prices.rows
        now, released, middles = (
            each.to_numpy("datetime64[D]").astype(float) / DAYS_PER_YEAR
            for each in (forecasts["date"], rows["date"], rows["middle"])
        )
        latest = middles[(np.searchsorted(released, now, side="right") - 1).clip(0)]
        opens = now + forecasts["start"].to_numpy()
        begun = inflation & (middles[0] <= opens) & (opens < latest) & (released[0] <= now)
        before, after = np.interp([opens[begun], latest[begun]], middles, rows["log_level"])
        share[begun] = (latest - opens)[begun] / length[begun]
        realised[begun] = (after - before) / length[begun]
    value = forecasts["value"].to_numpy()
    return forecasts.assign(
        share=share,
        realised=realised,
        first_month=forecasts["first_month"] + 12 * share * length,
        known=np.where(inflation, value - (value - realised) / (1 - share), forecasts["known"]),
    )
