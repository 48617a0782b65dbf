"""Kernels of the Kalman filter: the forward pass, and the reverse pass that gives its gradient.

Key: T transition, c drift, Q shock covariance, Z loadings, d intercepts, H measurement variances;
a and P the state's mean and covariance. Observations come one at a time, so nothing is inverted:

    F = z'Pz + h      K = Pz / F      v = y - d - z'a      a += K v      P -= F K K'

Once P has converged under an unchanging set of rows, later steps borrow K and F from the last step
that computed them, their `source`. `shape` is a tuple with an entry per state: its length is known
when compiling, which unrolls every inner loop and keeps the state in registers. An unsigned index
spares the test for a negative one.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import carray, uintp

from riskpremia.arrays import Array, Indices
from riskpremia.compiled import kernel, scratch

CONVERGED = 1e-22  # squared relative change in P below which the gains are reused
LOG_TWO_PI = math.log(2 * math.pi)


class FilterPass(NamedTuple):
    """What the forward pass leaves behind."""

    terms: Array  # (steps,) log-likelihood of each step
    means: Array  # (steps, n) filtered
    covariances: Array  # (steps, n, n) filtered, written at source steps only
    source: Indices  # (steps,)
    errors: Array  # (cells,) v
    gains: Array  # (cells, n) K, written at source steps only
    precisions: Array  # (cells,) 1 / F, written at source steps only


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
    first: Indices,
    repeats: Indices,
    rows: Indices,
    values: Array,
    terms: Array,
    means: Array,
    covariances: Array,
    source: Indices,
    errors: Array,
    gains: Array,
    precisions: Array,
) -> float:
    """Fill a `FilterPass` and return the log-likelihood: minus infinity where it is undefined."""
    n = len(shape)
    a, z, M = scratch(shape), scratch(shape), scratch(shape)
    P, prior, TP = (
        carray(scratch(shape), (n, n)),
        carray(scratch(shape), (n, n)),
        carray(scratch(shape), (n, n)),
    )
    for i in range(n):
        a[i] = a0[i]
        for j in range(n):
            P[i, j] = prior[i, j] = P0[i, j]
    total, constant, owner, steady = 0.0, 0.0, 0, False
    for t in range(len(repeats)):
        if t > 0:
            for i in range(n):
                s = c[i]
                for j in range(n):
                    s += T[i, j] * means[t - 1, j]
                a[i] = s
            if not (steady and repeats[t]):
                for i in range(n):
                    for j in range(n):
                        s = 0.0
                        for k in range(n):
                            s += T[i, k] * covariances[owner, k, j]
                        TP[i, j] = s
                for i in range(n):
                    for j in range(i + 1):
                        s = Q[i, j]
                        for k in range(n):
                            s += TP[i, k] * T[j, k]
                        P[i, j] = P[j, i] = s
                steady = repeats[t] == 1
                for i in range(n):
                    for j in range(i + 1):
                        change = P[i, j] - prior[i, j]
                        steady &= change * change <= CONVERGED * P[i, i] * P[j, j]
                        prior[i, j] = P[i, j]

        if not steady:
            owner, constant = t, (first[t + 1] - first[t]) * LOG_TWO_PI
        back, squares, product = first[t] - first[owner], 0.0, 1.0
        for cell in range(first[t], first[t + 1]):
            r, o = uintp(rows[cell]), uintp(cell - back)
            v = values[cell] - d[r]
            for i in range(n):
                z[i] = Z[r, i]
                v -= z[i] * a[i]
            if not steady:
                F = H[r]
                for i in range(n):
                    s = 0.0
                    for j in range(n):
                        s += P[i, j] * z[j]
                    M[i] = s
                    F += s * z[i]
                if not F > 0:
                    return -np.inf
                precision = precisions[o] = 1 / F
                for i in range(n):
                    gains[o, i] = M[i] * precision
                    for j in range(i + 1):
                        P[i, j] = P[j, i] = P[i, j] - M[i] * M[j] * precision
                product *= F  # one logarithm a step, not one a cell
                if not 1e-100 < product < 1e100:
                    constant, product = constant + math.log(product), 1.0
            for i in range(n):
                a[i] += gains[o, i] * v
            squares += v * v * precisions[o]
            errors[cell] = v

        source[t] = owner
        for i in range(n):
            means[t, i] = a[i]
        if not steady:
            constant += math.log(product)
            for i in range(n):
                for j in range(n):
                    covariances[t, i, j] = P[i, j]
        terms[t] = -0.5 * (constant + squares)
        total += terms[t]
    return total if math.isfinite(total) else -np.inf


@kernel
def reverse(
    shape: tuple[int, ...],
    T: Array,
    Z: Array,
    first: Indices,
    rows: Indices,
    means: Array,
    covariances: Array,
    source: Indices,
    errors: Array,
    gains: Array,
    precisions: Array,
    dT: Array,
    dc: Array,
    dQ: Array,
    dZ: Array,
    dd: Array,
    dH: Array,
    da0: Array,
    dP0: Array,
) -> None:
    """Add the log-likelihood's derivatives to the zeroed dT ... dP0, by undoing `forward`.

    da and dP follow the state back through time, and so end as those of the initial state.
    dK and dF gather over the steps that borrow a gain, and are spent at its source.
    """
    n = len(shape)
    widest = 0
    for t in range(len(source)):
        widest = max(widest, first[t + 1] - first[t])
    dK, dF = np.zeros((widest, n)), np.zeros(widest)
    a, z, K = scratch(shape), scratch(shape), scratch(shape)
    da, dM, dz = scratch(shape), scratch(shape), scratch(shape)
    P, dP, dPT = (
        carray(scratch(shape), (n, n)),
        carray(scratch(shape), (n, n)),
        carray(scratch(shape), (n, n)),
    )
    for i in range(n):
        da[i] = 0.0
        for j in range(n):
            dP[i, j] = 0.0
    for t in range(len(source) - 1, -1, -1):
        start, owner = first[t], source[t]
        for i in range(n):
            a[i] = means[t, i]
            for j in range(n):
                P[i, j] = covariances[owner, i, j]
        for place in range(first[t + 1] - start - 1, -1, -1):
            cell, r, o = uintp(place), uintp(rows[start + place]), uintp(first[owner] + place)
            v, precision = errors[start + place], precisions[o]
            dv = -v * precision
            df = dF[cell] + 0.5 * (dv * dv - precision)
            for i in range(n):
                z[i], K[i] = Z[r, i], gains[o, i]
                dv += K[i] * da[i]
            for i in range(n):
                dM[i] = dK[cell, i] + da[i] * v
                a[i] -= K[i] * v
                dz[i] = -dv * a[i]
                da[i] -= dv * z[i]
            if owner == t:
                F = 1 / precision
                for i in range(n):
                    s = 0.0
                    for j in range(n):
                        s += dP[i, j] * K[j]
                    df += (s - dM[i] * precision) * K[i]
                    dM[i] = dM[i] * precision - 2 * s
                for i in range(n):
                    dM[i] += df * z[i]
                    for j in range(i + 1):
                        P[i, j] = P[j, i] = P[i, j] + F * K[i] * K[j]
                        dP[i, j] = dP[j, i] = dP[i, j] + 0.5 * (dM[i] * z[j] + dM[j] * z[i])
                for i in range(n):
                    dz[i] += df * F * K[i]
                    for j in range(n):
                        dz[i] += P[i, j] * dM[j]
                dH[r] += df
            dd[r] -= dv
            dF[cell] = 0.0 if owner == t else df
            for i in range(n):
                dZ[r, i] += dz[i]
                dK[cell, i] = 0.0 if owner == t else dM[i]

        if t == 0:
            break
        for i in range(n):
            dc[i] += da[i]
            s = 0.0
            for j in range(n):
                dT[i, j] += da[i] * means[t - 1, j]
                s += T[j, i] * da[j]
            a[i] = s
        for i in range(n):
            da[i] = a[i]
        if owner == t:
            for i in range(n):
                for j in range(n):
                    dQ[i, j] += dP[i, j]
                    s = 0.0
                    for k in range(n):
                        s += dP[i, k] * T[k, j]
                    dPT[i, j] = s
            before = source[t - 1]
            for i in range(n):
                for j in range(n):
                    s, u = 0.0, 0.0
                    for k in range(n):
                        s += dPT[i, k] * covariances[before, k, j]
                        u += T[k, i] * dPT[k, j]
                    dT[i, j] += 2 * s
                    dP[i, j] = u
    for i in range(n):
        da0[i] = da[i]
        for j in range(n):
            dP0[i, j] = dP[i, j]
