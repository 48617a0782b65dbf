"""Kernels of the iterated extended Kalman filter, for rows that hold puts; see `extended`.

The key is that of `kalman`, and: `puts` has a row (intercept, loadings, sd) for each put, W holds
their weights, and row r weighs only those from spans[r, 0] up to spans[r, 1].

Each pass replaces every put by its tangent at a point x, and updates the predicted state as the
linear filter would. Its result is the next pass's x. The last pass gives the likelihood. The number
of passes is fixed, so that the likelihood is smooth. The very first pass ignores the floor: the
initial mean may lie far under it, where tangents are flat and would learn nothing.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import carray

from riskpremia.arrays import Array, Indices
from riskpremia.compiled import kernel, scratch
from riskpremia.statespace.kalman import LOG_TWO_PI
from riskpremia.statespace.puts import unit_put

NO_FLOOR = -1e6


class Tape(NamedTuple):
    """What the forward pass leaves behind."""

    terms: Array  # (steps,) log-likelihood of each step
    points: Array  # (steps, passes + 1, n) the predicted mean, then the mean after each pass
    covariances: Array  # (steps, passes, n, n) after each pass
    cells: Array  # (cells, passes, 2 n + 2) the tangent's loadings z, then K, v and 1 / F


@kernel
def forward(
    shape: tuple[int, ...],
    T: Array,
    c: Array,
    Q: Array,
    Z: Array,
    d: Array,
    H: Array,
    a0: Array,
    P0: Array,
    puts: Array,
    floors: Array,
    W: Array,
    spans: Indices,
    first: Indices,
    rows: Indices,
    values: Array,
    terms: Array,
    points: Array,
    covariances: Array,
    cells: Array,
) -> float:
    """Fill a `Tape` and return the log-likelihood: minus infinity where it is undefined."""
    n, passes = len(shape), covariances.shape[1]
    a, M, tangents = scratch(shape), scratch(shape), np.empty((n + 1, len(puts)))
    P, prior = carray(scratch(shape), (n, n)), carray(scratch(shape), (n, n))
    TP = carray(scratch(shape), (n, n))
    for i in range(n):
        points[0, 0, i] = a0[i]
        for j in range(n):
            prior[i, j] = P0[i, j]
    total = 0.0
    for t in range(len(terms)):
        needed = np.uint64(0)
        for o in range(first[t], first[t + 1]):
            needed = max(needed, spans[rows[o], 1])
        for p in range(passes):
            floor = floors[t] if t + p else NO_FLOOR
            for k in range(needed):
                gap = floor - puts[k, 0]
                moving = 0.0
                for i in range(n):
                    moving += puts[k, 1 + i] * points[t, p, i]
                g, chance, _ = unit_put((gap - moving) / puts[k, n + 1])
                tangents[n, k] = puts[k, n + 1] * g + chance * moving
                for i in range(n):
                    tangents[i, k] = -chance * puts[k, 1 + i]
            for o in range(first[t], first[t + 1]):
                r = rows[o]
                for i in range(n + 1):
                    s = Z[r, i] if i < n else d[r]
                    for k in range(spans[r, 0], spans[r, 1]):
                        s += W[r, k] * tangents[i, k]
                    cells[o, p, i] = s  # the intercept waits where K will go

            for i in range(n):
                a[i] = points[t, 0, i]
                for j in range(n):
                    P[i, j] = prior[i, j]
            squares, product = (first[t + 1] - first[t]) * LOG_TWO_PI, 1.0
            for o in range(first[t], first[t + 1]):
                F, v = H[rows[o]], values[o] - cells[o, p, n]
                for i in range(n):
                    s = 0.0
                    for j in range(n):
                        s += P[i, j] * cells[o, p, j]
                    M[i] = s
                    F += s * cells[o, p, i]
                    v -= cells[o, p, i] * a[i]
                if not F > 0:
                    return -np.inf
                precision = 1 / F
                for i in range(n):
                    gain = cells[o, p, n + i] = M[i] * precision
                    a[i] += gain * v
                    for j in range(i + 1):
                        P[i, j] = P[j, i] = P[i, j] - gain * M[j]
                cells[o, p, 2 * n], cells[o, p, 2 * n + 1] = v, precision
                squares += v * v * precision
                product *= F
                if not 1e-100 < product < 1e100:
                    squares, product = squares + math.log(product), 1.0
            for i in range(n):
                points[t, p + 1, i] = a[i]
                for j in range(n):
                    covariances[t, p, i, j] = P[i, j]
        terms[t] = -0.5 * (squares + math.log(product))
        total += terms[t]

        for i in range(n if t + 1 < len(terms) else 0):
            mean = c[i]
            for j in range(n):
                mean += T[i, j] * a[j]
                s = 0.0
                for m in range(n):
                    s += T[i, m] * P[m, j]
                TP[i, j] = s
            points[t + 1, 0, i] = mean
            for j in range(i + 1):
                s = Q[i, j]
                for m in range(n):
                    s += TP[i, m] * T[j, m]
                prior[i, j] = prior[j, i] = s
    return total if math.isfinite(total) else -np.inf


@kernel
def reverse(
    shape: tuple[int, ...],
    T: Array,
    puts: Array,
    floors: Array,
    W: Array,
    spans: Indices,
    first: Indices,
    rows: Indices,
    points: Array,
    covariances: Array,
    cells: Array,
    dT: Array,
    dc: Array,
    dQ: Array,
    dZ: Array,
    dd: Array,
    dH: Array,
    da0: Array,
    dP0: Array,
    dputs: Array,
    dfloors: Array,
) -> None:
    """Add the log-likelihood's derivatives to the zeroed dT ... dfloors, undoing `forward`.

    da and dP follow the state back through a pass. da0 and dP0 gather those of the predicted state
    over a step's passes, and so end as those of the initial state.
    """
    n, passes = len(shape), covariances.shape[1]
    a, da, dM, dline = scratch(shape), scratch(shape), scratch(shape), scratch((*shape, 0))
    P, dP = carray(scratch(shape), (n, n)), carray(scratch(shape), (n, n))
    dPT = carray(scratch(shape), (n, n))
    dtangents = np.zeros((len(puts), n + 1))
    for t in range(len(points) - 1, -1, -1):
        for i in range(n):
            dc[i] += da0[i]
            for j in range(n):
                dQ[i, j] += dP0[i, j]
                s = 0.0
                for m in range(n):
                    s += dP0[i, m] * T[m, j]
                dPT[i, j] = s
        for i in range(n):
            mean = 0.0
            for j in range(n):
                mean += T[j, i] * da0[j]
                s, u = da0[i] * points[t, passes, j], 0.0
                for m in range(n):
                    s += 2 * dPT[i, m] * covariances[t, passes - 1, m, j]
                    u += T[m, i] * dPT[m, j]
                dT[i, j] += s
                dP[i, j], dP0[i, j] = u, 0.0
            da[i] = mean

        for p in range(passes - 1, -1, -1):
            counted, needed = 1.0 if p == passes - 1 else 0.0, np.uint64(0)
            for i in range(n):
                a[i] = points[t, p + 1, i]
                for j in range(n):
                    P[i, j] = covariances[t, p, i, j]
            for o in range(first[t + 1] - 1, first[t] - 1, -1):
                r, v, precision = rows[o], cells[o, p, 2 * n], cells[o, p, 2 * n + 1]
                scaled, F = v * precision, 1 / precision
                dF, dv = counted * 0.5 * (scaled * scaled - precision), -counted * scaled
                for i in range(n):
                    s = 0.0
                    for j in range(n):
                        s += dP[i, j] * cells[o, p, n + j]
                    dM[i] = da[i] * scaled - 2 * s
                    dF += (s - da[i] * scaled) * cells[o, p, n + i]
                    dv += cells[o, p, n + i] * da[i]
                for i in range(n):
                    z, gain = cells[o, p, i], cells[o, p, n + i]
                    a[i] -= gain * v
                    da[i] -= dv * z
                    dM[i] += dF * z
                    dline[i] = dF * F * gain - dv * a[i]
                    for j in range(i + 1):
                        P[i, j] = P[j, i] = P[i, j] + F * gain * cells[o, p, n + j]
                        s = 0.5 * (dM[i] * cells[o, p, j] + dM[j] * z)
                        dP[i, j] = dP[j, i] = dP[i, j] + s
                for i in range(n):
                    s = dline[i]
                    for j in range(n):
                        s += P[i, j] * dM[j]
                    dline[i] = s
                    dZ[r, i] += s
                dH[r] += dF
                dd[r] -= dv
                dline[n], needed = -dv, max(needed, spans[r, 1])
                for k in range(spans[r, 0], spans[r, 1]):
                    weight = W[r, k]
                    for i in range(n + 1):
                        dtangents[k, i] += weight * dline[i]

            for i in range(n):
                da0[i] = da[i] + (1 - counted) * da0[i]
                da[i] = 0.0  # from here on, that of the point of tangency
                for j in range(n):
                    dP0[i, j] += dP[i, j]
                    dP[i, j] = 0.0
            floor = floors[t] if t + p else NO_FLOOR
            for k in range(needed):
                moving, dchance, dintercept = 0.0, 0.0, dtangents[k, n]
                for i in range(n):
                    moving += puts[k, 1 + i] * points[t, p, i]
                    dchance -= puts[k, 1 + i] * dtangents[k, i]
                scale = 1 / puts[k, n + 1]
                z = (floor - puts[k, 0] - moving) * scale
                _, chance, density = unit_put(z)
                bend = (dchance + dintercept * moving) * density * scale
                dfloors[t] += dintercept * chance + bend
                dputs[k, 0] -= dintercept * chance + bend
                dputs[k, n + 1] += dintercept * density - bend * z
                for i in range(n):
                    dputs[k, 1 + i] -= bend * points[t, p, i] + chance * dtangents[k, i]
                    da[i] -= bend * puts[k, 1 + i]
                    dtangents[k, i] = 0.0
                dtangents[k, n] = 0.0
        for i in range(n):
            da0[i] += da[i]
