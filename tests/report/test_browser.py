"""Reports as a reader uses them, in Chromium with no network."""

import csv
import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.report.drawing import bars, choice, histogram, lines, multiples, points
from riskpremia.report.page import KeyFigure, Page, Section

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
ROUNDING = 0.00501


def page_of(*blocks):
    return Page(title="Title", answer="Answer.", sections=[Section("Section", blocks)])


def numbers(text):
    return [float(n.replace("−", "-")) for n in re.findall(r"[−+]?\d+\.\d+", text)]


def premium(series, key):
    return series[[f"term_premium_{key}{end}" for end in ("", "_lower", "_upper")]]


def settled(figure):
    figure.and_(figure.page.locator("[aria-busy=false]")).wait_for()
    return figure


def reading(figure):
    """The date that is pointed at, and the numbers shown for it."""
    tip = figure.locator(".tip").inner_text()
    return pd.Timestamp(tip.splitlines()[0]), numbers(tip)


def ends(figure):
    return [pd.Timestamp(field.input_value()) for field in figure.locator("input").all()]


def zoom(figure, start, end):
    figure.get_by_label("From", exact=True).fill(start)
    figure.get_by_label("to", exact=True).fill(end)
    return settled(figure)


def saved(block, kind):
    with block.page.expect_download() as download:
        block.locator(f"[data-save={kind}]").click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def saved_rows(block):
    return list(csv.reader(io.StringIO(saved(block, "csv")[1].decode("utf-8-sig"))))


def svg_texts(content):
    return {*ElementTree.fromstring(content).itertext()}


def test_keys_and_pointer_read_every_date_of_the_chosen_maturity(show, premium_report):
    path, series = premium_report
    figure = show(path).locator(".chart").first
    panel = figure.locator(".panel")
    for name, key in {"10-year": "10y", "2-year": "2y", "5y5y": "5y5y"}.items():
        figure.get_by_label("Maturity").select_option(name)
        assert name in settled(figure).locator("figcaption").inner_text()
        for press, row in [("End", -1), ("ArrowLeft", -2), ("Home", 0), ("Shift+ArrowRight", 20)]:
            panel.press(press)
            day, shown = reading(figure)
            assert day == series.index[row]
            assert shown[:3] == pytest.approx(premium(series, key).iloc[row].tolist(), abs=ROUNDING)

    line, seen = figure.locator(".mark-line").last.bounding_box(), set()
    share = (pd.Timestamp("2008-12-31") - series.index[0]) / (series.index[-1] - series.index[0])
    for step in range(-4, 5):  # several days share a pixel, and the year's last is not skipped
        figure.page.mouse.move(round(line["x"] + share * line["width"]) + step, line["y"] + 20)
        day, shown = reading(figure)
        assert shown[0] == pytest.approx(series.loc[day, "term_premium_5y5y"], abs=ROUNDING)
        seen.add(day)
    assert pd.Timestamp("2008-12-31") in seen


def test_presets_dates_and_dragging_zoom_and_give_the_change(show, premium_report):
    path, series = premium_report
    figure, values = show(path).locator(".chart").first, series["term_premium_10y"]

    def check_change(values):
        first, last = map(values.asof, ends(settled(figure)))
        shown = numbers(figure.locator(".change tbody tr").first.inner_text())
        assert shown == pytest.approx([first, last, last - first], abs=ROUNDING)

    figure.get_by_role("button", name="1Y", exact=True).click()
    year_ago = series.index.asof(series.index[-1] - pd.DateOffset(years=1))
    assert ends(settled(figure)) == [year_ago, series.index[-1]]
    check_change(values)
    outline = figure.locator(".mark-line path").last.get_attribute("d")
    assert outline.count("L") + 1 == len(values[year_ago:])

    zoom(figure, "2013-05-04", "2013-09-05")  # from a Saturday
    assert "on 3 May 2013" in figure.locator(".change").inner_text()
    check_change(values)
    figure.get_by_label("Maturity").select_option("5-year")
    check_change(series["term_premium_5y"])
    before = figure.locator(".change").inner_text()
    figure.get_by_label("From", exact=True).fill("2014-01-01")  # out of order
    assert settled(figure).locator(".change").inner_text() == before

    figure.locator(".panel").scroll_into_view_if_needed()
    box, mouse = figure.locator(".panel").bounding_box(), figure.page.mouse
    mouse.move(box["x"] + 600, box["y"] + 100)
    mouse.down()
    mouse.move(box["x"] + 300, box["y"] + 100, steps=2)
    mouse.up()
    start, end = ends(settled(figure))
    assert pd.Timestamp("2013-05-20") < start < end < pd.Timestamp("2013-08-15")
    check_change(series["term_premium_5y"])

    figure.locator(".panel").dblclick()
    assert ends(settled(figure)) == [series.index[0], series.index[-1]]
    assert not figure.locator(".change").inner_text()


