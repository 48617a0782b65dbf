"""Simulated yields and surveys, shaped like the US data, for `termpremium --sample`."""

import numpy as np
import pandas as pd

from riskpremia.bonds.affine.model import AffineModel
from riskpremia.bonds.affine.parameters import AffineSpace
from riskpremia.bonds.simulated import BondSample
from riskpremia.data.curve import Curve
from riskpremia.data.surveys import Surveys

MATURITIES = (0.25, 0.5, 1, 2, 4, 7, 10)
QUESTIONS = {  # series: its window in years after the release, and how often it is asked
    "bill in 2 quarters": (0.375, 0.625, "3MS"),
    "bill in 4 quarters": (0.875, 1.125, "3MS"),
    "bill over 10 years": (0.0, 10.0, "12MS"),
}
# This project's estimates on US data from 1990 to 2025, rounded.
PARAMS = pd.Series(
    [
        *(0.0066, 0.44, 1.35, 0.147),  # pricing polynomial and drift
        *(4.0, 4.2, 4.9),  # mean
        *(0.58, 0.47, 0.61, 0.28, 0.69, 0.48),  # volatility
        *(1.35, -1.67, 0.43, 0.32, 0.10, -0.32, -0.19, 0.60, -0.29),  # mean reversion
        *(0.06, 0.19, 0.30, 0.37),  # errors
    ],
    AffineSpace((3, 24, 120), tuple(QUESTIONS)).labels,
)


FIRST, LAST = "1990-07-02", "2025-06-30"


def sample(seed: int = 0, *, start: str = FIRST, end: str = LAST, every: str = "B") -> BondSample:
    """Yields and quarterly surveys drawn from known parameters, with the true split.

    Parameters
    ----------
    seed
        Each gives another draw.
    start, end
        The first and the last date.
    every
        A pandas frequency: "B" for weekdays, "W-WED" for Wednesdays, "ME" for month-ends.
    """
    return AffineModel().simulate(PARAMS, *blank_data(start, end, every), seed=seed)


def blank_data(start: str = FIRST, end: str = LAST, every: str = "B") -> tuple[Curve, Surveys]:
    """The sample's dates, maturities and questions, with zeros for values."""
    dates = pd.date_range(start, end, freq=every)
    curve = Curve.from_arrays(dates, MATURITIES, np.zeros((len(dates), len(MATURITIES))))
    first = pd.Timestamp(dates[0].year, 2, 1)
    questions = [
        (month + pd.Timedelta(days=14), "short_rate", opens, closes, 0.0, name)
        for name, (opens, closes, asked) in QUESTIONS.items()
        for month in pd.date_range(first, end, freq=asked)
    ]
    rows = pd.DataFrame(questions, columns=["date", "variable", "start", "end", "value", "series"])
    return curve, Surveys.from_rows(rows)
