"""Reports as a reader sees them, in Chromium with no network."""

import shutil

import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.report.drawing import bars, lines, multiples
from riskpremia.report.page import KeyFigure, Page, Section


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Open a page far west of UTC. Any console message or request fails the test."""
    context = browser.new_context(offline=True, timezone_id="America/Los_Angeles")
    faults = []

    def show(page):
        path = tmp_path / "report.html"
        path.write_text(page.to_html(), encoding="utf-8")
        tab = context.new_page()
        tab.on("console", lambda message: faults.append(message.text))
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("request", lambda asked: asked.url != path.as_uri() and faults.append(asked.url))
        tab.goto(path.as_uri())
        tab.wait_for_selector("body[data-drawn]", timeout=90_000)
        return tab

    yield show
    context.close()
    assert not faults


def test_the_term_premium_report_draws_hovers_and_fits_a_phone(show):
    sample = rp.samples.termpremium(start="2015")
    fit = rp.AffineModel().fix(sample.params, sample.curve, sample.surveys)
    tab = show(rp.make_report(fit, truth=sample).page)
    assert "simulated" in tab.inner_text(".banner")
    assert tab.locator(".answer").bounding_box()["y"] < 300
    assert tab.locator(".panel:has(.mark-line path)").count() == tab.locator(".panel").count() > 8

    plot = tab.locator(".panel .mark-area").first
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    tab.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    day, premium = tab.locator(".tip caption, .tip td").all_inner_texts()[:2]
    expected = fit.decompose(10).loc[pd.Timestamp(day), "term_premium"]
    assert float(premium.replace("−", "-")) == pytest.approx(expected, abs=0.0051)

    tab.set_viewport_size({"width": 390, "height": 800})
    last = tab.locator(".panel svg").last
    last.and_(tab.locator("[width='362']")).wait_for(timeout=90_000)  # drawn anew, not shrunk
    assert tab.evaluate("document.documentElement.scrollWidth") == 390


def test_users_text_stays_text(show):
    odd = """</script><img src=x> "a" 'b' \\ c.d[0] {{ e }} & <!--"""
    frame = pd.DataFrame({odd: [1.0, 2.0], "title": 0.0}, pd.to_datetime(["2020", "2021"]))
    line = lines(frame, title=odd, subtitle=odd, y_title=odd, dots=frame[odd])
    blocks = [odd, line, multiples([line], title=odd), rp.Table(odd, frame.T, note=odd)]
    blocks.append(bars(frame.T, title=odd, value_title=odd))
    texts = {"title": odd, "answer": odd, "cautions": [odd], "provenance": {odd: {odd: odd}}}
    tab = show(Page(figures=[KeyFigure(odd, odd, odd)], sections=[Section(odd, blocks)], **texts))
    assert tab.inner_text("h1") == odd
    assert tab.locator(".panel .mark-symbol.role-mark").first.locator("path").count() == 2
    tab.locator(".panel").first.hover(position={"x": 200, "y": 100})
    tip = tab.locator(".tip :is(caption, th, td)").all_inner_texts()
    assert [cell.strip() for cell in tip] == [
        "1 Jan 2020",
        odd,
        "1.00",
        "title",
        "0.00",
        odd,
        "1.00",
    ]
    assert tab.locator("img").count() == 0
