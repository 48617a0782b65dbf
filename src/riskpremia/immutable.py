"""Results that cannot be edited through what they hand out."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd


class Immutable:
    """A base whose public attributes hand out copies, so `p = fit.params; p += 1` spares `fit`.

    Fields, properties and cached properties are all covered, at any depth of dicts, lists and
    tuples. An object of any other class is handed out itself, so it should derive from this one
    too. Names that start with an underscore are not copied: use them in inner loops.
    """

    if not TYPE_CHECKING:  # or a type checker would accept any name

        def __getattribute__(self, name: str) -> Any:
            value = object.__getattribute__(self, name)
            return value if name[0] == "_" else _detached(value)


def _detached(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy(order="K") if value.flags.writeable else value
    if isinstance(value, pd.Series | pd.DataFrame):
        return value.copy(deep=False)  # pandas copies the numbers only when either is written to
    if type(value) is dict:
        return {key: _detached(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_detached, value))
    if isinstance(value, tuple):  # named
        return type(value)(*map(_detached, value))
    return value
