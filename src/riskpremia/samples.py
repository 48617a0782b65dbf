"""Simulated data with the truth behind it: `riskpremia.samples.<command>(seed=0)`.

These are the data that each command's `--sample` runs on.
"""

from inspect import unwrap

from riskpremia.families import Hook, families


def _samples() -> dict[str, Hook]:
    """Of the models that share a command, the first listed gives its sample."""
    return {each.commands[0].__name__: each.sample for each in reversed(families().values())}


def __getattr__(name: str) -> Hook:
    if name not in _samples():
        raise AttributeError(f"There is no sample {name!r}. Choose from {', '.join(__dir__())}.")
    return unwrap(_samples()[name])


def __dir__() -> list[str]:
    return sorted(_samples())
