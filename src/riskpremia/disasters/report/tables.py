"""The paper's Tables 2 to 5 beside the computed ones."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from riskpremia.disasters import paper
from riskpremia.disasters.moments import HORIZONS, ReturnStatistics
from riskpremia.disasters.report.charts import VARIANT_LABELS
from riskpremia.disasters.study import CAPPED, CalibrationResults, DisasterStudy
from riskpremia.report.tables import Table

PAPER, ASKED = "The paper's", "This calibration"
FLOORED, AS_PRINTED = "Ours, calibrated floor", "Ours, equations as printed"
FLOOR_NOTE = (
    f"The floor of {paper.FITTED_FLOOR} on believed severity is calibrated to the paper's "
    "benchmark row; the paper states no bound."
)

_MOMENT_LABELS = {
    "riskfree_mean": "Risk-free rate",
    "riskfree_sd": "Risk-free volatility",
    "equity_mean": "Equity return",
    "equity_sd": "Equity volatility",
    "premium": "Equity premium",
}
_Rows = Mapping[str, Mapping[str, ReturnStatistics]]
"""By variant or robustness check, then by calibration."""


def calibrations(study: DisasterStudy) -> dict[str, CalibrationResults]:
    """What the study solved, under the labels that the report gives them."""
    if study.floored is None:
        return {ASKED: study.asked}
    return {FLOORED: study.floored, AS_PRINTED: study.asked}


def variants(study: DisasterStudy) -> _Rows:
    """The rows of Tables 2 and 3, the benchmark first."""
    rows = _by_row({label: each.statistics for label, each in calibrations(study).items()})
    return {"rational": rows["rational"], **rows}


def checks(study: DisasterStudy) -> _Rows:
    """The rows of Tables 4 and 5."""
    return _by_row({label: each.robustness for label, each in calibrations(study).items()})


def premium_table(study: DisasterStudy) -> Table:
    """The equity premium alone, by kind of learning: the paper's, and each calibration's."""
    frame = moments_table(study).frame.xs(_MOMENT_LABELS["premium"], level=1)
    note = (
        "Means over years without a disaster. For the US from 1948 to 2008, the paper reports "
        f"{paper.RETURN_MOMENTS.loc['data', 'premium']:.2f}."
    )
    if CAPPED in study.asked.statistics:
        note += " The last row caps believed severity at its prior mean, which the paper does not."
    return Table("The equity premium, % a year", frame, 2, note)


def moments_table(study: DisasterStudy) -> Table:
    """Table 2, with a column for the paper and one for each calibration."""
    blocks = {}
    for name, results in variants(study).items():
        printed = paper.RETURN_MOMENTS.reindex([name]).iloc[0]
        computed = {label: _cells(each.moments, each) for label, each in results.items()}
        blocks[VARIANT_LABELS[name]] = pd.DataFrame({PAPER: printed, **computed})
    frame = pd.concat(blocks).rename(_MOMENT_LABELS, level=1)
    notes = [f"Means over {study.draws.paths:,} paths of 60 years without a disaster."]
    if study.floored:
        notes += [FLOOR_NOTE, "With no learning, the floor bounds each year's draw of severity."]
    return Table("Annual returns, % (Table 2)", frame, 2, " ".join(notes))


def errors_table(study: DisasterStudy) -> Table:
    """The Monte Carlo errors of Table 2."""
    rows = {key: _cells(each.errors, each) for key, each in _flat(variants(study))}
    frame = _stacked(rows).rename(columns=_MOMENT_LABELS)
    return Table("Monte Carlo standard errors, percentage points", frame, 3, folded=True)


def robustness_table(study: DisasterStudy) -> Table:
    """Table 4."""
    rows = {}
    for name, results in checks(study).items():
        rows[name, PAPER] = paper.RETURN_MOMENTS.loc[name]
        rows |= {(name, label): _with_error(each) for label, each in results.items()}
    frame = _stacked(rows).rename(columns=_MOMENT_LABELS)
    note = (
        "Solved on a coarser grid than Table 2. Unless they are set, the dividend's drift and "
        "shock are derived anew for each leverage."
    )
    return Table("Rational learning under other parameters, % (Table 4)", frame, 2, note)


def values_table(parameter: str, results: Mapping[float, ReturnStatistics]) -> Table:
    """The moments at each value of a sweep."""
    frame = _stacked({value: _with_error(each) for value, each in results.items()})
    frame = frame.rename(columns=_MOMENT_LABELS).rename_axis(parameter)
    note = " ".join(reasons(results.values()))
    return Table(f"Rational learning by {parameter}, %", frame, 2, note)


def regressions_table(title: str, groups: _Rows) -> Table:
    """Table 3 or 5: slopes, then R², by horizon."""
    columns = [f"{kind} {horizon}y" for kind in ("Slope", "R²") for horizon in HORIZONS]
    rows, errors = {}, []
    for name, results in groups.items():
        row = VARIANT_LABELS.get(name, name)
        if name in paper.SLOPES.index:
            rows[row, PAPER] = pd.Series([*paper.SLOPES.loc[name], *paper.R_SQUARED.loc[name]])
        for label, each in results.items():
            cells = pd.Series([*each.regressions["slope"], *each.regressions["r_squared"]])
            if cells.isna().all():
                cells = pd.Series([_absence(each), *cells[1:]], dtype=object)
            rows[row, label] = cells
            errors.append(each.regressions[["slope_error", "r_squared_error"]])
    note = "The regression is undefined where the dividend yield is constant."
    slope, fit = pd.concat(errors).max()
    if np.isfinite(slope):
        note += f" Monte Carlo errors are at most {slope:.3f} for slopes and {fit:.3f} for R²."
    return Table(title, _stacked(rows).set_axis(columns, axis=1), 2, note)


def accuracy_table(errors: Mapping[str, Mapping[str, pd.DataFrame]]) -> Table:
    """The largest Euler error of each asset, from errors by calibration and variant."""
    rows = {
        (VARIANT_LABELS[name], label): table["largest"].rename(str.capitalize)
        for name, tables in _by_row(errors).items()
        for label, table in tables.items()
    }
    note = "At the centres of the grid's cells, under a separate and finer quadrature."
    return Table("Largest pricing error, %", _stacked(rows), 3, note, folded=True)


def reasons(results: Iterable[ReturnStatistics]) -> list[str]:
    """The distinct explanations of missing figures."""
    return list(dict.fromkeys(each.note for each in results if each.note))


def _by_row(columns: Mapping[str, Mapping[str, object]]) -> dict[str, dict]:
    rows: dict[str, dict] = {}
    for label, column in columns.items():
        for name, value in column.items():
            rows.setdefault(name, {})[label] = value
    return rows


def _flat(rows: _Rows) -> Iterator[tuple[tuple[str, str], ReturnStatistics]]:
    for name, results in rows.items():
        yield from (((VARIANT_LABELS[name], label), each) for label, each in results.items())


def _stacked(rows: Mapping) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows)))


def _with_error(result: ReturnStatistics) -> pd.Series:
    error = pd.Series({"Premium's Monte Carlo error": result.errors["premium"]})
    return pd.concat([_cells(result.moments, result), error])


def _cells(figures: pd.Series, result: ReturnStatistics) -> pd.Series:
    return figures.astype(object).where(figures.notna(), _absence(result))


def _absence(result: ReturnStatistics) -> str:
    if result.infinite:
        return "no finite price"
    return "not solved" if result.note else "undefined"
