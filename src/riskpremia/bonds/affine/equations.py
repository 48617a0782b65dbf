"""The affine model's equations: from free parameters to state-space systems.

The state x is the model's own yields at n fixed maturities, the anchors. Time is in years.

    dx = K (mean - x) dt + L dW                            physical dynamics, for any step
    yield  = a + b x + error                               from the pricing recursion
    survey = E[3-month yield, averaged over a window] + error

Pricing runs on z = (r, D r, ...), whose transition is a companion matrix and whose drift acts on
its last element alone. theta holds, in this order:

    n            the pricing polynomial, as sinh(theta) on a natural scale
    1            the pricing drift, likewise
    n            mean
    n (n+1) / 2  L, by rows; see `triangle`
    n (n+1) / 2  R, and
    n (n-1) / 2  a skew matrix S, where K = L (I / 2 + S) R R' inv(L)
    the rest     standard deviations of errors; see `error_sd`

Every theta gives a stable K, every stable K has a theta, and the stationary covariance of x is
L inv(R R') L'. So the search meets no boundary, and needs no Lyapunov equation.

The filter's state is u = inv(L) (x - mean), whose shocks are white. Neighbouring yields move almost
as one, and rounding in their own covariance would swamp the gradient at five or six factors.
"""

import math

import numpy as np

from riskpremia.arrays import Array, Indices
from riskpremia.bonds.pricing import (
    companion,
    per_month,
    summed_intercepts,
    summed_loadings,
)
from riskpremia.compiled import kernel
from riskpremia.estimation.transforms import error_sd, moved, triangle
from riskpremia.statespace.algebra import (
    assign,
    exponential,
    inverse,
    product,
    sandwich,
    transposed,
)
from riskpremia.statespace.system import System

SPEED = 0.3  # a typical speed of mean reversion a year, which scales the polynomial


@kernel
def volatility(theta: Array, n: int) -> Array:
    """L."""
    return triangle(theta, 2 * n + 1, n)


@kernel
def white_dynamics(theta: Array, n: int) -> tuple[Array, Array]:
    """The mean reversion K and the stationary covariance V of u."""
    size = n * (n + 1) // 2
    R = triangle(theta, 2 * n + 1 + size, n)
    turn, position = np.empty((n, n)), 2 * n + 1 + 2 * size
    for i in range(n):
        turn[i, i] = 0.5
        for j in range(i):
            turn[i, j], turn[j, i] = theta[position], -theta[position]
            position += 1
    root = inverse(R)
    return product(turn, product(R, transposed(R))), product(transposed(root), root)


@kernel
def discretized(K: Array, V: Array, years: float) -> tuple[Array, Array]:
    """The transition and the shock covariance over a step of `years`."""
    transition = exponential(K, -years)
    shocks = sandwich(transition, V)
    for i in range(len(K)):
        for j in range(len(K)):
            shocks[i, j] = V[i, j] - shocks[i, j]
    return transition, shocks


@kernel
def pricing(theta: Array, n: int) -> tuple[Array, Array]:
    """The pricing polynomial, and the monthly pricing drift of z as a column."""
    polynomial, drift = np.empty(n), np.zeros((n, 1))
    for i in range(n):
        polynomial[i] = SPEED ** (n - i) * math.sinh(theta[i])
    drift[n - 1, 0] = SPEED**n * math.sinh(theta[n]) / 12
    return polynomial, drift


@kernel
def priced(theta: Array, shocks: Array, months: Array) -> tuple[Array, Array, Array, Array]:
    """Intercepts and loadings on u of the yields at `months`, whose first n are the anchors.

    `shocks` is the monthly covariance of u. Also returns u0 and Z, where z = Z (u0 + u).
    """
    n, longest = len(shocks), 0.0
    for month in months:
        longest = max(longest, month)
    polynomial, drift = pricing(theta, n)
    short_rate = np.zeros(n)
    short_rate[0] = 1.0
    sums = summed_loadings(short_rate, companion(polynomial), math.ceil(longest))
    whiten = inverse(volatility(theta, n))
    from_z = product(whiten, per_month(sums, months[:n]))
    Z = inverse(from_z)
    sums = product(sums, Z)  # convexity would cancel badly if it were summed on z
    totals = summed_intercepts(sums, 0.0, product(from_z, drift).ravel(), shocks)
    intercepts, loadings = per_month(totals.reshape(-1, 1), months), per_month(sums, months)
    origin = np.zeros(n)
    for i in range(n):
        for j in range(n):
            origin[i] += whiten[i, j] * (theta[n + 1 + j] - intercepts[j, 0])
    for m in range(len(months)):
        for i in range(n):
            intercepts[m, 0] += loadings[m, i] * origin[i]
    return intercepts, loadings, origin, Z


@kernel
def window_loadings(now: Array, transition: Array, windows: Array) -> Array:
    """The loadings of a quantity expected on average over each (start, end), in months.

    `now` is its own loading. Its expected path is straight between whole months, and flat before
    month 0. A window of no length is a point.
    """
    out, longest = np.zeros((len(windows), len(now))), 0.0
    for w in range(len(windows)):
        longest = max(longest, windows[w, 1])
    sums = summed_loadings(now, transition, int(longest) + 2)
    for w in range(len(windows)):
        length = windows[w, 1] - windows[w, 0]
        for side in range(0 if length > 0 else 1, 2):
            edge = windows[w, side]
            h = int(max(edge, 0.0))
            part = edge - h
            for i in range(len(now)):
                level = sums[h + 1, i] - sums[h, i]
                rise = (sums[h + 2, i] - sums[h + 1, i] - level) * max(part, 0.0)
                if length > 0:
                    area = sums[h, i] + level / 2 + part * (level + rise / 2)
                    out[w, i] += area / length if side else -area / length
                else:
                    out[w, i] = level + rise
    return out


@kernel
def fill_systems(
    thetas: Array, years: float, months: Array, windows: Array, errors: Indices, out: System
) -> None:
    """Fill a blank batch with the systems for a step of `years`.

    `months` lists the anchors, 3, then the observed maturities. The rows are those yields, then a
    survey for each window. errors[row] is the place in theta of the row's error, or -1 if exact.
    """
    n = out.drift.shape[1]
    yields, first_white = len(months) - n - 1, 2 * n + 1 + n * (n + 1) // 2
    first_error = first_white + n * n
    variances = np.zeros(thetas.shape[1] + 1)
    for b in range(len(thetas)):
        theta = thetas[b]
        # Most members of a batch differ from the one before in one block of parameters alone.
        if moved(thetas, b, first_white, first_error):
            K, V = white_dynamics(theta, n)
            transition, shocks = discretized(K, V, years)
            monthly, monthly_shocks = discretized(K, V, 1 / 12)
        if moved(thetas, b, 0, first_error):
            intercepts, loadings, _, _ = priced(theta, monthly_shocks, months)
            forecasts = window_loadings(loadings[n], monthly, windows)

        assign(out.transition[b], transition)
        assign(out.shock_covariance[b], shocks)
        assign(out.initial_covariance[b], V)
        assign(out.loadings[b], loadings[n + 1 :])
        assign(out.loadings[b, yields:], forecasts)
        for row in range(len(errors)):
            out.intercepts[b, row] = intercepts[n + 1 + row if row < yields else n, 0]
        for p in range(first_error, len(theta)):
            variances[p] = error_sd(theta[p]) ** 2
        for row in range(len(errors)):
            out.variances[b, row] = variances[errors[row]]
