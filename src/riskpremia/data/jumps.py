"""Jumps in an index: moves far beyond both its usual moves and those of the periods around."""

import numpy as np
import pandas as pd

JUMP = 8.0  # times the usual move
ALWAYS = np.log(5)  # a move of this size in one period needs no comparing
AROUND = 12  # moves on each side; also the fewest that show what is usual


def find_jumps(values: pd.Series, smallest: float) -> tuple[pd.Series, pd.Series]:
    """Each value's log change from the one before, less the usual change; and which are jumps.

    The index numbers the periods. `smallest` is the least jump, in logs.
    """
    logs = np.log(values.dropna())
    steps = logs.index.to_series().diff()
    jumps = (logs.diff().abs() > ALWAYS) & (steps == 1)
    if len(logs) <= AROUND:
        return logs.diff(), jumps
    moves = logs.diff() - steps * (logs.diff() / steps).median()
    sizes = moves.abs() / steps
    around = sizes.rolling(2 * AROUND + 1, center=True, min_periods=1).quantile(0.8, "lower")
    usual = np.maximum(around, sizes.quantile(0.68))
    large = moves.abs() > smallest
    return moves, jumps | (large & (sizes > JUMP * usual))
