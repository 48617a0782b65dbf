"""Which puts make up a rate, and with what weights; see `equations`.

A put's value changes smoothly from month to month, the more slowly the further ahead. So it is
computed at a few horizons, the `NODES`, and interpolated between them.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from riskpremia.arrays import Array, Indices
from riskpremia.bonds.measurements import Question, short_rate_over

NODES = np.array(
    [0, 1, 2, 3, 5, 7, 10, 14, 19, 26, 35, 47, 62, 80, 100, 120, *range(144, 2500, 24)]
)
FAR = ((80, 0), (120, 0))  # puts that every table has, by which explosive forwards are told
NEIGHBOURS = 6  # nodes from which a month is interpolated


@lru_cache(maxsize=1024)
def average(start: float, end: float) -> Array:
    """The weights on `NODES` of the average forward rate from month `start` to month `end`."""
    months = np.arange(math.ceil(end - 1e-9))
    return _on_nodes((np.minimum(months + 1, end) - np.maximum(months, start)).clip(0))


@lru_cache(maxsize=1024)
def window(first: float, last: float) -> Array:
    """Likewise for a path that is straight between whole months, and flat before month 0."""
    months = np.arange(math.ceil(last) + 1)
    if last <= first:
        return _on_nodes((1 - np.abs(months - max(last, 0))).clip(0))
    edges = (np.array([[max(first, 0)], [last]]) - months).clip(-1, 1)
    shares = np.diff(edges - edges * np.abs(edges) / 2, axis=0)[0]
    shares[0] += max(-first, 0)
    return _on_nodes(shares)


def puts_for(questions: Sequence[Question]) -> tuple[Indices, Array]:
    """The pairs (k, h) of the puts that answer some questions, and each question's weights.

    Today's forwards come first, since every date needs them.
    """
    rows = [_weights(question) for question in questions]
    needed = {*FAR, *(pair for row in rows for pair in row)}
    pairs = sorted(needed, key=lambda pair: (pair[1] > 0, pair))
    places = {pair: place for place, pair in enumerate(pairs)}
    weights = np.zeros((len(rows), len(pairs)))
    for out, row in zip(weights, rows, strict=True):
        out[[places[pair] for pair in row]] = list(row.values())
    return np.array(pairs), weights


def _weights(question: Question) -> dict[tuple[int, int], float]:
    forwards, horizons = average(0, question.maturity), window(question.first, question.last)
    ahead = [(int(NODES[h]), horizons[h]) for h in np.flatnonzero(horizons)]
    weights = {
        (int(NODES[k]), month): forwards[k] * share
        for k in np.flatnonzero(forwards)
        for month, share in ahead
    }
    if question.variable == "premium":
        for pair, weight in _weights(short_rate_over(question.maturity)).items():
            weights[pair] = weights.get(pair, 0.0) - weight
    return weights


def _on_nodes(shares: Array) -> Array:
    """From shares of months 0, 1, ... to weights on the nodes, by Lagrange's interpolation.

    The first ten years rest on no later node, since the yields read seldom discipline one.
    """
    months = np.flatnonzero(shares > 1e-9)
    first = (np.searchsorted(NODES, months) - NEIGHBOURS // 2).clip(0)
    first[months <= 120] = first[months <= 120].clip(max=(NODES <= 120).sum() - NEIGHBOURS)
    near = first[:, None] + np.arange(NEIGHBOURS)
    x, at = np.sqrt(NODES[near] + 1), np.sqrt(months + 1)[:, None, None]
    others = ~np.eye(NEIGHBOURS, dtype=bool)
    gaps = np.where(others, x[:, :, None] - x[:, None, :], 1)
    terms = np.where(others, (at - x[:, None, :]) / gaps, 1).prod(axis=2) * shares[months, None]
    weights = np.bincount(near.ravel(), terms.ravel(), len(NODES)) / shares[months].sum()
    weights.flags.writeable = False
    return weights
