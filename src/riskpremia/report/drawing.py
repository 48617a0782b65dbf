"""The kinds of chart that reports use.

Each takes a table whose index is the x axis and whose column names are the legend's labels.
Columns named "A_lower" and "A_upper" are the band of column "A"; "A_lower_50" and "A_upper_50"
add a 50% band inside it.
"""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskpremia.report import theme
from riskpremia.report.chart import Chart, ChartSeries, Plot, Spec

__all__ = ["Chart", "bars", "choice", "histogram", "labelled", "lines", "multiples", "points"]

_LIMIT = re.compile(r"(.*)_(lower|upper)(?:_(\d+))?", re.DOTALL)
_LONG_GAP_DAYS = 60


def lines(
    frame: pd.DataFrame | pd.Series,
    *,
    title: str,
    y_title: str,
    x_title: str | None = None,
    subtitle: str = "",
    dashed: Collection[str] = (),
    dots: pd.DataFrame | pd.Series | None = None,
    shade: pd.Series | None = None,
    levels: Sequence[float] = (),
    digits: int = 2,
) -> Chart:
    """Lines with their bands. A line breaks only where its dates are long absent.

    Parameters
    ----------
    frame
        A line for each column, over dates or numbers. The first is drawn on top.
    title, subtitle, x_title, y_title
        Plain text. `y_title` gives the unit.
    dashed
        Columns to draw dashed, such as the truth or a published series.
    dots
        Further columns, on their own index, drawn as points; one named as a line shares its colour.
    shade
        True where the background is shaded, such as recessions. Explain it in `subtitle`.
    levels
        Heights of horizontal reference lines, such as zero.
    digits
        Decimals of the values that a reader points at.
    """
    colors: dict[str, str] = {}
    traces = _traces(frame, "line", colors) + _traces(dots, "dots", colors)
    x = _x_axis(traces[0].x if traces else frame.index, x_title)
    drawn = [trace.label for trace in traces if trace.style == "line"]
    palette = _palette(colors, _symbols(drawn, dashed))
    behind = [] if shade is None or not shade.any() else [_shading(shade, x)]
    front: list[Spec] = []
    for number, trace in enumerate(traces):
        base = _layer(number, trace, {"x": x})
        if trace.style == "line":
            base, span = _broken_at_gaps(base, trace.x), {"type": "area", "opacity": 0.16}
            mark = _line_mark(trace, trace.label in dashed)
        else:
            span = {"type": "rule"}
            mark = {"type": "circle", "size": 50 if len(trace.x) < 60 else 22, "opacity": 0.8}
        for band in range(len(trace.bands)):
            limits = {"y": _y_axis(f"lower{band}", y_title), "y2": {"field": f"upper{band}"}}
            behind.append(_marked(base, span | {"color": trace.color}, **limits))
        layer = _marked(base, mark, y=_y_axis("y", y_title), color=palette)
        front.insert(0 if trace.style == "line" else len(front), layer)
    rule = {"color": theme.MUTED, "strokeWidth": 0.7}
    rules = [_rule(level, rule, y=_y_axis("x", y_title)) for level in levels]
    plot = Plot(
        traces=traces,
        layers=[*behind, *rules, *front],
        x_title=x_title or ("Date" if x["type"] == "temporal" else "At"),
        unit=y_title,
        digits=digits,
    )
    return Chart(title, subtitle, [plot])


def points(
    frame: pd.DataFrame | pd.Series, *, fitted: pd.DataFrame | None = None, **options: Any
) -> Chart:
    """A scatter of each column against the index.

    Parameters
    ----------
    frame
        A set of points for each column.
    fitted
        Lines to draw through them.
    **options
        As for `lines`.
    """
    return lines(pd.DataFrame() if fitted is None else fitted, dots=frame, **options)


def bars(
    frame: pd.DataFrame | pd.Series,
    *,
    title: str,
    value_title: str,
    subtitle: str = "",
    digits: int = 2,
) -> Chart:
    """Horizontal bars, with bands as whiskers.

    Parameters
    ----------
    frame
        A group for each row, and in it a bar for each column.
    title, subtitle, value_title
        Plain text. `value_title` gives the unit.
    digits
        Decimals of the values that a reader points at.
    """
    colors: dict[str, str] = {}
    groups = frame.index.astype(str)
    traces = _traces(frame.set_axis(groups), "bars", colors)
    names = {"labelOverlap": False, "ticks": False, "labelPadding": 6, "labelLimit": 170}
    place = {
        "y": _channel("x", "nominal", None, {"domain": list(groups)}, names),
        "yOffset": {"field": "series", "type": "nominal", "scale": {"domain": list(colors)}},
    }
    value = _channel("y", "quantitative", value_title, {}, {"tickCount": 6}) | {"stack": None}
    layers, whiskers = [], []
    for number, trace in enumerate(traces):
        base = _layer(number, trace, place)
        bar = {"type": "bar", "opacity": 0.55 if trace.bands else 1}  # lets a whisker show
        layers.append(_marked(base, bar, x=value, color=_palette(colors, {})))
        for band in range(len(trace.bands)):
            lower, upper = value | {"field": f"lower{band}"}, {"field": f"upper{band}"}
            whisker = {"type": "rule", "color": theme.INK, "strokeWidth": 1.5}
            whiskers.append(_marked(base, whisker, x=lower, x2=upper))
    plot = Plot(
        traces=traces,
        layers=[*layers, *whiskers],
        x_title=str(frame.index.name or "Name"),
        unit=value_title,
        digits=digits,
        height=len(groups) * (12 + 14 * len(traces)),
    )
    return Chart(title, subtitle, [plot])


