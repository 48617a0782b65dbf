"""Charts as the page's scripts take them, with every date's numbers in little space."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from riskpremia.report.chart import Chart, ChartSeries, Plot, decimals

_MISSING = np.iinfo(np.int32).min


class ChartData:
    """Describes charts for one page. A column that several traces share is stored once.

    Attributes
    ----------
    columns
        The packed columns, to which the descriptions refer by position.
    """

    def __init__(self, credit: str) -> None:
        self.columns: list[dict[str, Any]] = []
        self._credit = credit
        self._positions: dict[bytes, int] = {}

    def describe(self, chart: Chart) -> str:
        """The chart, or each option of its menu, as deflated JSON."""
        options = [
            {
                "title": option.title,
                "subtitle": option.subtitle,
                "spec": option.outline(self._credit),
                "plots": [self._plot(plot) for plot in option.plots],
            }
            for option in chart.options.values() or [chart]
        ]
        return _deflated(json.dumps(options).encode(), zlib.Z_DEFAULT_STRATEGY)

    def _plot(self, plot: Plot) -> dict[str, Any]:
        return {
            "title": plot.title,
            "xTitle": plot.x_title,
            "xType": plot.traces[0].x_type if plot.traces else "number",
            "unit": plot.unit,
            "digits": plot.digits,
            "traces": [self._trace(trace) for trace in plot.traces],
        }

    def _trace(self, trace: ChartSeries) -> dict[str, Any]:
        columns, names = dict(trace.columns), None
        if trace.x_type == "date":
            columns["x"] = trace.x.to_numpy().astype("M8[D]").astype(float)
        elif trace.x_type == "number":
            columns["x"] = trace.x.to_numpy(dtype=float)
        else:
            names = list(trace.x)
        return {
            "label": trace.label,
            "style": trace.style,
            "color": trace.color,
            "bands": trace.bands,
            "names": names,
            "columns": {name: self._position(values) for name, values in columns.items()},
        }

    def _position(self, values: np.ndarray) -> int:
        position = self._positions.setdefault(values.tobytes(), len(self.columns))
        if position == len(self.columns):
            self.columns.append(_encoded(values))
        return position


def _encoded(values: np.ndarray) -> dict[str, Any]:
    """A column in under three characters a value; scripts/columns.js unpacks it.

    Values are rounded to whole multiples of 10**-decimals. The steps between them are 32-bit
    integers, which wrap around, with the sign in the lowest bit ("zigzag"). They are laid out with
    all their lowest bytes first, so that the upper bytes, which are mostly zero, deflate well.
    """
    places = decimals(values)
    whole = np.nan_to_num(np.rint(values * 10.0**places), nan=_MISSING).astype("<i4")
    steps = np.diff(whole, prepend=np.int32(0))
    zigzag = (steps << 1) ^ (steps >> 31)
    planes = zigzag.view(np.uint8).reshape(-1, 4).T.tobytes()
    return {"decimals": places, "bytes": _deflated(planes, zlib.Z_RLE)}  # as small, and quicker


def _deflated(content: bytes, strategy: int) -> str:
    deflate = zlib.compressobj(strategy=strategy)
    return base64.b64encode(deflate.compress(content) + deflate.flush()).decode()
