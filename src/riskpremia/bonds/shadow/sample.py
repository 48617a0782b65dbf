"""Simulated yields and surveys that meet a floor, for `termpremium --sample --model shadow`."""

import pandas as pd

from riskpremia.bonds.affine import sample as affine
from riskpremia.bonds.shadow.model import ShadowRateModel
from riskpremia.bonds.shadow.parameters import ShadowSpace
from riskpremia.bonds.simulated import BondSample

ATTEMPTS = 100
# This project's estimates on US data from 1990 to 2025, rounded, with rates two points lower.
PARAMS = pd.Series(
    [
        *(0.0078, 0.48, 1.47, 0.147),  # pricing polynomial and drift
        *(2.3, 2.5, 3.5),  # mean
        *(0.93, 0.74, 0.71, 0.44, 0.75, 0.47),  # volatility
        *(1.19, -1.43, 0.35, 0.37, 0.15, -0.34, -0.24, 0.73, -0.34),  # mean reversion
        *(0.04, 0.19, 0.29, 0.36),  # errors
        0.1,  # floor
    ],
    ShadowSpace((3, 24, 120), tuple(affine.QUESTIONS), has_floor=True).labels,
)


def sample(seed: int = 0, **dates: str) -> BondSample:
    """Data from known parameters that spend a fair part of their time at the floor, and the truth.

    `dates` are as for the affine model's sample.
    """
    model = ShadowRateModel().fix(PARAMS, *affine.blank_data(**dates))
    for attempt in range(ATTEMPTS):
        drawn = model.simulate(ATTEMPTS * seed + attempt)
        if 0.15 < (drawn.factors["3m"] < drawn.factors["floor"]).mean() < 0.5:
            break
    return drawn
