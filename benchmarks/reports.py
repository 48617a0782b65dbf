"""Writing the term premium report, and using it in Chromium.

Times in the browser are wall times, and the least of three.
"""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

import riskpremia as rp
from benchmarks.harness import Case, Finding

# Notes when the first line has been painted, in milliseconds since the page was opened.
WATCH = """new MutationObserver((_, watcher) => {
  if (!document.querySelector(".mark-line path")) return;
  watcher.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.firstChart = performance.now())));
}).observe(document, { childList: true, subtree: true })"""

# The slowest of the first chart's range buttons, from the click to the next painted frame.
ZOOM = """async () => {
  const figure = document.querySelector(".chart");
  let slowest = 0;
  for (const button of figure.querySelectorAll(".presets button")) {
    const start = performance.now();
    button.click();
    do await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
    while (figure.ariaBusy === "true");
    slowest = Math.max(slowest, performance.now() - start);
  }
  return slowest;
}"""


def cases(folder: Path) -> Iterator[Case | Finding]:
    sample = rp.samples.termpremium(start="1990")
    fit = rp.AffineModel().fix(sample.params, sample.curve, sample.surveys)
    size = f"{len(sample.curve.dates):,} dates"
    yield Case("term premium page", size, lambda: len(rp.make_report(fit).page.to_html()))
    yield Finding("in Chromium", size, partial(_in_browser, fit, folder))


def _in_browser(fit: rp.AffineFit, folder: Path) -> tuple[str, bool]:
    rp.make_report(fit).write(folder)
    path, runs = folder / "report.html", []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(3):
            tab = browser.new_page(offline=True)
            tab.add_init_script(WATCH)
            tab.goto(path.as_uri())
            tab.wait_for_selector("body[data-drawn]")
            runs.append((tab.evaluate("firstChart"), tab.evaluate(ZOOM)))
            tab.close()
    first, zoom = map(min, zip(*runs, strict=True))
    megabytes = path.stat().st_size / 1e6
    text = f"{megabytes:.1f} MB, first chart after {first:.0f} ms, slowest zoom {zoom:.0f} ms"
    return text, megabytes < 3 and first < 1000 and zoom < 100
