"""Asymptotic bands, by the delta method, which cost no further estimation."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from riskpremia.arrays import Array
from riskpremia.bonds.hidden.parameters import unpack
from riskpremia.bonds.hidden.population import Population
from riskpremia.bonds.hidden.premium import premium_parts
from riskpremia.estimation.bands import normal_band, with_band
from riskpremia.estimation.covariance import DeltaMethod

if TYPE_CHECKING:
    from riskpremia.bonds.hidden.fit import HiddenFactorFit

PAPER_LEVEL = 0.95


def premium_errors(fit: "HiddenFactorFit", smoothed: bool) -> Array:
    """(dates, 2) standard deviations of the errors in the factor and in its hidden component."""

    def measure(params: Array) -> Array:
        means = fit.solve(params, smoothed).factors
        return premium_parts(population_at(fit, params), fit.curve, means).to_numpy()[:, [0, 2]]

    covariances = fit.solution(smoothed).covariances
    unseen = fit.population.premium_variances(np.isnan(fit.curve.values), covariances)
    return np.sqrt(_variances(fit, measure) + unseen)


def return_bands(
    fit: "HiddenFactorFit", maturity: float, horizons: Iterable[float], level: float
) -> pd.DataFrame:
    """Normal on scales that keep variances positive, and shares between zero and one."""
    horizons = list(horizons)

    def measure(params: Array) -> Array:
        table = population_at(fit, params).excess_returns(maturity, horizons).to_numpy()
        shares = table[:, 4:].clip(1e-12, 1 - 1e-12)
        return np.hstack([table[:, :1], np.log(table[:, 1:4]), logit(shares)])

    band = normal_band(measure(fit.params.to_numpy()), np.sqrt(_variances(fit, measure)), level)
    limits = (np.hstack([x[:, :1], np.exp(x[:, 1:4]), expit(x[:, 4:])]) for x in band)
    return bounded(fit.excess_returns(maturity, horizons), *limits)


def population_at(fit: "HiddenFactorFit", params: Array) -> Population:
    return Population(*unpack(params), fit.curve.maturities)


def bounded(table: pd.DataFrame, lower: Array, upper: Array) -> pd.DataFrame:
    """Each column beside its limits."""
    columns = (with_band(table[c], (lower[:, i], upper[:, i])) for i, c in enumerate(table))
    return pd.concat(columns, axis=1)


def _variances(fit: "HiddenFactorFit", measure: Callable[[Array], Array]) -> Array:
    """Of each cell that `measure` gives; zero if the parameters were given."""
    return DeltaMethod(measure, fit.params, fit.covariance).variance(np.asarray)
