"""The objective of a model so small that making arrays would cost more than filtering."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from riskpremia.arrays import Array
from riskpremia.estimation.objective import Objective, chain_rule, stencil
from riskpremia.statespace.filtering import forward_pass, reverse_pass
from riskpremia.statespace.system import Observations, System
from riskpremia.valuation.system import moving


class _Workspace:
    """A batch of systems, and the filter's two passes over the first of them."""

    def __init__(self, batch: System, observations: Observations) -> None:
        system = batch.member(0)
        ends = list(accumulate(matrix.size for matrix in system))
        self.derivatives = np.zeros(ends[-1])  # by every matrix, to be cleared at once
        parts = zip(ends, system, strict=True)
        by_matrix = System(*(self.derivatives[n - m.size : n].reshape(m.shape) for n, m in parts))
        self.forward, self.trace = forward_pass(system, observations)
        self.reverse = reverse_pass(system, observations, self.trace, by_matrix)
        self.matrices = moving(batch)
        self.flat_matrices = tuple(map(np.ndarray.ravel, self.matrices))
        self.flat_derivatives = tuple(map(np.ndarray.ravel, moving(by_matrix)))


@dataclass(frozen=True, eq=False, kw_only=True)
class InPlaceObjective(Objective):
    """Every evaluation works in the same arrays, so threads must not share one. It has no priors.

    `refill` writes what `systems` would give for some thetas into a batch's `moving` matrices.
    """

    refill: Callable[[Array, tuple[Array, ...]], None]
    size: int  # of theta

    def value_and_gradient(self, theta: Array) -> tuple[float, Array]:
        work = self._workspace
        self.refill(theta + stencil(self.size), work.matrices)
        value, gradient = work.forward(), np.empty(self.size)
        if value > -np.inf:
            work.derivatives.fill(0.0)
            work.reverse()
            if chain_rule(work.flat_matrices, work.flat_derivatives, gradient):
                return value, gradient
        return -np.inf, np.zeros(self.size)

    def _terms(self, thetas: Array) -> Array:
        work, terms = self._workspace, np.empty((len(thetas), self.observations.length))
        for i in range(len(thetas)):
            self.refill(thetas[i : i + 1], work.matrices)
            terms[i] = work.trace.terms if work.forward() > -np.inf else np.nan
        return terms

    @cached_property
    def _workspace(self) -> _Workspace:
        return _Workspace(self.systems(stencil(self.size)), self.observations)
