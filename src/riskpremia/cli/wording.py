"""The library's messages in the words of the command line."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from riskpremia.errors import ARGUMENT

if TYPE_CHECKING:
    from riskpremia.report.page import Block, Page


def as_options(message: str) -> str:
    """`message` with each Python argument as an option: `date_order='dmy'` as --date-order dmy."""
    return ARGUMENT.sub(_option, message)


def page_with_options(page: "Page") -> "Page":
    """`as_options` on a page's cautions and paragraphs, which may quote the library's errors."""

    def reworded(blocks: "Sequence[Block]") -> "list[Block]":
        return [as_options(block) if isinstance(block, str) else block for block in blocks]

    return replace(
        page,
        cautions=[as_options(caution) for caution in page.cautions],
        sections=[replace(each, blocks=reworded(each.blocks)) for each in page.sections],
        method=reworded(page.method),
    )


def _option(found: re.Match[str]) -> str:
    name, value = found[1].replace("_", "-"), found[2]
    if value in (None, "True", "False"):
        return f"--no-{name}" if value == "False" else f"--{name}"
    if value.startswith("{"):
        value = value.replace(": ", "=")
    value = re.sub(r"""['"()\[\]{}]|(?<=,) """, "", value)
    return f"--{name} '{value}'" if " " in value else f"--{name} {value}"
