"""Forecasts that the rounds around them, and the other answers of their round, contradict.

Forecasts really jump, as in 2008, 2020 and 2022. But then the new level lasts, or other horizons
jump too; and the further a forecast looks, the less it moves.
"""

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.data.outliers import FAMILIAR, HIGHEST, LOWEST, is_slipped
from riskpremia.data.screening import OVERRIDE
from riskpremia.data.source import LeftOut
from riskpremia.errors import OutlierError

# The least departure that is doubted, in points, by the years to the middle of the window.
_RATE_FLOORS = (0, 2, 5), (1.0, 0.8, 0.75)
_INFLATION_FLOORS = (0, 0.4, 1.5, 4), (5.0, 2.0, 0.9, 0.6)
_TIMES_USUAL = 4.5  # the median change: three standard deviations of a normal one
_AT_AN_END = 1.4
_GROSS = 4.0  # times the limit: no other horizon's support excuses this much


def screen_forecasts(rows: pd.DataFrame, judged: np.ndarray) -> tuple[np.ndarray, list[LeftOut]]:
    """Which of the `judged` rows to leave out, and a record of each. All rows are witnesses.

    A column `place`, if there is one, says where the user finds each value.
    """
    rows = rows.reset_index(drop=True)
    rows = rows.join(_departures(rows))
    wrong, records = np.zeros(len(rows), bool), []
    suspects = ~(rows["departure"].abs() <= FAMILIAR * rows["limit"]) | (rows["lasting"] > _GROSS)
    for row in np.flatnonzero(judged & suspects):
        one = rows.loc[row]
        others = rows[(rows["date"] == one["date"]) & (rows["variable"] == one["variable"])]
        if not (verdict := _verdict(one, others.drop(row))):
            continue
        day, place = f"{one['date']:%Y-%m-%d}", one.get("place")
        place = place if isinstance(place, str) else ""
        reason = f"the rounds around it imply about {one['around']:z.2f}."
        if verdict == "doubt":
            raise OutlierError(
                f"{place or 'The surveys'} ({day}): {one['series']} is {one['value']:.4g}, but "
                f"{reason} Correct or empty the cell, or leave it out with `end`. {OVERRIDE}"
            )
        wrong[row] = True
        records.append(LeftOut(day, one["series"], float(one["value"]), reason, place))
    return wrong, records


def _departures(rows: pd.DataFrame) -> pd.DataFrame:
    """Each forecast against the answers to its question in the rounds before and after."""
    names = ["around", "departure", "limit", "lasting", "at_end"]
    found = np.tile([np.nan, 0, np.inf, 0, 0], (len(rows), 1))
    ordered = rows.sort_values(["date", "end"])
    turn = ordered.groupby(["series", "date"]).cumcount()  # a series may ask several things a round
    for _, series in ordered.groupby([ordered["series"], turn]):
        if len(series) > 2:
            found[series.index] = _series_departures(series)
    return pd.DataFrame(found, columns=names)


def _series_departures(series: pd.DataFrame) -> Array:
    values = series["value"].to_numpy()
    last, rounds = len(values) - 1, np.arange(len(values))
    before, after = np.r_[2, rounds[:-1]], np.r_[rounds[1:], last - 2]  # an end has two on one side
    around = np.median([values[before], values, values[after]], axis=0)
    windows = np.clip(rounds - 2, 0, max(last - 4, 0))[:, None] + np.arange(min(5, last + 1))
    middle = np.median(values[windows], axis=1)  # which two slips in a row do not move

    inflation = series["variable"].iloc[0] == "inflation"
    ahead = (series["start"] + series["end"]).to_numpy() / 2
    floors = np.interp(ahead, *(_INFLATION_FLOORS if inflation else _RATE_FLOORS))
    days = series["date"].to_numpy().astype("datetime64[D]").astype(int)
    apart = np.minimum(np.abs(days - days[before]), np.abs(days - days[after]))
    floors *= np.maximum(1, np.abs(middle) / 6) * np.maximum(1, apart / 92) ** 0.3
    changes = np.sort(np.abs(np.diff(values)))[:-2]  # less a slip's own two
    limits = np.maximum(floors, _TIMES_USUAL * changes[len(changes) // 2] if changes.size else 0)
    at_end = (rounds == 0) | (rounds == last)
    limits *= np.where(at_end, _AT_AN_END, 1)
    lasting = np.abs(values - middle) / limits
    paired = (lasting > _GROSS) & (np.abs(values - around) < limits) & ~at_end
    around = np.where(paired, middle, around)
    return np.c_[around, values - around, limits, lasting * paired, at_end * np.sign(rounds - 1)]


def _verdict(one: pd.Series, others: pd.DataFrame) -> str | None:
    """Either "slip", or "doubt" where it cannot be told from news, or None."""
    if not LOWEST <= one["value"] <= HIGHEST:
        return "slip"
    departure, familiar = one["departure"], is_slipped(one["around"], one["value"])
    size = abs(departure) / one["limit"]
    shared = np.max(np.sign(departure) * others["departure"].to_numpy(), initial=0)
    alone = (abs(departure) - 2 * shared) / one["limit"]
    is_year = 0.9 < one["end"] - one["start"] < 1.1 and one["end"] < 3
    if is_year and len(others):  # in January a calendar year's answer jumps to the next year's
        alone = min(alone, 2 * (others["value"] - one["value"]).abs().min() / one["limit"])
    if not one["at_end"]:
        is_slip = alone > (1.5 * FAMILIAR if familiar else 1) or size > (2 if familiar else _GROSS)
        return "slip" if is_slip else None
    if len(others) and alone > 1:
        return "slip"
    is_far = one["start"] + one["end"] > 6 and alone > 1
    if is_far or size > (2 if familiar else _GROSS):
        return "doubt" if one["at_end"] > 0 else "slip"  # the first round is of little account
    return None
