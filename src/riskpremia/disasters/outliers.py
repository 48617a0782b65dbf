"""Telling a mistyped value or a change of units from a disaster, in a series of levels.

Real collapses, such as the Great Depression and the wars, last several years, and growth around
them is turbulent. A mistyped value moves one period alone, and a change of base makes one step in
otherwise ordinary growth. So a move is judged by its size, and by the calm around it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

# Sizes are in logs, beyond the series' median growth.
_ODD = 0.08  # an isolated move of this size is named
_RISE, _FALL = 0.15, 0.2  # one of this size is refused; any move beyond _FALL is named
_BRIEF_FALL = 0.35  # in a quarter or a month: lockdowns in 2020 cut spending by about a quarter
_ISOLATED = 4  # times the largest move nearby
_UNDONE = 0.7  # the share of a move that the next period takes back, for it to be one odd value


@dataclass(frozen=True)
class Outlier:
    """A move that may be an error, in words, and whether it is too suspect to use unasked."""

    description: str
    refused: bool


def suspect_moves(levels: pd.Series, per_year: int = 1) -> Iterator[Outlier]:
    """The suspect moves in consecutive, positive `levels`, of which a year has `per_year`."""
    values, growth = levels.to_numpy(), np.diff(np.log(levels.to_numpy()))
    moves = growth - np.median(growth) if len(growth) > 2 else growth
    sizes, window, judged = np.abs(moves), max(3, per_year), 0
    for t in np.flatnonzero(sizes > _ODD).tolist():
        if t < judged:
            continue
        undone = t + 1 < len(moves) and _UNDONE < -moves[t + 1] / moves[t] < 1 / _UNDONE
        judged = t + 1 + undone
        nearby = np.r_[sizes[max(0, t - window) : t], sizes[judged : judged + window]]
        isolated = sizes[t] > _ISOLATED * nearby.max(initial=0)
        if isolated or sizes[t] > _FALL:
            limit = _RISE if moves[t] > 0 else _FALL if per_year == 1 else _BRIEF_FALL
            text = (
                f"goes from {values[t]:g} to {values[t + 1]:g} ({np.expm1(growth[t]):+.0%}) in "
                f"{levels.index[t + 1]}" + (f", and back to {values[t + 2]:g}" if undone else "")
            )
            yield Outlier(text, bool(isolated and sizes[t] > limit))
