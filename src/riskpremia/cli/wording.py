"""The library's messages in the words of the command line."""

import re

from riskpremia.errors import ARGUMENT


def as_options(message: str) -> str:
    """`message` with each Python argument as an option: `date_order='dmy'` as --date-order dmy."""
    return ARGUMENT.sub(_option, message)


def _option(found: re.Match[str]) -> str:
    name, value = found[1].replace("_", "-"), found[2]
    if value in (None, "True", "False"):
        return f"--no-{name}" if value == "False" else f"--{name}"
    if value.startswith("{"):
        value = value.replace(": ", "=")
    value = re.sub(r"""['"()\[\]{}]|(?<=,) """, "", value)
    return f"--{name} '{value}'" if " " in value else f"--{name} {value}"
