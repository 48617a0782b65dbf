"""Simulated data with the truth behind it: `riskpremia.samples.<command>(seed=0)`.

These are the data that each command's `--sample` runs on.
"""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

# Only the family asked for is imported.
_SAMPLES: dict[str, str] = {
    "valuation": "riskpremia.valuation.sample:valuation",
    "hidden": "riskpremia.bonds.hidden.sample:sample",
    "termpremium": "riskpremia.bonds.affine.sample:sample",
    "rstar": "riskpremia.rstar.sample:simulate_sample",
    "disasters": "riskpremia.disasters.sample:simulate_sample",
}


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in _SAMPLES:
        raise AttributeError(f"There is no sample {name!r}. Choose from {', '.join(_SAMPLES)}.")
    return resolve_name(_SAMPLES[name])


def __dir__() -> list[str]:
    return list(_SAMPLES)
