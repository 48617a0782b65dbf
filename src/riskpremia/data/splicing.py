"""Adding new data to those that a fitted model holds, with every new row guarded."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd

from riskpremia.arrays import Array, Indices
from riskpremia.data.curve import Curve
from riskpremia.data.frequency import PERIOD_NAMES, Frequency, periods
from riskpremia.data.maturities import SAME_MATURITY, maturity_label
from riskpremia.data.outliers import LONGEST_RUN, bill_floor, find_outliers
from riskpremia.data.screening import OVERRIDE, left_out_yields, refuse_doubts
from riskpremia.data.source import LeftOut, Source
from riskpremia.data.survey_outliers import screen_forecasts
from riskpremia.data.surveys import Surveys
from riskpremia.errors import DataError, OutlierError

LARGEST_REVISION = 0.25  # points; a typical gap above this means another curve, or other units
FEWEST_FOR_FREQUENCY = 4
_LARGE_MOVE = 0.45  # points; any curve may make one, however calm its history
_SMALL_REVISION = 0.05  # points; too small to make an outlier of a stored yield
_EMPTIED = "the new data leave it empty, so the stored value was removed."
_REMEDY = (
    "Check that they are the same curve, with the same `units`, `quote` and `compounding`, or "
    "estimate the model again."
)


def extend_curve(held: Curve, new: Curve) -> Curve:
    """`held`, continued and revised by `new`, which may be the whole history or the latest rows.

    The start, the maturities and the frequency stay those of `held`. An empty cell removes a stored
    yield, and an outlier never replaces one. New yields are screened against the history,
    unless they were read with `keep_outliers`.
    """
    guard = not new.source.outliers_kept
    _check_alike(held, new)
    _check_past(new.dates, held.frequency, new.source)
    if new.step < held.step:
        new = _sampled_like(held, new)
    dates, old, fresh = _aligned(held, new)
    _check_revisions(fresh - old)
    merged = np.where(np.isnan(fresh), old, fresh)
    records = _remove_emptied(merged, fresh, dates, held, new)
    records += _remove_repeated(merged, dates, held, new)
    if guard:
        judged = ~np.isnan(fresh) & ~(np.abs(fresh - old) < _SMALL_REVISION)
        if not held.source.outliers_kept:  # later dates may show that the last were wrong
            stored = np.flatnonzero(~np.isnan(old).all(axis=1))
            judged[stored[-LONGEST_RUN // 2 :]] |= judged[stored[-1] + 1 :].any()
        records += _screen(merged, old, judged, dates, held)
        _check_join(merged, dates, held)

    def still_out(cell: LeftOut) -> bool:
        row, columns = _position(cell, dates, held)
        return row < 0 or bool(np.isnan(merged[row, columns]).all())

    source = _merged_source(held.source.about(still_out), new.source, records)
    kept = ~np.isnan(merged).all(axis=1)
    return Curve.from_arrays(
        dates[kept], held.maturities, merged[kept], frequency=held.frequency, source=source
    )


def extend_surveys(held: Surveys, new: Surveys) -> Surveys:
    """`held`, continued and revised round by round by the rows of `new` in its series."""
    guard = not new.source.outliers_kept
    old, fresh = held.rows, new.rows
    fresh = fresh[fresh["series"].isin(held.series)]
    refused = [cell for cell in new.left_out if cell.series in held.series]
    emptied = new.empty_cells - set(_rounds(fresh))
    if fresh.empty and not refused and emptied.isdisjoint(_rounds(old)):
        raise DataError(
            f"The new surveys have none of the model's series: {', '.join(held.series)}. Name the "
            "series alike, or estimate the model again."
        )
    _check_past(pd.DatetimeIndex(fresh["date"]), "daily", new.source)
    fresh = fresh[fresh["date"] >= old["date"].min()]
    gone = np.array([key in emptied for key in _rounds(old)], bool)
    records = [
        LeftOut(f"{day:%Y-%m-%d}", series, value, _EMPTIED)
        for (day, series), value in zip(_rounds(old[gone]), old["value"][gone], strict=True)
    ]
    old = old[~gone]
    if guard:
        rows = pd.concat([old[~_same_rounds(old, fresh)], fresh])
        judged = ~pd.concat([old, rows]).duplicated(["date", "series", "value"])[len(old) :]
        wrong, slips = screen_forecasts(rows, judged.to_numpy())
        records += slips
        fresh = fresh[~wrong[len(rows) - len(fresh) :]]
    rows = pd.concat([old[~_same_rounds(old, fresh)], fresh])
    for cell in refused:
        same = (rows["date"] == cell.date) & (rows["series"] == cell.series)
        same &= rows["value"] == cell.value  # the model holds the very value
        if not (same.any() and held.source.outliers_kept):
            rows = rows[~same]
            records.append(cell)
    answered = {(f"{day:%Y-%m-%d}", series) for day, series in _rounds(fresh)}
    before = held.source.about(lambda cell: (cell.date, cell.series) not in answered)
    return Surveys.from_rows(rows, source=_merged_source(before, new.source, records))


def _rounds(rows: pd.DataFrame) -> list[tuple[pd.Timestamp, str]]:
    return list(zip(rows["date"], rows["series"], strict=True))


def _same_rounds(old: pd.DataFrame, fresh: pd.DataFrame) -> np.ndarray:
    """The old rows of the rounds that `fresh` gives again, perhaps with a corrected date."""
    same = np.zeros(len(old), bool)
    for name, dates in fresh.groupby("series")["date"]:
        mine = (old["series"] == name).to_numpy()
        was, now = (d.to_numpy("datetime64[D]").astype(int) for d in (old["date"][mine], dates))
        gaps = np.diff(np.unique(was))
        reach = min(np.median(gaps) / 3, 45) if gaps.size else 0
        moved = np.abs(was[:, None] - np.setdiff1d(now, was)) <= reach
        same[mine] = np.isin(was, now) | moved.any(axis=1)
    return same


def _merged_source(held: Source, new: Source, records: list[LeftOut]) -> Source:
    """The new data's, but one file of recent rows does not make a model forget whose data it is."""
    return replace(
        new,
        files=tuple(dict.fromkeys((*held.files[:1], *new.files))),
        market=new.market or held.market,
        recipe=new.recipe or held.recipe,
        left_out=held.left_out,
        outliers_kept=held.outliers_kept or new.outliers_kept,
    ).leaving_out(*records)


