"""Simulated yields, prices and surveys, shaped like the US data, for `inflation --sample`."""

import numpy as np
import pandas as pd

from riskpremia.bonds.affine import sample as nominal
from riskpremia.data.curve import Curve
from riskpremia.data.prices import PriceIndex
from riskpremia.data.surveys import Surveys
from riskpremia.inflation.model import InflationModel
from riskpremia.inflation.simulated import InflationSample

REAL_MATURITIES = (5, 10)
QUESTIONS = {"inflation in the next year": (0.125, 1.125), "inflation over 10 years": (0.0, 10.0)}
# This project's estimates on US data from 1990 to 2025, rounded.
PARAMS = pd.Series(
    {
        **nominal.PARAMS,
        "survey_error_sd[inflation in the next year]": 0.38,
        "survey_error_sd[inflation over 10 years]": 0.25,
        "price_error_sd": 3.2,
        "real_error_sd": 0.06,
        "inflation_intercept": 1.8,
        **{"inflation[3m]": -0.33, "inflation[2y]": 0.71, "inflation[10y]": -0.17},
        **{"price_shock[3m]": 0.0, "price_shock[2y]": 0.1, "price_shock[10y]": 0.23},
        "liquidity_intercept": -0.15,
        **{"liquidity[3m]": -0.63, "liquidity[2y]": 0.06, "liquidity[10y]": 0.64},
        **{"liquidity_factor_speed": 0.25, "liquidity_factor_volatility": 0.85},
        **{"liquidity_pricing_speed": 0.19, "liquidity_pricing_drift": -0.12},
    }
)


def sample(
    seed: int = 0,
    *,
    start: str = "1990-07-02",
    end: str = "2025-06-30",
    every: str = "B",
    params: pd.Series = PARAMS,
) -> InflationSample:
    """Data drawn from known parameters, with the true split. Real yields start a quarter way in.


    Parameters
    ----------
    seed, start, end, every
        As for `samples.termpremium`.
    params
        The truth, labelled as a fit's `params` are.
    """
    like = nominal.sample(start=start, end=end, every=every)
    assert like.surveys is not None
    dates, rows = like.curve.dates, like.surveys.rows
    rounds = rows.drop_duplicates("date").assign(variable="inflation", maturity=0.0)
    asked = [rounds.assign(series=name, start=a, end=b) for name, (a, b) in QUESTIONS.items()]
    later = dates[len(dates) // 4 :]
    return InflationModel().simulate(
        params,
        like.curve,
        Surveys.from_rows(pd.concat([rows, *asked])),
        real=Curve.from_arrays(later, REAL_MATURITIES, np.zeros((len(later), 2))),
        prices=PriceIndex(pd.Series(100.0, pd.date_range(start, end, freq="MS"))),
        seed=seed,
    )
