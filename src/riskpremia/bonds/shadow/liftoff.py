"""The time to liftoff: the first month from which the short rate stays above a level for a year.

The year, which follows Bauer and Rudebusch (2016), keeps a passing rise from counting.
"""

import numpy as np

from riskpremia.arrays import Array
from riskpremia.bonds.maturity import SHORT_RATE
from riskpremia.bonds.shadow.pricer import ShadowPricer, shadow_gap
from riskpremia.compiled import kernel
from riskpremia.statespace.simulation import square_root

LASTING = 12  # months


def liftoff_chances(
    pricer: ShadowPricer, states: Array, levels: Array, months: int, paths: int
) -> Array:
    """The (dates, months + 1) probability of liftoff by each month.

    Every date has the same shocks, so that chance never moves one date against the next.
    """
    d, floors, length = pricer.dynamics, states[:, -1], months + LASTING
    rng, root = np.random.default_rng(0), square_root(d.shock_covariance)
    moves, surprises = np.zeros((paths // 2, len(root))), np.zeros((paths // 2, length))
    transition, short_rate = d.transition, d.delta1
    for month in range(1, length):
        moves = moves @ transition.T + rng.standard_normal(moves.shape) @ root
        surprises[:, month] = moves @ short_rate
    needed = (floors + shadow_gap(levels - floors))[:, None]
    gaps = needed - pricer.shadow.ahead(SHORT_RATE, length - 1).at(states)
    counts = np.zeros((len(states), months + 1))
    _count(np.vstack([surprises, -surprises]), gaps, counts)
    return counts.cumsum(axis=1) / paths


@kernel
def _count(surprises: Array, gaps: Array, counts: Array) -> None:
    """Count the paths by the first month from which their surprises exceed a date's gaps."""
    for date in range(len(gaps)):
        for path in range(len(surprises)):
            first = 0
            while first < counts.shape[1]:
                month = first + LASTING - 1  # from the year's end, a miss rules out most starts
                while month >= first and surprises[path, month] > gaps[date, month]:
                    month -= 1
                if month < first:
                    counts[date, first] += 1
                    break
                first = month + 1