def histogram(
    values: ArrayLike, *, title: str, x_title: str, subtitle: str = "", mark: float | None = None
) -> Chart:
    """The share of some numbers in each of at most 40 bins.

    Parameters
    ----------
    values
        The numbers. Those that are not finite are left out.
    title, subtitle, x_title
        Plain text.
    mark
        Where to draw a vertical line.
    """
    numbers = np.asarray(values, dtype=float).ravel()
    numbers = numbers[np.isfinite(numbers)]
    counts, edges = np.histogram(numbers, bins=int(np.clip(np.sqrt(numbers.size), 5, 40)))
    half = float(edges[1] - edges[0]) / 2
    shares = pd.Series(100 * counts / numbers.size, edges[:-1] + half, name="Share")
    traces = _traces(shares, "bars", {})
    x = _x_axis(shares.index, x_title)
    base = _layer(0, traces[0], {"x": x | {"field": "left"}, "x2": {"field": "right"}})
    base["transform"] = [
        {"calculate": f"datum.x - {half}", "as": "left"},
        {"calculate": f"datum.x + {half}", "as": "right"},
    ]
    bar = {"type": "rect", "color": theme.COLORS[0], "stroke": theme.PAPER, "strokeWidth": 0.5}
    layers = [_marked(base, bar, y=_y_axis("y", "Share, %"), y2={"datum": 0})]
    if mark is not None:
        layers.append(_rule(mark, {"color": theme.COLORS[1], "strokeWidth": 2}, x=x))
    plot = Plot(traces=traces, layers=layers, x_title=x_title or "Bin centre", unit="%", digits=1)
    return Chart(title, subtitle, [plot])


def multiples(panels: Sequence[Chart], *, title: str, subtitle: str = "") -> Chart:
    """Small charts side by side, each with its own scales; on a phone they stack.

    Parameters
    ----------
    panels
        The charts. Each keeps its title, and loses its subtitle.
    title, subtitle
        Plain text, above them all.
    """
    size: dict[str, Any] = {"width": theme.PANEL_WIDTH, "height": theme.PANEL_HEIGHT}
    small = [replace(plot, title=panel.title, **size) for panel in panels for plot in panel.plots]
    return Chart(title, subtitle, small)


def choice(charts: Mapping[str, Chart], *, label: str, shown: str) -> Chart:
    """One chart of several, which the reader picks from a menu.

    Parameters
    ----------
    charts
        The charts by their names in the menu, such as one for each maturity.
    label
        The menu's label.
    shown
        The name of the chart that the page opens with, and that is exported.
    """
    return replace(charts[shown], menu=label, options=charts)


