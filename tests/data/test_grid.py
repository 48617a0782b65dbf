import zipfile

import pandas as pd
import pytest
import xlsxwriter

import riskpremia as rp
from riskpremia.data.parsing import files
from tests.data.made import assert_same, save, yields


def test_the_limit_is_at_least_256_mb_and_a_larger_file_is_not_opened(tmp_path):
    assert files.MAX_BYTES >= 256e6
    path = tmp_path / "huge.csv"
    with path.open("wb") as stream:
        stream.truncate(files.MAX_BYTES + 1)
    with pytest.raises(rp.DataError, match="limit of 256 MB"):
        rp.read_curve(path)


def test_workbooks_and_parquet_count_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    workbook, parquet = tmp_path / "packed.xlsx", tmp_path / "packed.parquet"
    with zipfile.ZipFile(workbook, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 200_000)
    pd.DataFrame({"note": ["x" * 200_000]}).to_parquet(parquet, compression="gzip")
    for path in (workbook, parquet):
        assert path.stat().st_size < 100_000
        with pytest.raises(rp.DataError, match="unpacked"):
            rp.read_curve(path)


def test_a_stray_cell_far_from_the_table_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "date")
        sheet.write("ZZ900000", "x")
    with pytest.raises(rp.DataError, match="cells"):
        rp.read_curve(tmp_path / "stray.xlsx")


def test_too_many_columns(tmp_path):
    with pytest.raises(rp.DataError, match="2,000 columns"):
        rp.read_curve(save(tmp_path, "2020-01-31" + ",1" * 2000))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<!DOCTYPE html><html><body>Sign in</body></html>", "web page"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (b"date,1y\n", "no rows with dates"),
        (b'date,1y,note\n2020-01-31,1.5,"oops\n2020-02-29,1.6,\n', "row 2: a quotation mark"),
    ],
)
def test_what_is_no_table(tmp_path, content, cause):
    (tmp_path / "file.csv").write_bytes(content)
    with pytest.raises(rp.DataError, match=cause):
        rp.read_curve(tmp_path / "file.csv")


def test_a_missing_file(tmp_path):
    with pytest.raises(rp.DataError, match="No such file"):
        rp.read_curve(tmp_path / "absent.csv")


def test_content_decides_the_format(tmp_path):
    frame = yields()
    frame.to_excel(tmp_path / "book.xlsx")
    frame.to_parquet(tmp_path / "indexed.parquet")
    frame.reset_index().to_parquet(tmp_path / "flat.parquet")
    misnamed = (tmp_path / "book.xlsx").rename(tmp_path / "book.xls")
    for path in (misnamed, *tmp_path.glob("*.parquet")):
        assert_same(rp.read_curve(path), frame)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *((encoding, "Zürich €") for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(("cp1252", name) for name in ("2 år", "échéance", "£")),
        ("cp932", "国債金利情報 (単位)"),
    ],
)
def test_text_in_any_usual_encoding(tmp_path, encoding, name):
    frame = yields()[["1y"]].set_axis([name], axis=1)
    (tmp_path / "file.csv").write_bytes(frame.to_csv(sep="\t").encode(encoding))
    assert rp.read_series(tmp_path / "file.csv").to_dict() == frame.to_dict()
