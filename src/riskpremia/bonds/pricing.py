"""The one bond-pricing recursion. Its period is a month; rates are percent a year.

Let r[t] = delta0 + delta1 x[t] and x[t+1] = mu + K x[t] + shock, with shock covariance S. The
rate of a month is known at its start, so h times the h-month yield is a[h] + b[h] x[t], where

    b[h+1] = delta1 + K' b[h]
    a[h+1] = a[h] + delta0 + b[h] mu - b[h] S b[h] / 2400

Under the pricing dynamics this gives yields. Under the physical dynamics with S = 0, it gives sums
of expected short rates.
"""

import numpy as np

from riskpremia.arrays import Array
from riskpremia.compiled import kernel

JENSEN = 1 / 2400  # a half, and percent a year to a fraction a month


@kernel
def summed_loadings(delta1: Array, K: Array, months: int) -> Array:
    """b[0] to b[months], as rows."""
    n = len(delta1)
    b = np.zeros((months + 1, n))
    for h in range(months):
        for i in range(n):
            s = delta1[i]
            for j in range(n):
                s += b[h, j] * K[j, i]
            b[h + 1, i] = s
    return b


@kernel
def summed_intercepts(b: Array, delta0: float, mu: Array, S: Array) -> Array:
    """a[0] to a[months], for the loadings b."""
    n = len(mu)
    a = np.zeros(len(b))
    for h in range(len(b) - 1):
        change = delta0
        for i in range(n):
            s = 0.5 * S[i, i] * b[h, i]
            for j in range(i):
                s += S[i, j] * b[h, j]
            change += b[h, i] * (mu[i] - 2 * JENSEN * s)
        a[h + 1] = a[h] + change
    return a


@kernel
def per_month(sums: Array, months: Array) -> Array:
    """Rows of a (horizons, columns) table of sums, at `months` and divided by them.

    Between whole months the forward rate is flat, so the sums are interpolated linearly.
    """
    out = np.empty((len(months), sums.shape[1]))
    for m in range(len(months)):
        h = min(int(months[m]), len(sums) - 2)
        for i in range(sums.shape[1]):
            out[m, i] = (sums[h, i] + (months[m] - h) * (sums[h + 1, i] - sums[h, i])) / months[m]
    return out


@kernel
def companion(polynomial: Array) -> Array:
    """The monthly pricing transition K of the state (r, D r, D² r, ...), whatever its roots.

    D is the change expected over a month under the pricing measure, at an annual rate, and
    D^n r = -(polynomial[0] r + polynomial[1] D r + ...). With speeds of mean reversion k, a year,
    these are the lower coefficients of (D + k1)...(D + kn), and K has the roots 1 - k / 12. Unlike
    a diagonal of roots, this form stays regular when they merge, turn complex or reach one.
    """
    n = len(polynomial)
    K = np.zeros((n, n))
    for i in range(n):
        K[i, i] += 1.0
        K[n - 1, i] -= polynomial[i] / 12
        if i + 1 < n:
            K[i, i + 1] = 1 / 12
    return K
