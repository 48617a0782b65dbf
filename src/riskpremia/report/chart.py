"""A chart as a plain record: its numbers, and the Vega-Lite layers that draw them.

The page, the exported images and `rp.charts` all draw from this record. Only the last needs Altair.
"""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from riskpremia.report import theme

if TYPE_CHECKING:
    import altair

Spec = dict[str, Any]
"""A Vega-Lite specification, or a part of one."""

_SUBTITLE_WIDTH = 120  # characters
_HOVER_TARGETS = 700  # about one for each pixel; thousands would make a notebook sluggish


@dataclass(frozen=True, eq=False)
class ChartSeries:
    """One entry of a legend, with its numbers.

    Attributes
    ----------
    x
        Dates or numbers in rising order, or the names of bars.
    columns
        The values as "y", and the limits of each band as "lower0", "upper0", "lower1" and so on.
        Vega would misread the dots and brackets in users' own names.
    bands
        The name of each band, such as "50% band".
    """

    label: str
    style: Literal["line", "dots", "bars"]
    color: str
    x: pd.Index
    columns: Mapping[str, np.ndarray]
    bands: Sequence[str]

    @property
    def x_type(self) -> Literal["date", "number", "string"]:
        if isinstance(self.x, pd.DatetimeIndex):
            return "date"
        return "number" if pd.api.types.is_numeric_dtype(self.x) else "string"


@dataclass(frozen=True, eq=False, kw_only=True)
class Plot:
    """One pair of axes. A layer names its data by the position of a trace: {"name": "trace0"}."""

    title: str = ""
    traces: Sequence[ChartSeries]
    layers: Sequence[Spec]
    x_title: str
    unit: str
    digits: int
    width: int = theme.WIDTH
    height: int = theme.HEIGHT


@dataclass(frozen=True, eq=False, repr=False)
class Chart:
    """One plot, or several small ones side by side, under a title.

    Attributes
    ----------
    menu, options
        The label of a menu on the page, and the charts that it offers in this one's place, by name.
    """

    title: str
    subtitle: str
    plots: Sequence[Plot]
    menu: str = ""
    options: Mapping[str, "Chart"] = field(default_factory=dict)

    @property
    def dated(self) -> bool:
        return any(t.x_type == "date" and len(t.x) > 1 for plot in self.plots for t in plot.traces)

    def outline(self, credit: str = "", layers: Callable[[Plot], Any] | None = None) -> Spec:
        """The specification, in which data are named and not given.

        Parameters
        ----------
        credit
            A line for under the subtitle, on where the chart comes from.
        layers
            Gives a plot's layers, in place of its own.
        """
        views = [
            {
                "layer": layers(plot) if layers else plot.layers,
                "width": plot.width,
                "height": plot.height,
                "view": {"stroke": None},
                "title": {"text": plot.title, **theme.PANEL_TITLE},
            }
            for plot in self.plots
        ]
        grid = {"concat": views, "columns": 2, "resolve": {"scale": {"color": "independent"}}}
        lines = [
            n for text in (self.subtitle, credit) for n in textwrap.wrap(text, _SUBTITLE_WIDTH)
        ]
        title = {"text": self.title, **theme.TITLE} | ({"subtitle": lines} if lines else {})
        return (views[0] if len(views) == 1 else grid) | {"title": title}

    def to_vega_lite(self, credit: str = "") -> Spec:
        """The specification of an image, with its numbers inside; `credit` as for `outline`."""
        return self.outline(credit, lambda plot: _with_data(plot, plot.layers)) | {"padding": 12}

    def to_altair(self) -> "altair.LayerChart | altair.ConcatChart":
        """An Altair chart, with values on hover."""
        import altair as alt

        def layers(plot: Plot) -> list[alt.Chart]:
            given = _with_data(plot, [*plot.layers, *_hover_layers(plot)])
            return [alt.Chart.from_dict(layer, validate=False) for layer in given]

        def titled(view: Spec) -> Spec:
            return view | {"title": alt.Title(**view["title"])}

        spec = titled(self.outline(layers=layers))
        if "layer" in spec:
            return alt.LayerChart(**spec)
        spec["concat"] = [alt.LayerChart(**titled(view)) for view in spec["concat"]]
        return alt.ConcatChart(**spec)


def decimals(values: np.ndarray) -> int:
    """How many decimals keep six figures of the values' range, and at most nine of the largest."""
    known = values[np.isfinite(values)]
    if not known.any():
        return 0
    largest = np.abs(known).max()
    return 5 - int(np.floor(np.log10(max(np.ptp(known), largest / 1000))))


def _with_data(plot: Plot, layers: Sequence[Spec]) -> list[Spec]:
    data = {f"trace{number}": _inline(trace) for number, trace in enumerate(plot.traces)}
    return [
        layer | {"data": data.get(layer["data"].get("name"), layer["data"])} for layer in layers
    ]


def _inline(trace: ChartSeries) -> Spec:
    """A trace as CSV, a fifth the size of JSON records. Dates are read as UTC."""
    columns = {name: values.round(decimals(values)) for name, values in trace.columns.items()}
    text = pd.DataFrame(columns, trace.x).to_csv(
        index_label="x", date_format="%Y-%m-%d", lineterminator="\n"
    )
    parse = {"x": trace.x_type} | dict.fromkeys(columns, "number")
    return {"values": text, "format": {"type": "csv", "parse": parse}}


def _hover_layers(plot: Plot) -> list[Spec]:
    """Unseen points that carry tooltips. The page has its own readout, which reaches every date."""
    layers = []
    for number, trace in enumerate(plot.traces):
        data, rows = {"name": f"trace{number}"}, len(trace.x)
        drawn = next(layer for layer in reversed(plot.layers) if layer["data"] == data)
        titles = {"y": trace.label}
        for band, name in enumerate(trace.bands):
            titles |= {f"lower{band}": f"{name}, from", f"upper{band}": f"{name}, to"}
        at = {"field": "x", "title": plot.x_title}
        if trace.x_type == "date":
            at |= {"type": "temporal", "timeUnit": "utcyearmonthdate"}
        shown = {"type": "quantitative", "format": f".{plot.digits}f"}
        tooltip = [at, *({"field": name, "title": text} | shown for name, text in titles.items())]
        place = {key: drawn["encoding"][key] for key in drawn["encoding"].keys() - {"color"}}
        every = rows // _HOVER_TARGETS + 1
        layers.append(
            {
                "data": data,
                "transform": [
                    *drawn["transform"],
                    {"window": [{"op": "row_number", "as": "row"}]},
                    {"filter": f"({rows} - datum.row) % {every} == 0"},
                ],
                "mark": drawn["mark"] | {"opacity": 0}
                if trace.style == "bars"
                else {"type": "circle", "size": 200, "opacity": 0, "aria": False},
                "encoding": place | {"tooltip": tooltip},
            }
        )
    return layers
