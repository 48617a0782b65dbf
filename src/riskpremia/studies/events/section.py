"""The parts of a report on announcements and intraday quotes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from riskpremia.data.maturities import maturity_label
from riskpremia.report.document import Report, extended
from riskpremia.report.page import Content, Section
from riskpremia.report.tables import Table
from riskpremia.studies.events import charts
from riskpremia.studies.events.proxy import ZeroProxy
from riskpremia.studies.events.study import EventStudy

_EVENT_COLUMNS = {
    "events": "Events",
    "slope": "Slope, bp per unit",
    "standard_error": "Standard error",
    "p_value": "p",
    "total_error": "With model error",
    "total_p_value": "p with model error",
    "most_influential": "Most influential",
    "slope_without": "Slope without it",
    "p_value_without": "p without it",
}


def with_events(
    report: Report, studies: Sequence[EventStudy], bootstrap: Any = None, *, place: int = 1
) -> Report:
    """`report` with a section on `studies` at `place`, their slopes in its summary, and a CSV."""
    if not studies:
        return report
    slopes = {study.window: study.table(bootstrap) for study in studies}
    records = {window: table.reset_index().to_dict("records") for window, table in slopes.items()}
    rows = pd.concat(
        study.changes.add_suffix("_change").join(study.shocks).assign(window=study.window)
        for study in studies
    )
    sections = list(report.page.sections)
    sections.insert(place, _section(studies, slopes))
    files = {"events.csv": by_time(rows)}
    return extended(report, {"event_studies": records}, files, sections=sections)


def _section(studies: Sequence[EventStudy], slopes: dict[str, pd.DataFrame]) -> Section:
    responses = studies[0].responses
    blocks: list[Content] = [
        f"{responses.remark} Each slope is the change over a window around the announcement, for "
        "one unit of the shock. The usual p-value takes the model as known, and asks whether its "
        "estimate responds. To ask whether the quantity itself does, count the model's error too."
    ]
    for study in studies:
        table = slopes[study.window].filter(list(_EVENT_COLUMNS))
        table[table.filter(regex="^slope|_error$").columns] *= 100
        table = table.rename(index=responses.labels, level=0).rename(columns=_EVENT_COLUMNS)
        note = f"{study.note} Standard errors are robust (HC3). {study.shock_note}".strip()
        title = f"Slopes on shocks, windows {study.window}"
        blocks += [Table(title, table.rename_axis(["Response", "Shock"]), 2, note)]
        blocks += [charts.event_responses(study)]
    if studies[0].largest_day is not None:
        blocks.append(charts.event_day(studies[0]))
    return Section(f"Do announcements move {responses.subject}?", blocks)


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
