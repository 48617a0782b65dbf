import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.report.drawing import lines
from riskpremia.report.page import Page, Section


def report(value, charted=False, **page):
    series = pd.DataFrame({"a": [value, 2.0]}, pd.date_range("2020", periods=2, name="date"))
    blocks = [rp.Table("../Odd name", series), rp.Table("../Odd name", series)]
    blocks += [lines(series, title="History", y_title="%")] * charted
    page = Page(title="T", answer=f"It is {value}.", sections=[Section("S", blocks)], **page)
    return rp.Report(page, series, {"value": value, "missing": np.nan})


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_outputs_replace_only_their_own_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    report(1.0).write(tmp_path)
    report(3.0).write(tmp_path)
    assert (tmp_path / "notes.txt").read_text() == "mine"
    summary = json.loads((tmp_path / "summary.json").read_text(), parse_constant=pytest.fail)
    assert (summary["value"], summary["missing"], summary["simulated"]) == (3, None, False)


def test_a_run_that_stops_while_writing_leaves_the_last_outputs(tmp_path, monkeypatch):
    report(1.0).write(tmp_path)
    before, synced = contents(tmp_path), iter(range(2))
    monkeypatch.setattr(os, "fsync", lambda file: next(synced))
    with pytest.raises(StopIteration):
        report(3.0).write(tmp_path)
    assert contents(tmp_path) == before


def test_runs_at_once_leave_one_whole_set(tmp_path):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda value: report(float(value)).write(tmp_path), range(12)))
    value = json.loads((tmp_path / "summary.json").read_text())["value"]
    assert pd.read_csv(tmp_path / "series.csv")["a"][0] == value
    assert f"It is {value}." in (tmp_path / "report.html").read_text()


def test_exports_are_what_their_names_say_and_all_say_simulated(tmp_path):
    report(1.0, charted=True, simulated=True).write(tmp_path, ["png,svg", "PDF", "tex", "xlsx"])
    files = contents(tmp_path)
    assert files["charts/history.png"].startswith(b"\x89PNG")
    assert files["charts/history.pdf"].startswith(b"%PDF")
    assert files["tables.xlsx"].startswith(b"PK")
    texts = ["charts/history.svg", "tables/odd-name.tex", "tables/odd-name_2.tex", "series.csv"]
    assert all(b"simulated" in files[name].lower() for name in texts)
    assert b"Simulated data." in files["report.html"]


def test_an_unknown_format_writes_nothing(tmp_path):
    with pytest.raises(rp.OptionError, match="Choose from png"):
        report(1.0).write(tmp_path, "jpeg")
    assert not contents(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on virtual memory")
def test_under_a_memory_limit_the_page_is_written_and_images_cost_no_other_file(tmp_path):
    script = f"""
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30))
from tests.report.test_document import report, rp
report(1.0, charted=True).write({str(tmp_path / "plain")!r})
assert not {{"altair", "vl_convert"}} & set(sys.modules)
try:
    report(1.0, charted=True).write({str(tmp_path / "images")!r}, "png")
except rp.OptionError as error:
    print(error)
"""
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    plain, images = contents(tmp_path / "plain"), contents(tmp_path / "images")
    assert images["report.html"] == plain["report.html"]
    assert "charts/history.png" in images or "ulimit -v" in done.stdout
