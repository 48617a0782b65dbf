"""A model's parameters: labelled for users, and as unconstrained coordinates (theta)."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskpremia.arrays import Array
from riskpremia.errors import OptionError


def _same(values: Array) -> Array:
    return values


@dataclass(frozen=True, eq=False)
class Block:
    """Parameters that are transformed together.

    Attributes
    ----------
    decode, encode
        From the block's coordinates to its parameters, and back. `encode` raises `OptionError` for
        parameters that are impossible.
    given
        Earlier blocks, whose parameters both functions take as further arguments.
    size
        The number of coordinates, if not that of the labels.
    """

    labels: tuple[str, ...]
    decode: Callable[..., Array] = _same
    encode: Callable[..., Array] = _same
    given: tuple[str, ...] = ()
    size: int | None = None


class ParameterSpace:
    """Named blocks of parameters, which a subclass lists in `blocks`."""

    @cached_property
    def blocks(self) -> Mapping[str, Block]:
        raise NotImplementedError

    @cached_property
    def labels(self) -> pd.Index:
        return pd.Index([label for block in self.blocks.values() for label in block.labels])

    @cached_property
    def slices(self) -> dict[str, slice]:
        """Where each block lies in theta."""
        sizes = (len(b.labels) if b.size is None else b.size for b in self.blocks.values())
        return _consecutive(self.blocks, sizes)

    def split(self, theta: Array) -> dict[str, Array]:
        """The coordinates of each block, for one theta or a batch. They are copies."""
        return {name: np.array(theta[..., at], order="C") for name, at in self.slices.items()}

    def join(self, **coordinates: ArrayLike) -> Array:
        """The inverse of `split`; a block that is not named is zero."""
        theta = np.zeros(max(at.stop for at in self.slices.values()))
        for name, values in coordinates.items():
            theta[self.slices[name]] = values
        return theta

    def unpack(self, params: Array) -> dict[str, Array]:
        """The parameters of each block."""
        return {name: params[at] for name, at in self._label_slices.items()}

    def decode(self, theta: Array) -> Array:
        """The parameters, in the order of `labels`."""
        values: dict[str, Array] = {}
        for name, block in self.blocks.items():
            values[name] = block.decode(theta[self.slices[name]], *map(values.get, block.given))
        return np.concatenate(list(values.values()))

    def encode(self, params: Array) -> Array:
        """The inverse of `decode`."""
        values = self.unpack(params)
        parts = (
            b.encode(values[name], *map(values.get, b.given)) for name, b in self.blocks.items()
        )
        return np.concatenate(list(parts))

    def labelled(self, params: Array) -> pd.Series:
        return pd.Series(params, self.labels.copy(), name="estimate")

    def checked(self, given: Mapping[str, float] | pd.Series) -> pd.Series:
        """A user's parameters in the order of `labels`, if they are all there and finite."""
        return self.labelled(in_order(list(self.labels), given))

    @cached_property
    def _label_slices(self) -> dict[str, slice]:
        return _consecutive(self.blocks, (len(block.labels) for block in self.blocks.values()))


def in_order(labels: Sequence[str], given: Mapping[str, float] | pd.Series) -> Array:
    """A user's values for `labels`, if each is there once and finite."""
    given = given if isinstance(given, Mapping | pd.Series) else pd.Series(given)
    named = {str(label): value for label, value in given.items()}
    if odd := sorted(set(labels) ^ named.keys()):
        raise OptionError(
            f"These parameters are missing or unknown: {', '.join(odd)}. "
            "Label them as a fit's `params` are."
        )
    if len(given) > len(named):
        raise OptionError("A parameter is given twice. Give each once.")
    values = np.array([named[label] for label in labels], dtype=float)
    for label, value in zip(labels, values.tolist(), strict=True):
        if not math.isfinite(value):
            raise OptionError(f"The parameter {label} is {value}. Give finite values.")
    return values


def vector(name: str, entries: Iterable[object]) -> tuple[str, ...]:
    """The labels name[a], name[b], ..."""
    return tuple(f"{name}[{entry}]" for entry in entries)


def matrix(name: str, rows: Iterable[object], columns: Iterable[object]) -> tuple[str, ...]:
    """The labels name[a,a], name[a,b], ..., by rows."""
    columns = list(columns)
    return vector(name, (f"{i},{j}" for i in rows for j in columns))


def lower_triangle(name: str, entries: Iterable[object]) -> tuple[str, ...]:
    """The labels of a square matrix on and below its diagonal, by rows."""
    names = list(entries)
    return vector(name, (f"{i},{j}" for row, i in enumerate(names) for j in names[: row + 1]))


def entries_of(name: str, labels: Iterable[object]) -> list[str]:
    """The inverse of `vector`, for the labels that it could have made."""
    return [x[len(name) + 1 : -1] for x in map(str, labels) if x.startswith(f"{name}[")]


def _consecutive(names: Iterable[str], sizes: Iterable[int]) -> dict[str, slice]:
    edges = list(accumulate(sizes, initial=0))
    return dict(zip(names, map(slice, edges, edges[1:]), strict=True))
