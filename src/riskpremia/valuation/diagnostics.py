"""Checks on a filtered series: its distribution (Table 2) and its own AR(1) (Table 3)."""

import warnings

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.estimation.regression import CONSTANT, regress

SERIAL_LAGS = 4
SIEVE_DRAWS = 999
TRIM = 0.15  # the share of dates at each end where no break is sought


def moments(series: pd.Series) -> pd.Series:
    """Four moments, the Jarque-Bera test of normality, and the augmented Dickey-Fuller test."""
    from statsmodels.stats.stattools import jarque_bera
    from statsmodels.tsa.stattools import adfuller

    _, normality, skewness, kurtosis = jarque_bera(series)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # on its result's type
        statistic, unit_root, *_ = adfuller(series, autolag="AIC")
    values = {
        "mean": series.mean(),
        "sd": series.std(),
        "skewness": skewness,
        "kurtosis": kurtosis,
        "normality_p_value": normality,
        "adf_statistic": statistic,
        "adf_p_value": unit_root,
    }
    return pd.Series(values, dtype=float)


def autoregression(series: pd.Series, seed: int) -> pd.Series:
    """An AR(1), with sieve-bootstrap errors and three tests of its form.

    Breusch-Godfrey and RESET are F tests robust to heteroskedasticity. Andrews' sup-F takes its
    p-value from the sieve draws, since its tables do not hold near a unit root.
    """
    lagged = series.shift().rename("slope").to_frame()
    fit = regress(series, lagged)
    errors = {f"error_{k}": fit.residuals.shift(k, fill_value=0) for k in range(1, SERIAL_LAGS + 1)}
    standard = (lagged["slope"] - series.mean()) / series.std()  # spans the fitted values
    powers = {"square": standard**2, "cube": standard**3}
    drawn = sieve_draws(series.to_numpy(), SIEVE_DRAWS, np.random.default_rng(seed))
    intercepts, slopes, _ = (whole[:, -1] for whole in _running_fits(drawn[:, :-1], drawn[:, 1:]))
    largest = largest_break(series.to_numpy()[None])[0]
    values = {
        "intercept": fit.coefficients[CONSTANT],
        "intercept_se": intercepts.std(ddof=1),
        "slope": fit.coefficients["slope"],
        "slope_se": slopes.std(ddof=1),
        "r_squared": fit.r_squared,
        "residual_sd": fit.residuals.std(ddof=2),
        "serial_correlation_p_value": regress(series, lagged.assign(**errors))
        .wald([*errors])
        .p_value,
        "reset_p_value": regress(series, lagged.assign(**powers)).wald([*powers]).p_value,
        "break_statistic": largest,
        "break_p_value": (1 + (largest_break(drawn) >= largest).sum()) / (1 + SIEVE_DRAWS),
    }
    return pd.Series(values, dtype=float)


def sieve_draws(series: Array, n: int, rng: np.random.Generator) -> Array:
    """(n, dates) paths of the autoregression that AIC picks, with each residual's sign drawn anew.

    Residuals keep their dates, so calm and turbulent years stay where they were.
    """
    from statsmodels.tsa.stattools import levinson_durbin_pacf, pacf_burg

    length, centered = len(series), series - series.mean()
    partials, variances = pacf_burg(centered, min(length // 8, 12))  # Burg's fit is always stable
    order = 1 + int(np.argmin(length * np.log(variances[1:]) + 2 * np.arange(1, len(variances))))
    weights = levinson_durbin_pacf(partials[: order + 1])[0][::-1]
    paths = np.tile(centered, (n, 1))
    for t in range(order, length):
        residual = centered[t] - centered[t - order : t] @ weights
        paths[:, t] = paths[:, t - order : t] @ weights + residual * rng.choice([-1.0, 1.0], n)
    return paths + series.mean()


def largest_break(paths: Array) -> Array:
    """For each row, the largest Wald statistic for a break in its AR(1)'s intercept and slope."""
    centered = paths - paths.mean(axis=1, keepdims=True)
    x, y = centered[:, :-1], centered[:, 1:]
    early, late = _running_fits(x, y)[2], _running_fits(x[:, ::-1], y[:, ::-1])[2]
    length = x.shape[1]
    sizes = np.arange(int(TRIM * length), length - int(TRIM * length) + 1)
    split = (early[:, sizes - 1] + late[:, length - sizes - 1]).min(axis=1)
    return (early[:, -1] - split) / (split / (length - 4))


def _running_fits(x: Array, y: Array) -> tuple[Array, Array, Array]:
    """Intercept, slope and residual sum of squares over each row's first 1, 2, ... dates."""
    count = np.arange(1, x.shape[1] + 1)
    mean_x, mean_y = x.cumsum(axis=1) / count, y.cumsum(axis=1) / count
    xx = (x * x).cumsum(axis=1) - count * mean_x**2
    xy = (x * y).cumsum(axis=1) - count * mean_x * mean_y
    yy = (y * y).cumsum(axis=1) - count * mean_y**2
    slope = np.divide(xy, xx, out=np.zeros_like(xy), where=xx > 0)
    return mean_y - slope * mean_x, slope, yy - slope * xy
