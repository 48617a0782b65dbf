"""How many slips the screen catches in real curves and surveys, and how often it doubts the truth.

Run `python -m benchmarks.outliers`, with RISKPREMIA_DATA naming the folder of publishers' files.
"""

import os
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import riskpremia as rp

FILES = {
    "Board": ("us/feds200628.csv", {}),
    "ECB": ("curves/euro_aaa*", {}),
    "Bundesbank": ("formats/bundesbank", {}),
    "Bank of England": ("formats/boe", {}),
    "H.15": ("formats/fed_h15", {}),
    "FRED": ("formats/fred_new", {}),
    "Treasury": ("formats/us_treasury", {}),
    "Japan": ("formats/mof", {}),
    "Australia": ("formats/rba", {"sheet": "Yields"}),
    "TIPS": ("us/feds200805.csv", {"columns": {"TIPSY05": 5, "TIPSY10": 10}}),
}
YEARS = np.array([0.25, 0.5, 1, 2, 4, 7, 10])
LENGTH, TRIALS, LEAST = 60, 25, 0.25
PLACES = {"first": [0], "middle": [30], "three in a row": [30, 31, 32], "last": [LENGTH - 1]}
CELL_SLIPS = {
    "times 10": lambda rows, column: 10 * rows[:, column],
    "over 10": lambda rows, column: rows[:, column] / 10,
    "one digit (1 point)": lambda rows, column: rows[:, column] + 1,
    "sign": lambda rows, column: -rows[:, column],
    "copied neighbour": lambda rows, column: rows[:, column - 1 if column else 1],
    "zero": lambda rows, column: 0 * rows[:, column],
}
ROW_SLIPS = {
    "row over 10": lambda rows: rows / 10,
    "row of zeros": lambda rows: 0 * rows,
    "shifted row": lambda rows: np.c_[rows[:, 1:], np.full(len(rows), np.nan)],
}


def curves(data):
    """Each market's yields at up to seven maturities, daily, weekly and monthly."""
    read = {name: rp.read_curve(data / path, **options) for name, (path, options) in FILES.items()}
    for name, curve in {"US default": rp.us.curve(data / "us"), **read}.items():
        nearest = np.abs(curve.maturities - YEARS[:, None]).argmin(axis=1)
        curve = curve.select(curve.maturities[nearest])
        for frequency in ("daily", "weekly", "monthly")[2 * (curve.frequency == "monthly") :]:
            yield name, frequency, curve.resample(frequency).yields.dropna()


def doubted(make, *arguments, **options):
    """The dates that are left out in whole or in part, or None if the data are refused."""
    try:
        return {cell.date for cell in make(*arguments, units="percent", **options).left_out}
    except rp.DataError:
        return None


def slipped_curves(frequency, frame, rng):
    """For slips of at least `LEAST` points: the kind, the place, the size and whether caught."""
    for start in rng.integers(len(frame) - LENGTH, size=TRIALS):
        clean = frame[start : start + LENGTH]
        for kind, slip in (CELL_SLIPS | ROW_SLIPS).items():
            place = rng.choice(list(PLACES))
            rows, values = PLACES[place], clean.to_numpy(copy=True)
            if kind in ROW_SLIPS:
                values[rows] = slip(values[rows])
            else:
                column = rng.integers(values.shape[1])
                values[rows, column] = slip(values[rows], column)
            size = np.nanmax(np.abs(values - clean.to_numpy())[rows], axis=1).min()
            if size >= LEAST:
                dates = doubted(rp.Curve, pd.DataFrame(values, clean.index, clean.columns))
                caught = dates is None or dates >= set(clean.index[rows].strftime("%Y-%m-%d"))
                yield kind, frequency, place, size, caught


def false_alarms(frame):
    """The wildest dates that are doubted when they are the latest."""
    changes = frame.diff()[LENGTH:]
    moves = (changes.abs().max(axis=1), changes.diff(axis=1).abs().max(axis=1))
    wildest = sorted({day for sizes in moves for day in sizes.nlargest(TRIALS).index})
    ends = {f"{day:%Y-%m-%d}": doubted(rp.Curve, frame[:day][-LENGTH:]) for day in wildest}
    return len(ends), [day for day, dates in ends.items() if dates is None or day in dates]


def slipped_surveys(rows, rng):
    slips = {"times 10": (10, 0), "over 10": (0.1, 0), "two points": (1, 2), "sign": (-1, 0)}
    for row in rng.choice(np.flatnonzero(rows["date"] > "1995"), 4 * TRIALS):
        kind, place = rng.choice(list(slips)), rng.choice(["middle", "last"])
        slipped, was = rows.copy(), rows["value"][row]
        slipped.loc[row, "value"] = now = slips[kind][0] * was + slips[kind][1]
        day = rows["date"][row]
        dates = doubted(rp.Surveys, slipped[slipped["date"] <= day] if place == "last" else slipped)
        if abs(now - was) >= LEAST:
            caught = dates is None or f"{day:%Y-%m-%d}" in dates
            yield f"forecast, {kind}", "quarterly", place, abs(now - was), caught


def main():
    data, rng = Path(os.environ["RISKPREMIA_DATA"]), np.random.default_rng(0)
    trials, counts = [], Counter()
    for name, frequency, frame in curves(data):
        if len(frame) > LENGTH:
            trials += slipped_curves(frequency, frame, rng)
            tried, alarms = false_alarms(frame)
            counts.update(tried=tried, doubted=len(alarms))
            if alarms:
                print(f"{name}, {frequency}: doubted as the last date: {', '.join(alarms)}")
    print(f"Doubted {counts['doubted']} of the {counts['tried']} wildest dates as the last date.")

    every = rp.us.surveys(data / "us", series="all", keep_outliers=True).rows
    rounds = every["date"].unique()[8:]
    alarms = [day for day in rounds if doubted(rp.Surveys, every[every["date"] <= day]) != set()]
    print(f"Doubted {len(alarms)} of {len(rounds)} rounds of the SPF as the last: {alarms}")
    trials += slipped_surveys(rp.us.surveys(data / "us").rows, rng)

    table = pd.DataFrame(trials, columns=["slip", "frequency", "place", "size", "caught"])
    table["size"] = pd.cut(table["size"], [LEAST, 0.5, 0.99, 2, np.inf], include_lowest=True)
    yields = table[table["frequency"] != "quarterly"]
    print(f"\nPercent caught, of {len(yields):,} slips in yields ({len(table):,} in all)")
    for part, index in ((table, "slip"), (yields, "place"), (table, "size")):
        shares = part.pivot_table("caught", index, "frequency", observed=True)
        print((100 * shares).round().to_string(na_rep=""), end="\n\n")


if __name__ == "__main__":
    main()
