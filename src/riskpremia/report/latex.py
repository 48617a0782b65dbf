"""Tables as LaTeX that fits the text width and the page, with no package but booktabs.

Sizes are estimated in ems, for the standard article class, whose text is the narrowest in common
use. A table that is too wide has its text wrapped, takes smaller type, or has its columns dealt
into several parts. One that is too long continues in further floats.
"""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, product
from typing import NamedTuple

Row = Sequence[str]
GroupedRow = tuple[str, Row]


class GroupedText(NamedTuple):
    """A table's text: each row with its group, if any, and how many columns label the rows."""

    header: Row
    rows: Sequence[GroupedRow]
    labels: int


class _Type(NamedTuple):
    """A size of type, the room that a page then has, and the effort of reading a line."""

    command: str
    text_width: float
    page_lines: int
    effort: float


_TYPES = [
    _Type(r"\small", 35.5, 38, 1.0),
    _Type(r"\footnotesize", 38.5, 42, 1.2),
    _Type(r"\scriptsize", 42.0, 50, 1.7),
]
_GAP = 0.9  # between columns
_GROUP_WIDTH = 24
_NOTE_LINE = 55  # characters
_WRAP_AT = [(30, 20, 13, 9), (30, 14, 5), (30, 7, 0)]  # widths to try for labels, values, headings
_LONGEST_WORD, _PIECE = 26, 6  # characters; a longer word may break between pieces
_LETTER_WIDTHS = {  # those of Computer Modern, rounded up
    **dict.fromkeys(".,:;'!|il[]", 0.29),
    **dict.fromkeys(" -fj", 0.35),
    **dict.fromkeys("()Irst", 0.41),
    **dict.fromkeys("cez", 0.46),
    **dict.fromkeys("0123456789ago/*", 0.51),
    **dict.fromkeys("Sbdhknpquvxy", 0.57),
    **dict.fromkeys("MW…—∞", 1.06),
}
_OTHER_LETTER = 0.85