def test_what_is_in_view_is_saved(show, premium_report):
    path, series = premium_report
    figure = show(path).locator(".chart").first
    figure.get_by_label("Maturity").select_option("3-year")
    name, content = saved(figure, "csv")
    table = pd.read_csv(io.BytesIO(content), index_col="Date", parse_dates=True)
    assert name == "the-3-year-term-premium.csv"
    assert table.index.equals(series.index)
    assert table["simulated"].all()
    np.testing.assert_allclose(table.iloc[:, :3], premium(series, "3y"), atol=6e-6)

    zoom(figure, "2010-01-01", "2014-12-31")
    assert len(saved_rows(figure)) - 1 == len(series["2010":"2014"])
    texts = svg_texts(saved(figure, "svg")[1])
    assert {"The 3-year term premium", "2012"} <= texts
    assert "2016" not in texts
    assert any("Simulated" in text for text in texts)
    image = saved(figure, "png")[1]
    assert image.startswith(b"\x89PNG")
    assert int.from_bytes(image[16:20]) > 1400  # its width

    header, *rows = saved_rows(figure.page.locator(".table", has_text="The latest split"))
    latest = {row[0]: float(row[header.index("Premium")]) for row in rows}
    assert latest == pytest.approx(
        {k: series[f"term_premium_{k}"].iloc[-1] for k in latest}, abs=1e-8
    )


def test_a_tap_shows_a_sparser_series_latest_value_and_its_date(show):
    frame = pd.DataFrame({"Daily": 1.0}, pd.bdate_range("2020-01-01", "2020-08-20"))
    frame["Quarterly"] = pd.Series([2.0, 3.0], pd.to_datetime(["2020-03-31", "2020-06-30"]))
    tab = show(page_of(lines(frame, title="", y_title="")), **PHONE)
    tab.locator(".panel").tap(position={"x": 345, "y": 100})
    assert tab.locator(".tip td").all_inner_texts() == ["1.00", "3.00 on 30 Jun 2020"]
    tab.locator(".panel").tap(position={"x": 60, "y": 100})
    assert tab.locator(".tip td").all_inner_texts() == ["1.00"]


def test_a_long_line_is_thinned_but_keeps_its_extremes(show):
    values = pd.Series(0.0, pd.date_range("1900", periods=40_000), name="A")
    values.iloc[[12_345, 23_456]] = 1, -1
    tab = show(page_of(lines(values, title="", y_title="")))
    heights = re.findall(r",([\d.]+)", tab.locator(".mark-line path").get_attribute("d"))
    assert len(heights) < 2000
    assert {*heights} == {"0", "140", "280"}


def test_bars_bins_and_points_can_be_read_and_saved_at_any_scale(show):
    banded = {"A": [3e-9, -1e-9], "A_lower": [np.nan, -2e-9], "A_upper": [np.nan, 0]}
    scatter = points(pd.Series([1e12, 3e12, 2e12], [0.5, 0, 0], name="B"), title="P", y_title="")
    bins = histogram([0, 1, 1, 5], title="H", x_title="Size")
    tab = show(
        page_of(
            bars(pd.DataFrame(banded, ["z", "y"]), title="", value_title="", digits=9),
            multiples([scatter, bins], title=""),
        )
    )
    first, second = tab.locator(".chart").all()
    first.locator(".panel").press("End")
    assert numbers(first.locator(".tip").inner_text()) == [-1e-9, -2e-9, 0]
    assert saved_rows(first)[1:] == [["z", "3e-9", "", ""], ["y", "-1e-9", "-2e-9", "0"]]
    second.locator(".panel").first.press("Home")
    assert numbers(" ".join(second.locator(".tip td").all_inner_texts())) == [3e12, 2e12]
    table = pd.read_csv(io.BytesIO(saved(second, "csv")[1]), index_col="Panel")
    assert table.loc["P", ["At", "B"]].to_numpy().tolist() == [[0, 3e12], [0, 2e12], [0.5, 1e12]]
    assert table.loc["H", "Share"].tolist() == [25, 50, 0, 0, 25]


