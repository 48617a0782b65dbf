"""Results as JSON and plain arrays, which can be read back without running anything."""

import sys
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd

from riskpremia.families import families
from riskpremia.results import Fit, plain


def pack(value: Any, arrays: list[np.ndarray]) -> Any:
    """`value` as JSON that points into `arrays`, which grows. Raises `TypeError` if it cannot."""

    def node(tag: str, *parts: Any) -> list[Any]:
        return [tag, *(pack(part, arrays) for part in parts)]

    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        arrays.append(np.asarray(value))
        return ["array" if kind is np.ndarray else "scalar", len(arrays) - 1]
    if kind in (list, tuple):
        return node(kind.__name__, *value)
    if kind is dict:
        return node("dict", *value.items())
    if kind is pd.Timestamp and value.tz is None:
        return node("timestamp", value.to_datetime64())
    if isinstance(value, pd.Index) and kind is not pd.MultiIndex:
        return node("index", _values(value), value.name)
    if kind is pd.Series:
        return node("series", _values(value), value.index, value.name)
    if kind is pd.DataFrame:
        return node("frame", [_values(c) for _, c in value.items()], value.index, value.columns)
    if isinstance(value, Fit):
        return node("fit", value.kind, plain(value.to_dict()))
    if kind.__module__.startswith("riskpremia.") and is_dataclass(value):
        given = {each.name: getattr(value, each.name) for each in fields(value) if each.init}
        return node("record", kind.__module__, kind.__name__, given)
    raise TypeError(f"{kind.__name__} cannot be packed")


def unpack(packed: Any, arrays: list[np.ndarray]) -> Any:
    """The inverse of `pack`."""
    if not isinstance(packed, list):
        return packed
    tag, *parts = packed
    match tag, *(unpack(part, arrays) for part in parts):
        case "array", number:
            return arrays[number]
        case "scalar", number:
            return arrays[number][()]
        case ("list" | "tuple" | "dict", *items):
            return {"list": list, "tuple": tuple, "dict": dict}[tag](items)
        case "timestamp", instant:
            return pd.Timestamp(instant)
        case "index", values, name:
            return pd.Index(values, name=name)
        case "series", values, index, name:
            return pd.Series(values, index, name=name)
        case "frame", values, index, columns:
            return pd.DataFrame(dict(enumerate(values)), index).set_axis(columns, axis=1)
        case "fit", kind, content if load := families()[kind].load:
            return load(content)
        case "record", module, name, given if module.startswith("riskpremia."):
            record = vars(sys.modules[module])[name]
            if is_dataclass(record) and isinstance(record, type) and record.__module__ == module:
                return record(**given)
    raise ValueError(f"Not a packed value: {tag}")


def _values(labelled: Any) -> Any:
    values = labelled.to_numpy()
    return labelled.tolist() if values.dtype.hasobject else values
