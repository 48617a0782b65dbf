"""The paper's equations written out again, with nothing from the package."""

import numpy as np
from scipy.stats import multivariate_normal


def observed(data):
    """Growth and the log ratio per period, without the base date."""
    per_year = data.periods_per_year
    return data.growth.to_numpy()[1:] / 100 / per_year, np.log(data.ratio * per_year).to_numpy()[1:]


def constants(params, log_ratio):
    """ρ, κ, A, B1 and B2."""
    γ0, δ0, γ1, δ1 = params.iloc[:4]
    mean = np.nanmean(log_ratio)
    ρ = np.exp(mean) / (1 + np.exp(mean))
    κ = np.log(1 + np.exp(mean)) - ρ * mean
    return ρ, κ, (κ + γ0 - δ0) / (1 - ρ), 1 / (1 - ρ * δ1), 1 / (1 - ρ * γ1)


def shock_covariance(params):
    """Of εg, εμ and εx."""
    sds, (ρgμ, ρμx) = params.iloc[4:7].to_numpy(), params.iloc[7:]
    return np.outer(sds, sds) * np.array([[1, ρgμ, 0], [ρgμ, 1, ρμx], [0, ρμx, 1]])


def stationary(params):
    """The transition and the long-run covariance of g, μ and Δx, each less its mean."""
    γ1, δ1 = params.iloc[2:4]
    T = np.array([[γ1, 0, 0], [0, δ1, 0], [1, 0, 0]])
    V = np.linalg.solve(np.eye(9) - np.kron(T, T), shock_covariance(params).ravel())
    return T, V.reshape(3, 3)


def one_state_filter(params, data):
    """Equations 14 to 16: the log-likelihood, and filtered expected growth per period."""
    growth, ratio = observed(data)
    γ0, _, γ1, δ1 = params.iloc[:4]
    *_, A, B1, B2 = constants(params, ratio)
    mix = np.array([[1, 0, 0], [0, 0, 1], [B2, -B1, 0]])  # to g, Δx and px
    on_g = np.array([γ1, 1, B2 * (γ1 - δ1)])
    mean, joint = np.array([0, γ0, A]), mix @ stationary(params)[1] @ mix.T
    total, path = 0.0, []
    for seen in np.column_stack([growth, ratio]):
        total += multivariate_normal.logpdf(seen, mean[1:], joint[1:, 1:])
        gain = np.linalg.solve(joint[1:, 1:], joint[0, 1:])
        g, variance = mean[0] + gain @ (seen - mean[1:]), joint[0, 0] - gain @ joint[0, 1:]
        path.append(γ0 + g)
        mean = np.array([0, γ0, (1 - δ1) * A + δ1 * seen[1]]) + on_g * g
        joint = variance * np.outer(on_g, on_g) + mix @ shock_covariance(params) @ mix.T
    return total, np.array(path)


def dense(params, data):
    """The log-likelihood with gaps, and the mean and variance of μ given all the data."""
    growth, ratio = observed(data)
    *_, A, B1, B2 = constants(params, ratio)
    (T, V), n = stationary(params), len(ratio)
    later = [np.linalg.matrix_power(T, lag) @ V for lag in range(n)]
    states = np.block(
        [[later[s - t] if s >= t else later[t - s].T for t in range(n)] for s in range(n)]
    )
    values = np.column_stack([growth - params.iloc[0], ratio - A]).ravel()
    seen = np.isfinite(values)
    Z = np.kron(np.eye(n), [[0, 0, 1], [B2, -B1, 0]])[seen]
    covariance, cross = Z @ states @ Z.T, states[1::3] @ Z.T
    weights = np.linalg.solve(covariance, cross.T).T
    value = multivariate_normal.logpdf(values[seen], cov=covariance)
    return value, params.iloc[1] + weights @ values[seen], V[1, 1] - (weights * cross).sum(axis=1)