def _check_alike(held: Curve, new: Curve) -> None:
    if held.source.simulated != new.source.simulated and new.source.files:
        raise DataError(
            "The model holds simulated data, which real data cannot continue. Estimate it again."
        )
    in_use = held.maturities[~np.isnan(held.values[-FEWEST_FOR_FREQUENCY:]).all(axis=0)]
    absent = [
        maturity_label(m) for m in in_use if np.abs(new.maturities - m).min() >= SAME_MATURITY
    ]
    # In the latest row or two, a yield that is not out yet leaves its whole column empty.
    if absent and (len(new) >= FEWEST_FOR_FREQUENCY or 2 * len(absent) >= len(in_use)):
        raise DataError(
            f"The new data lack the maturities {', '.join(absent)}, which the model reads. Add "
            "them, or estimate the model again on the maturities that you have."
        )
    if len(new) >= FEWEST_FOR_FREQUENCY and new.step > held.step:
        raise DataError(
            f"The new data are {new.frequency}, and the model reads {held.frequency} data. Give "
            f"{held.frequency} data, or estimate the model again."
        )


def _check_past(dates: pd.DatetimeIndex, frequency: Frequency, source: Source) -> None:
    """A month may be dated by its last day while it runs, and a market may be a day ahead of us."""
    if dates.empty or source.simulated:
        return
    tomorrow = pd.Timestamp(date.today() + timedelta(days=1))
    last, latest = periods(pd.DatetimeIndex([dates.max(), tomorrow]), frequency)
    if dates.max() > tomorrow and (last > latest or frequency == "daily"):
        raise DataError(
            f"{', '.join(source.files) or 'The new data'}: {dates.max():%Y-%m-%d} lies in the "
            "future. Correct the date, or check `date_order`."
        )


