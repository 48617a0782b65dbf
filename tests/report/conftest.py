import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import riskpremia as rp


@pytest.fixture
def misfits(tmp_path):
    """Compile tables in the article class; give LaTeX's complaints of overflow."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex on the PATH")

    def misfits(tables, points):
        opening = rf"\documentclass[{points}pt]{{article}}\usepackage{{booktabs}}\begin{{document}}"
        body = "\\clearpage\n".join(tables)
        (tmp_path / "all.tex").write_text(rf"{opening}{body}\end{{document}}", encoding="utf-8")
        run = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "-no-shell-escape", "all.tex"]
        done = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        return re.findall(r"Overfull.*|Float too large.*", done.stdout)

    return misfits


@pytest.fixture(scope="session")
def premium_report(tmp_path_factory):
    """The page of a daily term premium report, and its series.csv."""
    folder = tmp_path_factory.mktemp("premium")
    sample = rp.samples.termpremium(start="2005")
    fit = rp.AffineModel().fix(sample.params, sample.curve, sample.surveys)
    rp.make_report(fit, truth=sample).write(folder)
    return folder / "report.html", pd.read_csv(folder / "series.csv", index_col=0, parse_dates=True)


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def show(chromium, tmp_path):
    """Open a page or its file, far west of UTC. Any console message or request fails the test."""
    contexts, faults = [], []

    def show(page, **device):
        path = page if isinstance(page, Path) else tmp_path / "report.html"
        if path is not page:
            path.write_text(page.to_html(), encoding="utf-8")
        context = chromium.new_context(offline=True, timezone_id="America/Los_Angeles", **device)
        contexts.append(context)
        tab = context.new_page()
        own = (path.as_uri(), "blob:")
        tab.on("console", lambda message: faults.append(message.text))
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        tab.goto(path.as_uri())
        tab.wait_for_selector("body[data-drawn]", timeout=90_000)
        return tab

    yield show
    for context in contexts:
        context.close()
    assert not faults
