"""LaTeX tables, compiled where pdflatex is on the PATH."""

import re

import numpy as np
import pandas as pd
import pytest

from riskpremia.report.tables import Table

WORDS = "a premium of -0.25 (90% band) Laubach-Williams σ² WWW MMM expected_growth_return_sd"


def random_table(seed):
    random = np.random.default_rng(seed)

    def phrase(most):
        return " ".join(random.choice(WORDS.split(), random.integers(1, most + 1)))

    rows, columns = random.integers(1, 40), random.integers(1, 12)
    numbers = random.normal(size=(rows, columns)) * 10.0 ** random.integers(0, 6, columns)
    frame = pd.DataFrame(numbers, [phrase(5) for _ in range(rows)])
    frame.columns = [f"{phrase(3)} {number}" for number in range(columns)]
    if seed % 3 == 0:
        frame.index = [np.repeat([phrase(9) for _ in range(rows)], 3)[:rows], frame.index]
    if seed % 2:
        frame["Remark"] = [phrase(12) for _ in range(rows)]
    return Table(phrase(20), frame, digits=2, note=phrase(40))


def test_text_is_escaped_and_signs_are_true():
    frame = pd.DataFrame({"R&D 5%": [-1.234, np.nan]}, index=["σ_g", r"[a] \input{x}"])
    lines = Table("Costs #1", frame, digits=2).to_latex().splitlines()
    assert r"\caption{Costs \#1}" in lines
    assert lines[lines.index(r"\toprule") + 1 : lines.index(r"\bottomrule")] == [
        r" & R\&D 5\% \\",
        r"\midrule",
        r"$\sigma$\_g & $-$1.23 \\",
        r"{[}a{]} \textbackslash{}input\{x\} &  \\",
    ]


def test_a_table_that_is_split_keeps_each_cell_once_beside_its_label():
    cells = [[f"r{row}c{column}" for column in range(30)] for row in range(100)]
    text = Table("Large", pd.DataFrame(cells, [f"r{row}" for row in range(100)])).to_latex()
    assert sorted(re.findall(r"r\d+c\d+", text)) == sorted(np.ravel(cells))
    assert all(len(set(re.findall(r"\br\d+", line))) <= 1 for line in text.splitlines())
    assert text.count(r"\caption") == 1 < text.count(r"\begin{table}")


@pytest.mark.parametrize("points", [10, 12])
def test_tables_of_any_shape_fit_the_page(misfits, points):
    assert not misfits([random_table(seed).to_latex() for seed in range(20)], points)