def _aligned(held: Curve, new: Curve) -> tuple[pd.DatetimeIndex, Array, Array]:
    """The dates of both, a period's being the new one; and the old and new yields on them."""
    distances = np.abs(held.maturities[:, None] - new.maturities)
    values = new.values[:, distances.argmin(axis=1)]
    values = np.where(distances.min(axis=1) < SAME_MATURITY, values, np.nan)
    was, now = np.split(periods(held.dates.append(new.dates), held.frequency), [len(held)])
    taken = np.r_[np.diff(now) > 0, True] & (now >= was[0]) & ~np.isnan(values).all(axis=1)
    if not taken.any():
        raise DataError(
            f"The new data hold no yields from {held.dates[0]:%Y-%m-%d}, when the model's begin. "
            "Give recent data."
        )
    numbers = np.union1d(was, now[taken])
    dates = np.empty(len(numbers), "datetime64[us]")
    old, fresh = np.full((2, len(numbers), len(held.maturities)), np.nan)
    rows = np.searchsorted(numbers, was)
    dates[rows], old[rows] = held.dates, held.values
    rows = np.searchsorted(numbers, now[taken])
    dates[rows], fresh[rows] = new.dates[taken], values[taken]
    return pd.DatetimeIndex(dates), old, fresh


def _position(cell: LeftOut, dates: pd.DatetimeIndex, held: Curve) -> tuple[int, Indices]:
    """A record's row, or -1, and its columns."""
    labels = np.array([maturity_label(years) for years in held.maturities])
    columns = np.flatnonzero((labels == cell.series) | (cell.series is None))
    return int(dates.get_indexer(pd.DatetimeIndex([cell.date]))[0]), columns


def _remove_emptied(
    merged: Array, fresh: Array, dates: pd.DatetimeIndex, held: Curve, new: Curve
) -> list[LeftOut]:
    """Take out of `merged` the stored yields whose cells `new` has, but leaves empty."""
    records, stored = [], np.isnan(fresh) & ~np.isnan(merged)
    for years, days in new.empty_cells:
        for column in np.flatnonzero(np.abs(held.maturities - years) < SAME_MATURITY):
            for row in np.flatnonzero(stored[:, column] & dates.isin(days)):
                day, value = f"{dates[row]:%Y-%m-%d}", float(merged[row, column])
                records.append(LeftOut(day, maturity_label(years), value, _EMPTIED))
                merged[row, column], stored[row, column] = np.nan, False
    return records


def _remove_repeated(
    merged: Array, dates: pd.DatetimeIndex, held: Curve, new: Curve
) -> list[LeftOut]:
    """The outliers of `new` that concern the model. It may hold the same, and then loses them."""
    records, suspects = [], None
    for cell in new.left_out:
        row, columns = _position(cell, dates, held)
        if not columns.size or cell.date < f"{held.dates[0]:%Y-%m-%d}":
            continue
        if row >= 0 and not np.isnan(merged[row, columns]).all():
            if suspects is None:
                suspects = find_outliers(dates, held.maturities, merged)
            if row in suspects.dates or (row, columns[0]) in suspects.cells:
                if held.source.outliers_kept:
                    continue
                merged[row, columns] = np.nan
        records.append(cell)
    return records


