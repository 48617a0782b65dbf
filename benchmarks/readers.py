"""Reading curves, beside the pandas and SciPy that a user would otherwise write.

The pandas peers only parse: they look for no layout and check nothing.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline
from scipy.optimize import fsolve

import riskpremia as rp
from benchmarks.harness import Case, Command

PAR_YEARS = np.array([1, 2, 3, 5, 7, 10, 20, 30])


def cases(folder: Path) -> Iterator[Case | Command]:
    for dates, maturities in ((1_600, 100), (16_000, 100), (16_000, 1_000)):
        path, size = folder / f"wide-{dates}-{maturities}.csv", f"{dates:,} x {maturities:,}"
        _yields(dates, np.arange(1, maturities + 1) / 12).to_csv(path)
        yield Case(
            "read_curve, wide CSV", size, partial(_ours, path), partial(_wide, path), "pandas"
        )
        yield Command("inspect", size, ["inspect", str(path)])

    path, frame = folder / "long.csv", _yields(16_000, np.arange(1, 31))
    frame.rename_axis(columns="maturity").stack().rename("yield").to_csv(path)
    yield Case(
        "read_curve, long CSV", "480,000 rows", partial(_ours, path), partial(_long, path), "pandas"
    )

    path = folder / "wide.xlsx"
    frame.to_excel(path)
    yield Case(
        "read_curve, xlsx", "16,000 x 30", partial(_ours, path), partial(_sheet, path), "pandas"
    )

    _write_us_files(folder)
    yield Case(
        "us.curve",
        "16,000 x 100",
        lambda: rp.us.curve(folder).values,
        partial(_us, folder),
        "pandas",
    )

    frame = _yields(2_000, PAR_YEARS)
    yield Case(
        "par yields to zeros",
        "2,000 x 8",
        lambda: rp.Curve(frame, quote="par").values,
        lambda: [_bootstrap(row / 100) for row in frame.to_numpy()],
        "SciPy, date by date",
    )


def _yields(dates: int, years: np.ndarray) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    level = 6 + np.cumsum(rng.normal(0, 0.01, (dates, 1)), axis=0)
    values = level + 0.3 * np.log1p(years) + rng.normal(0, 0.01, (dates, len(years)))
    index = pd.bdate_range(end="2024-12-31", periods=dates, name="date")
    return pd.DataFrame(values.round(4), index, [f"{round(12 * y)}m" for y in years])


def _write_us_files(folder: Path) -> None:
    """As wide as the Board's own file, under a preamble."""
    board = _yields(16_000, np.arange(1, 101) / 3).rename_axis("Date")
    board.columns = [f"SVEN{'Y' if n <= 30 else 'F'}{n:02d}" for n in range(1, 101)]
    (folder / "feds200628.csv").write_text(9 * "A note\n" + board.to_csv())
    for name in ("DTB3", "DTB6"):
        (board["SVENY01"] - 0.2).round(2).rename(name).to_csv(folder / f"{name}.csv")


def _us(folder: Path) -> np.ndarray:
    read = partial(pd.read_csv, index_col=0, parse_dates=True)
    zeros = read(folder / "feds200628.csv", skiprows=9)[[f"SVENY{n:02d}" for n in (1, 2, 4, 7, 10)]]
    bills = [  # from their discount basis
        -100 * np.log1p(-read(folder / f"{name}.csv") * days / 36000) * 365 / days
        for name, days in (("DTB3", 91), ("DTB6", 182))
    ]
    return pd.concat([*bills, zeros], axis=1)["1990-07":].to_numpy()


def _ours(path: Path) -> np.ndarray:
    return rp.read_curve(path).values


def _wide(path: Path) -> np.ndarray:
    return pd.read_csv(path, index_col=0, parse_dates=True).to_numpy()


def _long(path: Path) -> np.ndarray:
    wide = pd.read_csv(path, parse_dates=["date"]).pivot(
        index="date", columns="maturity", values="yield"
    )
    return wide.rename(columns=lambda label: int(label[:-1])).sort_index(axis=1).to_numpy()


def _sheet(path: Path) -> np.ndarray:
    return pd.read_excel(path, index_col=0, engine="calamine").to_numpy()


def _bootstrap(par: np.ndarray) -> np.ndarray:
    """One date's zeros, on the same spline, by a general root finder."""
    times, knots = np.arange(1, 61) / 2, np.log1p(PAR_YEARS)
    at = np.maximum(np.log1p(times), knots[0])

    def errors(zeros: np.ndarray) -> np.ndarray:
        spline = CubicSpline(knots, zeros, bc_type="natural")
        prices = np.exp(-times * (spline(at) + (np.log1p(times) - at) * spline(at, 1)))
        return par / 2 * prices.cumsum()[2 * PAR_YEARS - 1] + prices[2 * PAR_YEARS - 1] - 1

    return 100 * fsolve(errors, par, xtol=1e-10)