def labelled(frame: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    """The columns that have `labels`, each with any band, under those labels and in their order."""
    ends = ("", "_lower", "_upper")
    names = {name + end: label + end for name, label in labels.items() for end in ends}
    return frame.filter(names).rename(columns=names)


def _traces(
    frame: pd.DataFrame | pd.Series | None,
    style: Literal["line", "dots", "bars"],
    colors: dict[str, str],
) -> list[ChartSeries]:
    """A trace for each column that is not a band's limit. New labels are added to `colors`."""
    table = pd.DataFrame(frame)
    if style != "bars":
        table = table.sort_index(kind="stable")
    numbers = table.to_numpy(dtype=float, na_value=np.nan)
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    columns = dict(zip(map(str, table.columns), numbers.T, strict=True))
    limits = [m for name in columns if (m := _LIMIT.fullmatch(name)) and m[1] in columns]
    traces = []
    for label in (name for name in columns if name not in {m[0] for m in limits}):
        lowers = [m for m in limits if m[1] == label and m[2] == "lower"]
        names = {"y": label}
        for band, m in enumerate(lowers):
            names |= {f"lower{band}": m[0], f"upper{band}": f"{label}_upper{m[0][m.end(2) :]}"}
        known = ~np.isnan(columns[label]) & table.index.notna()
        color = colors.setdefault(label, theme.COLORS[len(colors) % len(theme.COLORS)])
        values = {field: columns[name][known] for field, name in names.items()}
        bands = [f"{m[3]}% band" if m[3] else "band" for m in lowers]
        traces.append(ChartSeries(label, style, color, table.index[known], values, bands))
    return traces


def _layer(number: int, trace: ChartSeries, encoding: Spec) -> Spec:
    """What all the layers of a trace share."""
    return {
        "data": {"name": f"trace{number}"},
        "transform": [{"calculate": json.dumps(trace.label), "as": "series"}],
        "encoding": encoding,
    }


def _marked(layer: Spec, mark: Spec, **encoding: Spec) -> Spec:
    mark = mark | {"invalid": "filter", "aria": False}
    return layer | {"mark": mark, "encoding": layer["encoding"] | encoding}


def _line_mark(trace: ChartSeries, dashed: bool) -> Spec:
    width = 1.2 if len(trace.x) > 1500 else 1.8
    mark = {"type": "line", "strokeWidth": width, "strokeJoin": "round"}
    return mark | ({"strokeDash": [5, 3]} if dashed else {})


def _broken_at_gaps(layer: Spec, index: pd.Index) -> Spec:
    """The layer, with a path of its own for each run of dates between long gaps."""
    if not isinstance(index, pd.DatetimeIndex) or len(index) < 3:
        return layer
    stamps = _milliseconds(index)
    gaps = np.diff(stamps)
    long = (gaps > 10 * np.median(gaps)) & (gaps > _LONG_GAP_DAYS * 86_400_000)
    if not long.any():
        return layer
    run = "+".join(f"(time(datum.x)>{stamp}?1:0)" for stamp in stamps[:-1][long])
    return layer | {
        "transform": [*layer["transform"], {"calculate": run, "as": "run"}],
        "encoding": layer["encoding"] | {"detail": {"field": "run", "type": "nominal"}},
    }


def _rule(at: float, style: Spec, **encoding: Spec) -> Spec:
    base = {"data": {"values": [{"x": float(at)}]}, "encoding": encoding}
    return _marked(base, {"type": "rule"} | style)


def _shading(shade: pd.Series, x: Spec) -> Spec:
    """A rectangle for each run of true values, reaching to the first false one after it."""
    steps = np.diff(shade.to_numpy(dtype=int), prepend=0, append=0)
    at = _milliseconds(shade.index) if x["type"] == "temporal" else shade.index.to_numpy()
    starts = at[np.flatnonzero(steps > 0)].tolist()
    ends = at[np.minimum(np.flatnonzero(steps < 0), len(shade) - 1)].tolist()
    spans = [{"x": start, "until": end} for start, end in zip(starts, ends, strict=True)]
    base = {"data": {"values": spans}, "encoding": {"x": x, "x2": {"field": "until"}}}
    return _marked(base, {"type": "rect", "color": theme.MUTED, "opacity": 0.13})


def _milliseconds(dates: pd.DatetimeIndex) -> np.ndarray:
    return dates.to_numpy().astype("M8[ms]").astype(np.int64)


def _channel(field: str, kind: str, title: str | None, scale: Spec, axis: Spec) -> Spec:
    return {"field": field, "type": kind, "title": title, "scale": scale, "axis": theme.AXIS | axis}


def _x_axis(index: pd.Index, title: str | None) -> Spec:
    axis: Spec = {"grid": False, "tickCount": {"expr": "max(4, ceil(width / 80))"}}
    if isinstance(index, pd.DatetimeIndex):
        days = dict.fromkeys(["week", "date"], "%-d %b")
        axis["format"] = {"month": "%b %Y", "quarter": "%b %Y", "hours": " "} | days
        return _channel("x", "temporal", title, {"type": "utc"}, axis)
    if pd.api.types.is_integer_dtype(index):
        axis |= {"format": "d", "tickMinStep": 1}
    return _channel("x", "quantitative", title, {"zero": False, "nice": False}, axis)


def _y_axis(field: str, title: str) -> Spec:
    axis = {"domain": False, "ticks": False, "labelPadding": 6, "tickCount": 6}
    return _channel(field, "quantitative", title, {"zero": False}, axis)


def _symbols(drawn: list[str], dashed: Collection[str]) -> Spec:
    """Legend symbols that tell lines, dashed lines and dots apart."""
    is_line, is_dashed = (
        f"indexof({json.dumps([*labels])}, datum.value) >= 0" for labels in (drawn, dashed)
    )
    return {
        "symbolType": {"expr": f"{is_line} ? 'stroke' : 'circle'"},
        "symbolSize": {"expr": f"{is_line} ? 250 : 40"},
        "symbolDash": {"expr": f"{is_dashed} ? [4, 2] : [1, 0]"},
        "symbolStrokeWidth": 2,
    }


def _palette(colors: Mapping[str, str], symbols: Spec) -> Spec:
    return {
        "field": "series",
        "type": "nominal",
        "scale": {"domain": list(colors), "range": list(colors.values())},
        "legend": theme.LEGEND | symbols if len(colors) > 1 else None,
    }