def _screen(
    merged: Array, old: Array, judged: np.ndarray, dates: pd.DatetimeIndex, held: Curve
) -> list[LeftOut]:
    """Take the outliers among the `judged` yields out of `merged`, or refuse them."""
    if not judged.any():
        return []
    # The yields left out lately are witnesses: a level that lasts is news, or else a break.
    seen, lately = merged.copy(), f"{held.dates[-LONGEST_RUN:][0]:%Y-%m-%d}"
    for cell in held.left_out:
        if cell.date >= lately and cell.value is not None and cell.reason != _EMPTIED:
            row, columns = _position(cell, dates, held)
            if row >= 0 and np.isnan(seen[row, columns]).all():
                seen[row, columns] = cell.value
    found, judged = find_outliers(dates, held.maturities, seen), judged & ~np.isnan(merged)
    changed = judged & (merged != old)
    doubted = changed | (np.isnan(merged) & ~np.isnan(seen))
    found.dates = {row: why for row, why in found.dates.items() if judged[row].any()}
    found.cells = {cell: why for cell, why in found.cells.items() if judged[cell]}
    refuse_doubts(
        (d for d in found.doubts if doubted[d.last if d.is_break else d.first].any()),
        merged,
        lambda row, _: f"The new yields of {dates[row]:%Y-%m-%d}",
    )
    records = left_out_yields(found, dates, held.maturities, merged)
    wrong = np.isnan(found.removed_from(merged)) & ~np.isnan(merged)
    revised = (wrong & changed & ~np.isnan(old)).any(axis=1, keepdims=True)
    merged[wrong] = np.where(revised, old, np.nan)[wrong]
    return records


def _check_revisions(revisions: Array) -> None:
    sizes = pd.DataFrame(np.abs(revisions)).dropna(how="all")
    if not sizes.empty:
        few = len(sizes) < FEWEST_FOR_FREQUENCY  # then one maturity's gap is a correction
        typical = np.nanmedian(sizes) if few else sizes.median().max()
        if typical > LARGEST_REVISION:
            raise DataError(
                f"On the dates that both have, the new yields typically differ from the model's "
                f"by {typical:.2f} points. {_REMEDY}"
            )


def _check_join(merged: Array, dates: pd.DatetimeIndex, held: Curve) -> None:
    """However long the new yields stay at their level, this curve must be able to get there."""
    rows = np.flatnonzero(~np.isnan(merged).all(axis=1))
    numbers = periods(dates[rows].append(held.dates[-1:]), held.frequency)
    first = np.searchsorted(numbers[:-1], numbers[-1], side="right")  # of the later dates
    if not 0 < first < len(rows) or len(held) < 2:
        return
    jumps = np.abs(merged[rows[first]] - merged[rows[first - 1]])
    jump = np.max(jumps, where=jumps > 2 * bill_floor(held.maturities), initial=0)
    moves = np.abs(np.diff(held.values, axis=0)) / np.sqrt(np.diff(held.steps))[:, None]
    largest = max(np.fmax.reduce(moves, axis=None), _LARGE_MOVE)
    if jump > 2 * largest * np.sqrt(numbers[first] - numbers[first - 1]):
        raise OutlierError(
            f"The new yields jump {jump:.2f} points from those of {held.dates[-1]:%Y-%m-%d}, far "
            f"more than this curve ever has. {_REMEDY} {OVERRIDE}"
        )


def _sampled_like(held: Curve, new: Curve) -> Curve:
    """Of finer data, the model's own dates, and later or missing ones that fall as those do."""
    was, now = np.split(periods(held.dates.append(new.dates), held.frequency), [len(held)])
    lacking = (new.dates > held.dates[-1]) | ~np.isin(now, was)
    if len(new) == 1:  # a lone row shows no frequency, and is taken for the model's
        due = lacking
    elif held.frequency == "weekly":
        due = new.dates.day_of_week == np.bincount(held.dates.day_of_week).argmax()
    else:
        week_on = periods(held.dates + pd.Timedelta(weeks=1), held.frequency)
        if np.mean(week_on > periods(held.dates, held.frequency)) < 0.5:
            raise DataError(
                f"The new data are {new.frequency}, and the model's are {held.frequency} but not "
                f"dated at period ends, so they may be averages. Give {held.frequency} data."
            )
        due = np.zeros(len(new), bool)
        with suppress(DataError):  # no period is complete
            due = new.dates.isin(new.resample(held.frequency).dates)
    kept = new.dates.isin(held.dates) | (lacking & due)
    if not kept.any():
        raise DataError(
            f"The model reads one date a {PERIOD_NAMES[held.frequency]}, last "
            f"{held.dates[-1]:%Y-%m-%d}, and the new rows hold none that is due. Give later data."
        )
    return new.on_dates(kept)
