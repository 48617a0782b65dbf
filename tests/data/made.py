"""Made-up curves, and ways to write them down."""

import numpy as np
import pandas as pd

YEARS = [0.25, 1.0, 2.0, 5.0, 10.0]
LABELS = ["3m", "1y", "2y", "5y", "10y"]


def yields(periods=40, freq="ME", level=4.0, start="2001-01-01"):
    """A rising curve that wanders about `level`, in percent."""
    rng = np.random.default_rng(0)
    wander = np.cumsum(rng.normal(0, 0.05, (periods, 1)), axis=0)
    values = level + wander + 0.4 * np.log1p(YEARS) + rng.normal(0, 0.01, (periods, len(YEARS)))
    dates = pd.date_range(start, periods=periods, freq=freq, name="date")
    return pd.DataFrame(values.round(4), dates, LABELS)


def save(folder, content, name="yields.csv", **options):
    path = folder / name
    text = content if isinstance(content, str) else content.to_csv(**options)
    path.write_text(text, encoding="utf-8", newline="")
    return path


def assert_same(curve, frame, tolerance=1e-10):
    assert curve.dates.tolist() == frame.index.tolist()
    assert curve.maturities.tolist() == YEARS
    np.testing.assert_allclose(curve.values, frame.to_numpy(dtype=float), atol=tolerance, rtol=0)


def forecasts(rounds=20, level=4.0):
    """Quarterly rounds of three forecasts of the short rate, like `Surveys.rows`."""
    rng = np.random.default_rng(0)
    dates = pd.date_range("2001-02-15", periods=rounds, freq=pd.DateOffset(months=3))
    wander = np.cumsum(rng.normal(0, 0.1, (rounds, 1)), axis=0) * [1, 0.8, 0.3]
    columns = {
        "date": dates.repeat(3),
        "variable": "short_rate",
        "start": [0.25, 1, 0] * rounds,
        "end": [0.5, 1.25, 10] * rounds,
        "value": (level + wander + [0, 0.2, 0.5]).round(3).ravel(),
        "series": ["near", "next", "long"] * rounds,
    }
    return pd.DataFrame(columns)


def ecb_round(quarter):
    """One round of the ECB's survey: five forecasters, whose mean answers are 2.0 and 3.0."""

    def section(title, names, targets, answer):
        rows = (f"{t},{n},{answer(n)}" for t in targets for n in range(5))
        return "\n".join([f"{title},,,", f"TARGET_PERIOD,FCT_SOURCE,{names}", *rows, ",,,\n"])

    year = quarter.year
    return (
        section(
            "INFLATION EXPECTATIONS; YEAR-ON-YEAR CHANGE IN HICP",
            "POINT,T0_0",
            [year + 1, f"{year}Dec", year + 4],
            lambda n: f"{1.8 + n / 10},5",
        )
        + section(
            "CORE INFLATION EXPECTATIONS; YEAR-ON-YEAR CHANGE IN CORE",
            "POINT,T0_0",
            [year + 1],
            lambda n: "9,5",
        )
        + section("ASSUMPTIONS", "OIL,IR", [quarter + 1, year + 2], lambda n: f"80,{2.5 + n / 4}")
        + f"{year + 2},9,80,\n{year + 1},9,80,7\n"
    )