_SYMBOLS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # at the start of a row they would extend \\
    **{sign: f"${sign}$" for sign in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "−": "$-$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≈": r"$\approx$",
    "∞": r"$\infty$",
    **{
        letter: "$\\"
        + unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
        + "$"
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
    **{letter: f"$\\{unicodedata.name(letter).split()[-1].title()}$" for letter in "ΓΔΘΠΣΦΨΩ"},
}
_ESCAPES = str.maketrans(_SYMBOLS)


def latex_table(title: str, text: GroupedText, note: str) -> str:
    """One `table` environment or several.

    Parameters
    ----------
    title, note
        Plain text, for above and below the table.
    text
        The cells. Every part of the table repeats their header and labels.
    """
    header, labels = text.header, text.labels
    size, widths = _layout(header, [row for _, row in text.rows], labels)
    room = size.page_lines - math.ceil(len(title) / _NOTE_LINE) - math.ceil(len(note) / _NOTE_LINE)
    floats: list[list[str]] = []
    used = math.inf
    for columns in _column_parts(widths, labels, size.text_width):
        head = [header[column] for column in columns]
        body: list[GroupedRow] = [(group, [row[c] for c in columns]) for group, row in text.rows]
        kept = [widths[column] for column in columns]
        for part, lines in _row_parts(head, body, kept, room):
            if used + lines > room:
                floats.append([])
                used = 0
            floats[-1].append(_tabular(head, part, kept, labels))
            used += lines
    captions = [rf"\caption{{{_escaped(title)}}}"]
    captions += [rf"{_escaped(title)} (continued)\par\medskip"] * (len(floats) - 1)
    closing = [rf"\par\smallskip{{\footnotesize {_escaped(note)}\par}}"] if note else []
    return "".join(
        "\n".join(
            [
                r"\begin{table}",
                r"\centering",
                caption,
                rf"{size.command}\setlength{{\tabcolsep}}{{{_GAP / 2}em}}",
                "\n\\par\\medskip\n".join(tabulars),
                *closing,
                "\\end{table}\n",
            ]
        )
        for caption, tabulars in zip(captions, floats, strict=True)
    )


def _layout(header: Row, rows: Sequence[Row], labels: int) -> tuple[_Type, list[float]]:
    """The type size and the columns' widths that fit in the fewest lines and parts."""
    layouts = []
    columns = list(zip(header, *rows, strict=True))
    for label_limit, value_limit, heading_limit in product(*_WRAP_AT):
        limits = [label_limit] * labels + [value_limit] * (len(columns) - labels)
        widths = [
            max([_needs(heading, heading_limit), *(_needs(cell, limit) for cell in cells)])
            for (heading, *cells), limit in zip(columns, limits, strict=True)
        ]
        lines = sum(_height(row, widths) for row in [header, *rows])
        for size in _TYPES:
            parts = _column_parts(widths, labels, size.text_width)
            overflows = any(_total(widths, part) > size.text_width for part in parts)
            layouts.append(((overflows, len(parts) ** 1.5 * lines * size.effort), size, widths))
    return min(layouts)[1:]


def _column_parts(widths: list[float], labels: int, room: float) -> list[list[int]]:
    """The columns of each part: as few parts as fit, with about as many columns in each."""
    values = range(labels, len(widths))
    parts = [list(range(labels))]
    for most in range(len(values), 0, -1):
        count = math.ceil(len(values) / math.ceil(len(values) / most))
        parts = [[*range(labels), *values[n : n + count]] for n in range(0, len(values), count)]
        if all(_total(widths, part) <= room for part in parts):
            break
    return parts


def _row_parts(
    head: Row, rows: list[GroupedRow], widths: list[float], room: int
) -> Iterator[tuple[list[GroupedRow], int]]:
    """Runs of rows that fit a page, each with its number of lines."""
    part: list[GroupedRow] = []
    lines = top = _height(head, widths) + 2  # the rules
    for group, row in rows:
        heading = _lines(group, _GROUP_WIDTH) if group else 0
        if part and lines + heading + _height(row, widths) > room:
            yield part, lines
            part, lines = [], top
        lines += _height(row, widths) + (0 if part and part[-1][0] == group else heading)
        part.append((group, row))
    yield part, lines


def _tabular(head: Row, rows: list[GroupedRow], widths: list[float], labels: int) -> str:
    def line(row: Row, anchor: str) -> str:
        cells = [
            _cell(text, width, anchor, r"\raggedright" if column < labels else r"\raggedleft")
            for column, (text, width) in enumerate(zip(row, widths, strict=True))
        ]
        return " & ".join(cells) + r" \\"

    columns = "l" * labels + "r" * (len(widths) - labels)
    body = [line(head, "b"), r"\midrule"] if any(head) else []
    for group, members in groupby(rows, lambda row: row[0]):
        if group:
            label = _cell(group, _GROUP_WIDTH, "t", r"\raggedright")
            body.append(rf"\multicolumn{{{len(widths)}}}{{@{{}}l}}{{\itshape {label}}} \\")
        body += [line(row, "t") for _, row in members]
    opening = rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}"
    return "\n".join([opening, r"\toprule", *body, r"\bottomrule", r"\end{tabular}"])


def _cell(text: str, width: float, anchor: str, alignment: str) -> str:
    if _width(text) <= width:
        return _escaped(text)
    box = rf"\parbox[{anchor}]{{{width:.2f}em}}"
    return rf"{box}{{{alignment}\strut {_escaped(text)}\strut}}"


def _escaped(text: str) -> str:
    def word(letters: str) -> str:
        pieces = textwrap.wrap(letters, _PIECE) if len(letters) > _LONGEST_WORD else [letters]
        return r"\allowbreak{}".join(piece.translate(_ESCAPES) for piece in pieces)

    return " ".join(map(word, _signed(text).split()))


def _signed(text: str) -> str:
    """The text, with a true minus sign in place of a hyphen that opens a number."""
    return re.sub(r"(?<![^\s(])-(?=\.?\d)", "−", text)


@lru_cache(4096)
def _width(text: str) -> float:
    return sum(_LETTER_WIDTHS.get(letter, _OTHER_LETTER) for letter in _signed(text))


def _needs(text: str, limit: float) -> float:
    """The width of a text that wraps beyond `limit`, though not inside a word."""
    words = (_width(word) if len(word) <= _LONGEST_WORD else 2 * _PIECE for word in text.split())
    return min(_width(text), max([limit, *words]))


def _lines(text: str, width: float) -> int:
    if _width(text) <= width:
        return 1
    lines, filled = 0, math.inf
    for word in text.split():
        filled += _width(f" {word}")
        if filled > width:
            lines, filled = lines + math.ceil(_width(word) / width), _width(word)
    return lines


def _height(row: Row, widths: list[float]) -> int:
    return max(map(_lines, row, widths))


def _total(widths: list[float], columns: list[int]) -> float:
    return sum(widths[column] + _GAP for column in columns) - _GAP
