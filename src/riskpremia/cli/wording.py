"""The library's messages in the words of the command line."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from riskpremia.errors import ARGUMENT

if TYPE_CHECKING:
    from riskpremia.report.page import Content, Page


def as_options(message: str) -> str:
    """`message` with each Python argument as an option: `date_order='dmy'` as --date-order dmy."""
    return ARGUMENT.sub(_option, message)


def page_with_options(page: "Page") -> "Page":
    """`as_options` on a page's answer, cautions, paragraphs and notes, which name arguments."""

    from riskpremia.report.tables import Table

    def reworded(block: "Content") -> "Content":
        if isinstance(block, Table):
            return replace(block, note=as_options(block.note))
        return as_options(block) if isinstance(block, str) else block

    return replace(
        page,
        answer=as_options(page.answer),
        cautions=[as_options(caution) for caution in page.cautions],
        sections=[replace(each, blocks=[*map(reworded, each.blocks)]) for each in page.sections],
        method=[*map(reworded, page.method)],
    )


def _option(found: re.Match[str]) -> str:
    name, value = found[1].replace("_", "-"), found[2]
    if value in (None, "True", "False"):
        return f"--no-{name}" if value == "False" else f"--{name}"
    if value.startswith("{"):
        value = value.replace(": ", "=")
    value = re.sub(r"""['"()\[\]{}]|(?<=,) """, "", value)
    return f"--{name} '{value}'" if " " in value else f"--{name} {value}"
