import csv
import io
import re
import zipfile

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from riskpremia.report.page import Page
from riskpremia.report.tables import Table, to_csv, workbook


def test_an_outer_label_heads_its_group_once():
    index = pd.MultiIndex.from_tuples([("Ours", 1.0), ("Ours", 2.5), ("Theirs", 1.0)])
    table = Table("T", pd.Series([1, 2, 3], index))
    assert table.grouped.rows == [
        ("Ours", ["1", "1"]),
        ("Ours", ["2.5", "2"]),
        ("Theirs", ["1", "3"]),
    ]
    for text in (table.to_latex(), Page(title="", answer="", method=[table]).to_html()):
        assert len(re.findall(r"(?<=[> ])Ours", text)) == 1


def test_a_workbook_keeps_numbers_unrounded_and_text_as_text():
    frame = pd.DataFrame(
        {"=A1": [1 / 3, np.nan], "day": pd.to_datetime(["2020-01-31", None])}, ["=1+1", "{=2}"]
    )
    content = workbook([Table("a/b: [c]" * 9, frame, 1)] * 2)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    header, first, second = book.get_sheet_by_index(1, load_merged_cells=False).to_python()[2:]
    assert header[1:] == ["=A1", "day"]
    assert first == ["=1+1", 1 / 3, pd.Timestamp("2020-01-31").date()]
    assert second == ["{=2}", "", ""]
    assert b"<f" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")


def test_csv_reads_back_with_plain_dates_and_empty_cells():
    dates = pd.date_range("2020-01-01", periods=3, name="date")
    frame = pd.DataFrame({"a": [-1e-12, np.nan, -0.123456789], "b": [1, 2, 3]}, dates)
    assert to_csv(frame) == b"date,a,b\n2020-01-01,0,1\n2020-01-02,,2\n2020-01-03,-0.12345679,3\n"


@given(st.sampled_from(["", "=", "+", "-", "@", " =", "\t="]), st.text('ab,"é\n', min_size=1))
def test_csv_text_survives_and_is_never_a_formula(prefix, text):
    text = prefix + text
    frame = pd.DataFrame({text: [-1.5]}, pd.Index([text], name="region"))
    header, row = csv.reader(io.StringIO(to_csv(frame).decode()))
    assert header[1] == row[0] == ("'" + text if prefix else text)
    assert row[1] == "-1.5"