@pytest.mark.parametrize("family", dir(rp.samples))
def test_every_family_fits_a_phone_and_a_latex_page(family, command, show, request, tmp_path):
    out = tmp_path / "out"
    assert command(family, "--sample", "--export", "tex", "--quiet", "--out", out) == 0
    tab = show(out / "report.html", **PHONE)
    drawn = tab.locator(".panel:has(svg .role-mark path)")
    assert drawn.count() == tab.locator(".panel").count() > 0
    assert tab.evaluate("document.documentElement.scrollWidth") == 390

    tables = [file.read_text(encoding="utf-8") for file in out.glob("tables/*.tex")]
    assert len(tables) == tab.locator(".table").count()
    assert not request.getfixturevalue("misfits")(tables, 12)


def test_only_a_table_that_is_cut_off_says_that_it_scrolls(show):
    wide = rp.Table("Wide", pd.DataFrame(np.ones((2, 20))), 2)
    chart = lines(pd.Series([1.0, 2.0]), title="", y_title="")
    tab = show(page_of(wide, rp.Table("Narrow", pd.Series([1.0])), chart))
    tab.set_viewport_size(PHONE["viewport"])
    tab.locator(".panel svg[width='362']").wait_for()  # drawn anew, not shrunk
    assert [cue.is_visible() for cue in tab.locator(".cue").all()] == [True, False]
    tab.locator(".scroll").first.evaluate("box => box.scrollTo(1e4, 0)")
    tab.locator(".more").wait_for(state="detached")


def test_a_dark_screen_prints_light_numbered_pages_with_whole_tables(show, tmp_path):
    tables = [
        rp.Table(f"Heading{n}.", pd.Series(1, [f"Row{n}.{row}" for row in range(9)]), folded=n > 6)
        for n in range(12)
    ]
    chart = lines(pd.Series([1.0, 2.0]), title="", y_title="")
    tab = show(page_of(chart, *tables), color_scheme="dark")

    def brightness(selector, part):
        color = tab.locator(selector).first.evaluate(f"node => getComputedStyle(node).{part}")
        return np.mean([int(level) for level in re.findall(r"\d+", color)])

    assert brightness("body", "backgroundColor") < 50
    assert min(brightness(".mark-line path", "stroke"), brightness("svg text", "fill")) > 150
    tab.emulate_media(media="print")
    assert brightness("body", "backgroundColor") == 255
    assert max(brightness(".mark-line path", "stroke"), brightness("svg text", "fill")) < 110

    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext on the PATH")
    tab.pdf(path=tmp_path / "page.pdf")
    text = subprocess.check_output(["pdftotext", tmp_path / "page.pdf", "-"], text=True)
    pages = text.split("\f")[:-1]
    assert all(f"{n} of {len(pages)}" in page for n, page in enumerate(pages, 1))
    assert len(pages) > 2
    for n in range(12):
        assert any(f"Heading{n}." in page and f"Row{n}.8" in page for page in pages)


def test_users_text_stays_text(show):
    odd = """=1</script><img src=x> "a", 'b' \\ ../c.d[0] {{ e }} & é<!--"""
    frame = pd.DataFrame({odd: [1.0, -2.0], "title": 0.0}, pd.date_range("2020", periods=2))
    line = lines(frame, title=odd, subtitle=odd, y_title=odd, dots=frame[odd])
    blocks = [odd, choice({odd: line}, label=odd, shown=odd), rp.Table(odd, frame.T, note=odd)]
    blocks += [multiples([line, line], title=odd), bars(frame.T, title=odd, value_title=odd)]
    texts = {"title": odd, "answer": odd, "cautions": [odd], "provenance": {odd: {odd: odd}}}
    tab = show(Page(figures=[KeyFigure(odd, odd, odd)], sections=[Section(odd, blocks)], **texts))
    figure = zoom(tab.locator(".chart").first, "2020-01-01", "2020-01-02")
    figure.locator(".panel").press("Home")
    for place in ("h1", "option", ".tip th", ".change thead th", ".change tbody th"):
        assert tab.locator(place).first.inner_text() == odd
    for block in tab.locator(".chart").all():
        name, content = saved(block, "svg")
        assert name == "1-script-img-src-x-a-b-c-d-0-e-é.svg"
        assert odd in svg_texts(content)
    for block in tab.locator(".chart, .table").all():
        cells = {cell for row in saved_rows(block) for cell in row}
        assert {f"'{odd}", "-2"} <= cells
        assert not any(cell.startswith("=") for cell in cells)
    assert tab.locator("img").count() == 0


def test_the_us_report_is_under_three_megabytes(command, real_data, tmp_path):
    assert command("termpremium", "--data", real_data / "us", "--quiet", "--out", tmp_path) == 0
    assert (tmp_path / "report.html").stat().st_size < 3e6
