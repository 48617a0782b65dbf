"""Load a saved model of any family."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from riskpremia.errors import ModelFileError
from riskpremia.results import read_saved

# A kind is part of the file format, and never changes. Only the family asked for is imported.
KINDS: dict[str, str] = {
    "present_value": "riskpremia.valuation.fit:PresentValueFit",
    "rstar": "riskpremia.rstar.fit:NaturalRateFit",
    "acm": "riskpremia.bonds.acm.fit:ACMFit",
    "hidden": "riskpremia.bonds.hidden.fit:HiddenFactorFit",
    "affine": "riskpremia.bonds.affine.fit:AffineFit",
}


def load(path: str | Path) -> Any:
    """Read back a fit, with its data, from `fit.save(path)` or a command's model.json.

    Raises `ModelFileError` if the file is damaged, was altered, or comes from a newer release.
    """
    kind, content = read_saved(path)
    if kind not in KINDS:
        raise ModelFileError(
            f"{path} holds a model of kind {kind!r}, which this release does not know. "
            "Upgrade riskpremia."
        )
    try:
        return resolve_name(KINDS[kind]).from_dict(content)
    except (LookupError, TypeError, ValueError) as error:
        raise ModelFileError(
            f"{path} does not hold a whole {kind} model ({error}). Estimate the model again."
        ) from error
