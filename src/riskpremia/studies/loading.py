"""Load a saved model of any family."""

from pathlib import Path
from typing import Any

from riskpremia.errors import ModelFileError
from riskpremia.families import families
from riskpremia.results import read_saved


def load(path: str | Path) -> Any:
    """Read back a fit, with its data.

    Parameters
    ----------
    path
        A file from `fit.save(path)`, or a command's model.json, of this or an earlier release.

    Raises
    ------
    ModelFileError
        If the file is damaged, was altered, or comes from a newer release.
    """
    version, kind, content = read_saved(path)
    family = families().get(kind)
    if family is None or family.load is None:
        raise ModelFileError(
            f"{path} holds a model of kind {kind!r}, which this release does not know. "
            "Upgrade riskpremia."
        )
    try:
        if version == 1:
            content = family.migrate(_with_recipes(content))
        options = content.pop("report_options", {})
        return family.load(content).remembering(**options)
    except (LookupError, TypeError, ValueError) as error:
        raise ModelFileError(
            f"{path} does not hold a whole {kind} model ({error}). Estimate the model again."
        ) from error


def _with_recipes(content: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept no recipe for official data, but its readers left marks that show it."""
    curve, surveys = content.get("curve"), content.get("surveys")
    if curve and "feds200628.csv" in (source := curve["source"])["files"]:
        options = {"start": curve["dates"][0]}
        if any("fitted to the funds rate" in note for note in source["notes"]):
            source["recipe"] = {"reader": "us.acm_curve", "options": options}
        elif "Evaluated from the Svensson parameters." in source["notes"]:
            options |= {"maturities": curve["maturities"]}
            source["recipe"] = {"reader": "us.svensson", "options": options}
        else:
            bills = any(name.upper().startswith("DTB") for name in source["files"])
            options |= {"maturities": curve["maturities"], "bills": bills}
            source["recipe"] = {"reader": "us.curve", "options": options}
    if surveys and surveys["source"]["name"].startswith("Survey of Professional Forecasters"):
        series = list(dict.fromkeys(surveys["rows"]["series"]))
        surveys["source"]["recipe"] = {"reader": "us.surveys", "options": {"series": series}}
    return content
