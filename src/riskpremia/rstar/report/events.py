"""The parts of the natural rate's report on announcements and intraday quotes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from riskpremia.data.maturities import maturity_label
from riskpremia.report.page import Block, Section
from riskpremia.report.tables import Table
from riskpremia.rstar.events import EventStudy
from riskpremia.rstar.proxy import ZeroProxy
from riskpremia.rstar.report import charts
from riskpremia.rstar.report.charts import LABELS

_EVENT_COLUMNS = {
    "events": "Events",
    "slope": "Slope, bp",
    "standard_error": "Standard error",
    "p_value": "p",
    "total_p_value": "p with survey noise",
    "most_influential": "Most influential",
    "slope_without": "Slope without it",
    "p_value_without": "p without it",
}


def events_section(studies: Sequence[EventStudy], slopes: dict[str, pd.DataFrame]) -> Section:
    blocks: list[Block] = [
        "If r* is a long-run rate, a surprise in monetary policy should not move it. Each slope is "
        "the change over a window around the announcement, for one unit of the shock. The usual "
        "p-value asks whether the estimate responds. To ask whether expectations do, one must also "
        "count the noise of the surveys behind it."
    ]
    for study in studies:
        table = slopes[study.window].filter(list(_EVENT_COLUMNS))
        table[["slope", "standard_error", "slope_without"]] *= 100
        table = table.rename(index=LABELS, level=0).rename(columns=_EVENT_COLUMNS)
        note = f"{study.note} Standard errors are robust (HC3)."
        title = f"Slopes on shocks, windows {study.window}"
        blocks += [Table(title, table.rename_axis(["Response", "Shock"]), 2, note)]
        blocks += [charts.event_responses(study)]
    if studies[0].largest_day is not None:
        blocks.append(charts.event_day(studies[0]))
    return Section("Does monetary policy move it?", blocks)


def event_rows(studies: Sequence[EventStudy]) -> pd.DataFrame:
    rows = pd.concat(
        study.changes.add_suffix("_change").join(study.shocks).assign(window=study.window)
        for study in studies
    )
    return by_time(rows)


def by_time(frame: pd.DataFrame) -> pd.DataFrame:
    """Rows labelled by their instant in UTC, as text, since a CSV's dates are whole days."""
    instants = frame.index.tz_convert(None).to_numpy()
    unit: Any = "s" if (instants == instants.astype("datetime64[s]")).all() else "us"
    return frame.set_axis(pd.Index(np.datetime_as_string(instants, unit, "UTC"), name="time"))


def proxy_table(proxy: ZeroProxy) -> Table:
    table = proxy.slopes.rename(index=maturity_label).T
    table = table.assign(Intercept=proxy.intercepts, **{"R²": proxy.r_squared})
    note = f"Each zero-coupon yield, regressed on the quotes at the close of {proxy.days:,} days."
    return Table(
        "From intraday quotes to zero-coupon yields", table.rename(maturity_label), 3, note
    )
