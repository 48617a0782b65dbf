"""`riskpremia inspect`: what the readers understand of some files."""

import json
from dataclasses import replace
from typing import Annotated

import typer

from riskpremia.cli.inputs import SurveyInputs, with_inputs
from riskpremia.cli.options import End, Start, output_option
from riskpremia.cli.wording import as_options
from riskpremia.errors import OptionError

AsJson = Annotated[bool, output_option("Print JSON.", name="--json")]


@with_inputs
def inspect(
    inputs: SurveyInputs, start: Start = None, end: End = None, as_json: AsJson = False
) -> None:
    """Show what is understood of curve and survey files, before any model sees them."""
    from riskpremia.data.maturities import maturity_label
    from riskpremia.data.parsing import spf
    from riskpremia.data.parsing.files import list_paths
    from riskpremia.data.readers import holds_surveys

    official = inputs.data or inputs.market
    if not inputs.paths and not official:
        raise OptionError(
            "There is nothing to inspect. Give one or more files, --market or --data DIR."
        )
    files = list_paths(inputs.files or ()) or inputs.files or []
    named = inputs.survey_columns and not inputs.survey_files
    surveys = [
        file for file in files if named or holds_surveys(file, inputs.sheet, inputs.date_column)
    ]
    inputs = replace(
        inputs,
        files=[file for file in files if file not in surveys],
        survey_files=[*surveys, *(inputs.survey_files or ())],
    )
    found = {}
    if inputs.files or official:
        curve = inputs.any_curve(start, end)
        latest = list(curve.yields.iloc[-1].dropna().items())
        shown = dict([latest[0], latest[len(latest) // 2], latest[-1]])
        zeros = ", ".join(f"{maturity_label(years)} {rate:.2f}%" for years, rate in shown.items())
        found["Yields"] = curve.describe() | {"Latest": f"{zeros} (zero-coupon, continuous)"}
    series = spf.SERIES if inputs.survey_files else None
    if (forecasts := inputs.surveys(end, series, start)) is not None:
        found["Surveys"] = forecasts.between(start).describe()
    found = {title: {k: as_options(v) for k, v in lines.items()} for title, lines in found.items()}
    typer.echo(json.dumps(found, indent=2) if as_json else _as_text(found))


def _as_text(found: dict[str, dict[str, str]]) -> str:
    blocks = []
    for title, lines in found.items():
        width = max(map(len, lines))
        rows = [title, *(f"  {label:<{width}}  {text}" for label, text in lines.items())]
        blocks.append("\n".join("".join(filter(str.isprintable, row)) for row in rows))
    return "\n\n".join(blocks)
