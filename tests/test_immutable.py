"""Nothing that a fit of any family hands out, at any depth, is a way to edit it."""

import inspect
from collections import namedtuple
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.immutable import Immutable

SAVED = sorted(Path(__file__).parent.glob("studies/format_2/*.json"))


def parts(value, path, depth):
    """Every array and frame that public attributes and calls without arguments lead to."""
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        yield path, value
    elif isinstance(value, Mapping | list | tuple):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value[:3]):
            yield from parts(item, f"{path}[{key}]", depth)
    elif depth and type(value).__module__.startswith("riskpremia"):
        for name in dir(value):
            member = inspect.getattr_static(value, name)
            if name.startswith("_") or (isinstance(member, cached_property) and name == "rival"):
                continue
            with suppress(rp.RiskPremiaError):
                if not callable(item := getattr(value, name)):
                    yield from parts(item, f"{path}.{name}", depth - 1)
                elif name in ("decompose", "factors", "bands", "expected", "solution"):
                    with suppress(TypeError):
                        yield from parts(item(), f"{path}.{name}()", depth - 1)


def numbers(part):
    table = pd.DataFrame(part.ravel() if isinstance(part, np.ndarray) else part)
    return table.select_dtypes("float").to_numpy().tobytes()


@pytest.mark.parametrize("file", SAVED, ids=lambda file: file.stem)
def test_editing_what_a_fit_hands_out_leaves_the_fit(file):
    fit = rp.load(file)
    saved, before = fit.to_json(), {path: numbers(part) for path, part in parts(fit, "fit", 3)}
    assert {"fit.params", "fit.paper.params"} & set(before)
    for _, part in list(parts(fit, "fit", 3)):
        if isinstance(part, np.ndarray):
            if part.dtype.kind == "f" and part.flags.writeable:
                part += 1
        elif isinstance(part, pd.Series):
            if part.dtype.kind == "f":
                part.iloc[:] = 7.0
        else:
            part.loc[:, part.select_dtypes("float").columns] = 7.0
    fit.report_options["title"] = "Edited"
    assert [path for path, part in parts(fit, "fit", 3) if numbers(part) != before[path]] == []
    assert fit.to_json() == saved


def test_containers_are_copied_at_any_depth_and_private_names_are_not():
    class Result(Immutable):
        nested = _private = ({"a": [namedtuple("Pair", "x")(np.zeros(1))]},)

    Result().nested[0]["a"][0].x[0] = 1
    assert Result().nested[0]["a"][0].x[0] == 0
    assert Result()._private is Result.nested
