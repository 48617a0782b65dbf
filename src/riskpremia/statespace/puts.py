"""What a floor adds to the mean of a normal variable: the value of a put option.

For X with mean m and standard deviation s, E max(floor - X, 0) = s g((floor - m) / s), where
g(z) = z Φ(z) + φ(z). Its derivatives are g' = Φ and g'' = φ.
"""

import math

import numpy as np

from riskpremia.arrays import Array
from riskpremia.compiled import kernel

REACH = 8  # beyond it, g is 0 or z to rounding
DENSITY = 16  # expansions in each unit of z


def _expansions() -> Array:
    """Rows of Taylor coefficients of g, to the fifth power. They are good to about 1e-12."""
    z = np.arange(-REACH * DENSITY, REACH * DENSITY + 1) / DENSITY
    cdf = np.array([math.erfc(-point / math.sqrt(2)) / 2 for point in z])
    pdf = np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
    powers = [pdf / 2, -z * pdf / 6, (z**2 - 1) * pdf / 24, (3 * z - z**3) * pdf / 120]
    table = np.column_stack([z * cdf + pdf, cdf, *powers])
    table[[0, -1]] = 0.0
    table[-1, :2] = REACH, 1.0
    return table


_EXPANSIONS = _expansions()


@kernel
def unit_put(z: float) -> tuple[float, float, float]:
    """g(z), Φ(z) and φ(z), several times faster than from erfc and exp."""
    inside = z if z > -REACH else -REACH  # NaN too, which comes back through `d`
    row = np.uint64((min(inside, REACH) + REACH) * DENSITY + 0.5)
    d, c = z - (np.int64(row) / DENSITY - REACH), _EXPANSIONS
    c2, c3, c4, c5 = c[row, 2], c[row, 3], c[row, 4], c[row, 5]
    return (
        c[row, 0] + d * (c[row, 1] + d * (c2 + d * (c3 + d * (c4 + d * c5)))),
        c[row, 1] + d * (2 * c2 + d * (3 * c3 + d * (4 * c4 + d * 5 * c5))),
        2 * c2 + d * (6 * c3 + d * (12 * c4 + d * 20 * c5)),
    )


def put_values(gaps: Array, sds: Array) -> Array:
    """The (cases, puts) values, given each floor less its mean, and each put's deviation."""
    values = np.array(gaps, dtype=float, order="C")
    _put_values(values, np.array(sds, dtype=float))
    return values


@kernel
def _put_values(gaps: Array, sds: Array) -> None:
    scales = np.empty(len(sds))
    for j in range(len(sds)):
        scales[j] = 1 / sds[j]
    for case in range(len(gaps)):
        for j in range(len(sds)):
            gaps[case, j] = sds[j] * unit_put(gaps[case, j] * scales[j])[0]
