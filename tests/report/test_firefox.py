"""The page's controls in Firefox, which Playwright can drive only in a build of its own."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

marionette = pytest.importorskip("marionette_driver")


@pytest.fixture
def firefox(tmp_path):
    """A browser that saves its downloads in `tmp_path`."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox on the PATH")
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    browser = marionette.marionette.Marionette(
        bin=program, port=0, headless=True, prefs=downloads, gecko_log=str(tmp_path / "gecko.log")
    )
    try:
        browser.start_session()
        browser.timeout.implicit = 60
        yield browser
    finally:
        browser.cleanup()


def test_the_controls_give_the_numbers_of_series_csv(firefox, premium_report, tmp_path):
    path, series = premium_report
    values, keys = series["term_premium_5y5y"], marionette.keys.Keys

    def find(selector):
        return firefox.find_element(
            "css selector", f"#section-1 .chart[aria-busy=false] {selector}"
        )

    def numbers(selector):
        return [float(n) for n in re.findall(r"-?\d+\.\d+", find(selector).text.replace("−", "-"))]

    def saved(kind):
        find(f"[data-save={kind}]").click()
        file = tmp_path / f"the-5y5y-term-premium.{kind}"
        marionette.Wait(firefox, 60).until(lambda _: file.exists() and file.stat().st_size)
        return file

    firefox.navigate(path.as_uri())
    firefox.find_element("css selector", "body[data-drawn]")
    drawn = firefox.find_elements("css selector", ".panel:has(.mark-line path)")
    assert len(drawn) == len(firefox.find_elements("css selector", ".panel"))

    find("option:last-child").click()
    find(".panel").send_keys(keys.END, keys.ARROW_LEFT)
    assert pd.Timestamp(find(".tip caption").text) == values.index[-2]
    assert numbers(".tip")[0] == pytest.approx(values.iloc[-2], abs=0.00501)
    find(".panel").click()
    day = pd.Timestamp(find(".tip caption").text)
    assert 2012 < day.year < 2018
    assert numbers(".tip")[0] == pytest.approx(values[day], abs=0.00501)

    find(".presets button").click()
    recent = values[find("input").get_property("value") :]
    assert 55 < len(recent) < 70
    first, last = recent.iloc[[0, -1]]
    assert numbers(".change")[:3] == pytest.approx([first, last, last - first], abs=0.00501)

    np.testing.assert_allclose(pd.read_csv(saved("csv"))["Term premium"], recent, atol=6e-6)
    assert "The 5y5y term premium" in saved("svg").read_text(encoding="utf-8")
    assert saved("png").read_bytes().startswith(b"\x89PNG")
