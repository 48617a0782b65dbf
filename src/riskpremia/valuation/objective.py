"""The objective of a model so small that making arrays would cost more than filtering."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from riskpremia.arrays import Array
from riskpremia.estimation.objective import Objective, chain_rule, stencil
from riskpremia.statespace.filtering import forward_pass, reverse_pass
from riskpremia.statespace.system import System
from riskpremia.valuation.system import moving


@dataclass(frozen=True, eq=False, kw_only=True)
class InPlaceObjective(Objective):
    """Every evaluation works in the same arrays, so threads must not share one.

    `refill` writes what `systems` would give for some thetas into a batch's `moving` matrices.
    """

    refill: Callable[[Array, tuple[Array, ...]], None]
    size: int  # of theta

    def value_and_gradient(self, theta: Array) -> tuple[float, Array]:
        return self._evaluate(theta)

    @cached_property
    def _evaluate(self) -> Callable[[Array], tuple[float, Array]]:
        k, refill, moves = self.size, self.refill, stencil(self.size)
        batch = self.systems(moves)
        system, matrices = batch.member(0), moving(batch)
        ends = list(accumulate(matrix.size for matrix in system))
        flat = np.zeros(ends[-1])  # all the derivatives, to be cleared at once
        by_matrix = System(
            *(
                flat[end - m.size : end].reshape(m.shape)
                for end, m in zip(ends, system, strict=True)
            )
        )
        forward, trace = forward_pass(system, self.observations)
        reverse = reverse_pass(system, self.observations, trace, by_matrix)
        links = [tuple(map(np.ravel, moving(each))) for each in (batch, by_matrix)]

        def evaluate(theta: Array) -> tuple[float, Array]:
            refill(theta + moves, matrices)
            value, gradient = forward(), np.zeros(k)
            if value > -np.inf:
                flat.fill(0.0)
                reverse()
                if chain_rule(links[0], links[1], gradient):
                    return value, gradient
            return -np.inf, np.zeros(k)

        return evaluate
