"""The affine model's equations: from unconstrained coordinates to state-space systems.

The state x is the model's own yields at n fixed maturities, the tenors. Time is in years.

    dx = K (mean - x) dt + L dW                            physical dynamics, for any step
    yield  = a + b x + error                               from the pricing recursion
    survey = E[yield, averaged over a window] + error

Pricing runs on z = (r, D r, ...), whose transition is a companion matrix and whose drift acts on
its last element alone. The blocks of coordinates are:

    pricing           the pricing polynomial and drift, as sinh(theta) on a natural scale
    mean              itself
    volatility        L, by rows; see `triangle`
    mean_reversion    R likewise, then a skew matrix S, where K = L (I / 2 + S) R R' inv(L)

All coordinates give a stable K, every stable K has coordinates, and the stationary covariance of x
is L inv(R R') L'. So the search meets no boundary, and needs no Lyapunov equation.

The filter's state is u = inv(L) (x - mean), whose shocks are white. Neighbouring yields move almost
as one, and rounding in their own covariance would swamp the gradient at five or six factors.
"""

import math

import numpy as np

from riskpremia.arrays import Array, Indices
from riskpremia.bonds.pricing import companion, per_month, summed_intercepts, summed_loadings
from riskpremia.compiled import kernel
from riskpremia.estimation.transforms import moved, triangle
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
def white_dynamics(mean_reversion: Array, n: int) -> tuple[Array, Array]:
    """The mean reversion K and the stationary covariance V of u."""
    R = triangle(mean_reversion, 0, n)
    turn, position = np.empty((n, n)), n * (n + 1) // 2
    for i in range(n):
        turn[i, i] = 0.5
        for j in range(i):
            turn[i, j], turn[j, i] = mean_reversion[position], -mean_reversion[position]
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
def pricing_dynamics(pricing: Array) -> tuple[Array, Array]:
    """The pricing polynomial, and the monthly pricing drift of z as a column."""
    n = len(pricing) - 1
    polynomial, drift = np.empty(n), np.zeros((n, 1))
    for i in range(n):
        polynomial[i] = SPEED ** (n - i) * math.sinh(pricing[i])
    drift[n - 1, 0] = SPEED**n * math.sinh(pricing[n]) / 12
    return polynomial, drift


@kernel
def priced(
    pricing: Array, mean: Array, volatility: Array, shocks: Array, months: Array
) -> tuple[Array, Array, Array, Array]:
    """Intercepts and loadings on u of the yields at `months`, whose first n are the tenors.

    `shocks` is the monthly covariance of u. Also returns u0 and Z, where z = Z (u0 + u).
    """
    n, longest = len(shocks), 0.0
    for month in months:
        longest = max(longest, month)
    polynomial, drift = pricing_dynamics(pricing)
    short_rate = np.zeros(n)
    short_rate[0] = 1.0
    sums = summed_loadings(short_rate, companion(polynomial), math.ceil(longest))
    whiten = inverse(triangle(volatility, 0, n))
    from_z = product(whiten, per_month(sums, months[:n]))
    Z = inverse(from_z)
    sums = product(sums, Z)  # convexity would cancel badly if it were summed on z
    totals = summed_intercepts(sums, 0.0, product(from_z, drift).ravel(), shocks)
    intercepts, loadings = per_month(totals.reshape(-1, 1), months), per_month(sums, months)
    origin = np.zeros(n)
    for i in range(n):
        for j in range(n):
            origin[i] += whiten[i, j] * (mean[j] - intercepts[j, 0])
    for m in range(len(months)):
        for i in range(n):
            intercepts[m, 0] += loadings[m, i] * origin[i]
    return intercepts, loadings, origin, Z


@kernel
def window_loadings(now: Array, transition: Array, of: Indices, windows: Array) -> Array:
    """The loadings of rates that are expected on average over windows (start, end), in months.

    Window w is for the rate whose own loadings are now[of[w]]. Its expected path is straight
    between whole months, and flat before month 0. A window of no length is a point.
    """
    n, start = now.shape[1], 0
    out = np.zeros((len(windows), n))
    while start < len(of):  # neighbouring windows for one rate share its path
        end, longest = start, 0.0
        while end < len(of) and of[end] == of[start]:
            end, longest = end + 1, max(longest, windows[end, 1])
        sums = summed_loadings(now[of[start]], transition, int(longest) + 2)
        for w in range(start, end):
            length = windows[w, 1] - windows[w, 0]
            for side in range(0 if length > 0 else 1, 2):
                edge = windows[w, side]
                h = int(max(edge, 0.0))
                part = edge - h
                for i in range(n):
                    level = sums[h + 1, i] - sums[h, i]
                    rise = (sums[h + 2, i] - sums[h + 1, i] - level) * max(part, 0.0)
                    if length > 0:
                        area = sums[h, i] + level / 2 + part * (level + rise / 2)
                        out[w, i] += area / length if side else -area / length
                    else:
                        out[w, i] = level + rise
        start = end
    return out


@kernel
def fill_systems(
    pricing: Array,
    mean: Array,
    volatility: Array,
    mean_reversion: Array,
    years: float,
    months: Array,
    of: Indices,
    windows: Array,
    out: System,
) -> None:
    """Fill a blank batch, but for its errors, with the systems for a step of `years`.

    `months` lists the tenors, then other maturities. Row w is the yield at months[of[w]], as
    expected over windows[w].
    """
    n = mean.shape[1]
    for b in range(len(mean)):
        # Most members of a batch differ from the one before in one block alone.
        if moved(mean_reversion, b):
            K, V = white_dynamics(mean_reversion[b], n)
            transition, shocks = discretized(K, V, years)
            monthly, monthly_shocks = discretized(K, V, 1 / 12)
        if moved(mean_reversion, b) | moved(pricing, b) | moved(mean, b) | moved(volatility, b):
            a, loadings, _, _ = priced(pricing[b], mean[b], volatility[b], monthly_shocks, months)
            expected = window_loadings(loadings, monthly, of, windows)

        assign(out.transition[b], transition)
        assign(out.shock_covariance[b], shocks)
        assign(out.initial_covariance[b], V)
        assign(out.loadings[b], expected)
        for w in range(len(of)):
            out.intercepts[b, w] = a[of[w], 0]
