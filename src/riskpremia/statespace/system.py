"""The linear Gaussian state-space system, and the observations that it explains.

    x[0]   ~ N(initial_mean, initial_covariance)
    x[t+1] = drift + transition x[t] + N(0, shock_covariance)
    y      = intercepts[row] + loadings[row] x[t] + N(0, variances[row])

Measurement errors are independent of each other, and a variance may be zero.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from riskpremia.arrays import Array, Indices
from riskpremia.compiled import kernel


class System(NamedTuple):
    """System matrices for n states and m rows. A batch has one more axis in front of each."""

    transition: Array  # (n, n)
    drift: Array  # (n,)
    shock_covariance: Array  # (n, n)
    loadings: Array  # (m, n)
    intercepts: Array  # (m,)
    variances: Array  # (m,)
    initial_mean: Array  # (n,)
    initial_covariance: Array  # (n, n)

    def member(self, position: int) -> "System":
        """One system of a batch."""
        return System(*[matrix[position] for matrix in self])


@kernel
def blank_systems(batch: int, states: int, rows: int) -> System:
    """A batch of zeros, for a model's parameter map to fill."""
    return System(
        np.zeros((batch, states, states)),
        np.zeros((batch, states)),
        np.zeros((batch, states, states)),
        np.zeros((batch, rows, states)),
        np.zeros((batch, rows)),
        np.zeros((batch, rows)),
        np.zeros((batch, states)),
        np.zeros((batch, states, states)),
    )


@dataclass(frozen=True, eq=False)
class Observations:
    """A sparse list of (step, row, value), ordered by step. What is not listed is missing."""

    steps: Indices
    rows: Indices
    values: Array
    first: Indices
    """Step t owns the entries from first[t] up to first[t + 1]."""
    repeats: Indices
    """1 where a step sees the same rows as the step before it, and sees some."""

    @classmethod
    def from_cells(cls, steps: Indices, rows: Indices, values: Array, length: int) -> Self:
        """Gather cells in any order, on steps 0 to `length` - 1. NaN values are left out."""
        seen = ~np.isnan(values)
        steps, rows = np.asarray(steps, np.int64)[seen], np.asarray(rows, np.int64)[seen]
        order = np.argsort(steps * (rows.max(initial=0) + 1) + rows, kind="stable")
        steps, rows = steps[order], rows[order]
        first = np.searchsorted(steps, np.arange(length + 1))
        counts = np.diff(first)
        changed = rows != rows[np.arange(len(rows)) - counts[steps]]
        repeats = (counts > 0) & (np.diff(counts, prepend=-1) == 0)
        repeats[steps[changed]] = False
        values = np.asarray(values, float)[seen][order]
        return cls(steps, rows, values, first, repeats.astype(np.int64))

    @classmethod
    def from_table(cls, table: Array, steps: Indices | None = None) -> Self:
        """Take a (dates, rows) table with NaN for missing; `steps` places its dates in time."""
        dates, width = table.shape
        steps = np.arange(dates) if steps is None else steps
        rows = np.tile(np.arange(width), dates)
        return cls.from_cells(np.repeat(steps, width), rows, table.ravel(), int(steps[-1]) + 1)

    @property
    def length(self) -> int:
        """The number of steps, those without an observation included."""
        return len(self.repeats)

    def with_values(self, values: Array) -> Self:
        """The same cells holding other values."""
        return replace(self, values=values)
