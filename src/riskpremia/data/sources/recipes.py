"""How official data were put together, kept with them so that an update can do the same again."""

import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from riskpremia.data.source import Source
from riskpremia.errors import ModelFileError
from riskpremia.results import plain

Options = ParamSpec("Options")
Data = TypeVar("Data")

# A saved model can name only these, never any other function.
_READERS: dict[str, Callable[..., Any]] = {}


def recorded(reader: Callable[Options, Data]) -> Callable[Options, Data]:
    """Make a reader of publishers' files leave its name and options in its result's `recipe`.

    The reader is a function of this subpackage. Its argument `data` is the folder of files, and
    that is not recorded, nor are `end` and `keep_outliers`.
    """
    name = f"{reader.__module__.removeprefix(f'{__package__}.')}.{reader.__name__}"

    @functools.wraps(reader)
    def read(*arguments: Options.args, **keywords: Options.kwargs) -> Data:
        call = inspect.signature(reader).bind(*arguments, **keywords)
        call.apply_defaults()
        options = {}
        for key, value in call.arguments.items():
            if key not in ("data", "end", "keep_outliers"):
                if isinstance(value, Iterable) and not isinstance(value, str):
                    call.arguments[key] = value = list(value)
                options[key] = plain(value)
        result: Any = reader(*call.args, **call.kwargs)
        recipe = {"reader": name, "options": options}
        reread = functools.partial(read, **call.arguments)
        return result.with_source(replace(result.source, recipe=recipe, reread=reread))

    _READERS[name] = read
    return read


def read_again(source: Source, data: Path | None, keep_outliers: bool = False) -> Any:
    """Today's version of official data: from the folder `data`, or else downloaded."""
    assert source.recipe is not None
    name = str(source.recipe.get("reader"))
    try:
        import_module(f"{__package__}.{name.rpartition('.')[0]}")
        reader = _READERS[name]
    except (ImportError, KeyError):
        raise ModelFileError(
            f"The model's data came from '{name}', which this release does not know. Upgrade "
            "riskpremia, or name the new files."
        ) from None
    screens = keep_outliers and "keep_outliers" in inspect.signature(reader).parameters
    options = source.recipe["options"] | ({"keep_outliers": True} if screens else {})
    return reader(data=data, **options)
