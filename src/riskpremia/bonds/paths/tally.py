"""Moments and quantiles of more draws than memory holds."""

from collections.abc import Iterable, Sequence

import numpy as np

from riskpremia.arrays import Array
from riskpremia.compiled import kernel
from riskpremia.errors import OptionError

BINS = 2048  # over twice the range of the first block, so a bin is under 0.01 deviations wide


def tally(blocks: Iterable[Array], shares: Sequence[float]) -> dict[str, Array]:
    """From (rows, draws, columns) blocks, each cell's "mean", "sd", and quantiles such as "q05"."""
    if not all(0.001 <= share <= 0.999 for share in shares):
        raise OptionError("Give `shares` between 0.001 and 0.999, such as 0.05.")
    draws = 0
    for block in blocks:
        if not draws:
            least, most = block.min(axis=1), block.max(axis=1)
            width = (2 * (most - least)).clip(1e-9) / BINS
            low = least - width * BINS / 4
            counts = np.zeros((*low.shape, BINS), np.int32)
            moments = np.stack([0 * low, 0 * low, least, most], axis=-1)
        _add(np.ascontiguousarray(block), low, width, counts, moments)
        draws += block.shape[1]
    sums, squares, least, most = np.moveaxis(moments, -1, 0)
    spread = (squares - sums**2 / draws).clip(0) / max(draws - 1, 1)
    table = {"mean": low + sums / draws, "sd": np.sqrt(spread)}
    below = counts.cumsum(axis=-1, dtype=np.int32)
    for share in shares:
        at = (below >= share * draws).argmax(axis=-1, keepdims=True)
        inside, reached = (np.take_along_axis(each, at, -1)[..., 0] for each in (counts, below))
        place = at[..., 0] + 1 - (reached - share * draws) / inside
        table[f"q{100 * share:02g}"] = (low + width * place).clip(least, most)
    return table


@kernel
def _add(block: Array, low: Array, width: Array, counts: Array, moments: Array) -> None:
    for row in range(block.shape[0]):
        for column in range(block.shape[2]):
            origin, scale = low[row, column], 1 / width[row, column]
            total, squares = moments[row, column, 0], moments[row, column, 1]
            least, most = moments[row, column, 2], moments[row, column, 3]
            for draw in range(block.shape[1]):
                value = block[row, draw, column]
                total += value - origin
                squares += (value - origin) ** 2
                least, most = min(least, value), max(most, value)
                place = (value - origin) * scale
                counts[row, column, int(min(place, BINS - 1.0)) if place > 0 else 0] += 1
            moments[row, column, 0], moments[row, column, 1] = total, squares
            moments[row, column, 2], moments[row, column, 3] = least, most
