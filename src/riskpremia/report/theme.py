"""The look of every chart. It is set on each chart, so Altair's global theme is left alone."""

from typing import Any

INK, MUTED, AXIS_LINE, GRID, PAPER = "#1b2430", "#5b6675", "#aab2bd", "#e6e9ee", "#ffffff"

# Distinct in the common kinds of colour blindness, and dark enough for a thin line.
COLORS = ("#17528c", "#d1620f", "#1b9478", "#9c4f96", "#6b7480", "#c19a06", "#4ba3d9", "#8a2b2b")
_BRIGHT = ("#6fb1f2", "#f59a4d", "#43c9a7", "#d08bca", "#a3adba", "#e3c23f", "#b3e3f7", "#ee7c7c")

# What a dark screen shows for each colour. Print and saved images stay light.
DARK = {
    INK: "#e4e8ee",
    MUTED: "#9ca7b6",
    AXIS_LINE: "#566170",
    GRID: "#29313c",
    PAPER: "#14181e",
    **dict(zip(COLORS, _BRIGHT, strict=True)),
}

WIDTH, HEIGHT = 680, 280
PANEL_WIDTH, PANEL_HEIGHT = 320, 190

AXIS: dict[str, Any] = {
    "domainColor": AXIS_LINE,
    "tickColor": AXIS_LINE,
    "gridColor": GRID,
    "labelColor": MUTED,
    "labelFontSize": 12,
    "labelOverlap": True,
    "labelSeparation": 8,
    "titleColor": MUTED,
    "titleFontSize": 12,
    "titleFontWeight": "normal",
    "titlePadding": 8,
}
LEGEND: dict[str, Any] = {
    "title": None,
    "orient": "top",
    "columns": 3,
    "columnPadding": 16,
    "offset": 10,
    "labelColor": INK,
    "labelFontSize": 12,
    "labelLimit": 280,
    "symbolOpacity": 1,
}
TITLE: dict[str, Any] = {
    "anchor": "start",
    "color": INK,
    "fontSize": 14,
    "offset": 10,
    "subtitleColor": MUTED,
    "subtitleFontSize": 12,
}
PANEL_TITLE: dict[str, Any] = TITLE | {"fontSize": 12}
