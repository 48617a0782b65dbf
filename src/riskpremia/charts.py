"""Altair charts of each model's results. `chart.save("name.png")` also writes SVG and PDF."""

import functools
from collections.abc import Callable
from importlib import import_module
from typing import Any

from riskpremia.families import families

_MODULES = {
    name: module
    for family in families().values()
    for module, names in family.charts.items()
    for name in names
}
__all__ = sorted(_MODULES)


def __dir__() -> list[str]:
    return __all__


@functools.cache
def __getattr__(name: str) -> Callable[..., Any]:
    """A family's chart function, giving an Altair chart in place of the report's plain record."""
    if name not in _MODULES:
        raise AttributeError(f"riskpremia.charts has no chart named {name!r}")
    draw = getattr(import_module(f"riskpremia.{_MODULES[name]}"), name)

    @functools.wraps(draw)
    def altair_chart(*arguments: Any, **options: Any) -> Any:
        return draw(*arguments, **options).to_altair()

    return altair_chart
