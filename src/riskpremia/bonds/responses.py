"""How a bond model's split responds to a move in yields, for event studies.

A filter takes some days to believe a move. So the move is added to the last month of the curve
before the event, the fitted model reads that curve, and its split on the eve is the answer. This
asks nothing of the model but its public calls, and so holds for a nonlinear one too.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskpremia.arrays import Array, Indices
from riskpremia.bonds.decomposition import Decomposition
from riskpremia.bonds.maturity import Maturity, rate_name
from riskpremia.studies.events.responses import Responses, eves, latest_yields

_LABELS = {"term_premium": "Term premium", "expected": "Expected short rates", "fitted": "Yield"}
_HELD = 1 / 12  # years for which the filter sees a move
_APART = 1 / 3  # years between moves that share a run of the filter: it forgets the earlier one


def bond_responses(fit: Decomposition, maturity: Maturity) -> Responses:
    """The parts of the yield or forward at `maturity`, as functions of yields."""
    name, split = rate_name(maturity), _Split(fit, maturity)
    others = [part for part in fit.decompose(maturity) if part not in ("convexity", *_LABELS)]
    return Responses(
        fit.curve,
        split.at,
        _LABELS | {part: part.replace("_", " ").capitalize() for part in others},
        f"the {name} term premium",
        f"The model splits each announcement's move in the {name} rate into expected short rates "
        "and a term premium, by the shape of the move across maturities.",
        None if fit.covariance is None else split.errors,
        minutes=10,
    )


@dataclass(frozen=True, eq=False)
class _Split:
    fit: Decomposition
    maturity: Maturity

    def at(self, yields: pd.DataFrame) -> pd.DataFrame:
        """`decompose`, had the curve on the eve of each row been that row."""
        parts = self.fit.decompose(self.maturity).columns
        values = np.full((len(yields), len(parts)), np.nan)
        for moved, rows, dates in self._moved(yields):
            values[rows] = moved.decompose(self.maturity).to_numpy()[dates]
        return pd.DataFrame(values, yields.index, parts)

    def errors(self, yields: pd.DataFrame) -> dict[str, Array]:
        """By part, what each independent error of the model adds to `at`: (errors, rows)."""
        found: dict[str, Array] = {}
        for moved, rows, dates in self._moved(yields):
            for part in moved.decompose(self.maturity).columns.drop("convexity", errors="ignore"):
                measure = moved.measure([self.maturity], part)
                errors = np.hstack(list(moved.errors(measure, dates=dates.tolist()))).T
                found.setdefault(part, np.zeros((len(errors), len(yields))))[:, rows] = errors
        return found

    def _moved(self, yields: pd.DataFrame) -> Iterator[tuple[Decomposition, Indices, Indices]]:
        """The fit on a moved curve, the rows whose moves it holds, and the places of their eves."""
        curve, days = self.fit.curve, eves(pd.DatetimeIndex(yields.index))
        actual = latest_yields(curve, days).to_numpy()
        moves = np.where(np.isnan(actual), 0, yields.to_numpy(float) - actual)
        usable = ~np.isnan(moves).any(axis=1) & ~np.isnan(actual).all(axis=1)
        places = curve.dates.searchsorted(days, side="right") - 1
        if len(still := np.flatnonzero(usable & ~moves.any(axis=1))):
            yield self.fit, still, places[still]
        waiting = [row for row in np.argsort(places) if usable[row] and moves[row].any()]
        held, apart = (max(round(years / curve.step), 1) for years in (_HELD, _APART))
        while waiting:
            values, rows = curve.values.copy(), waiting[:1]
            for row in waiting:
                if places[row] >= places[rows[-1]] + apart:
                    rows.append(row)
            for row in rows:
                values[max(places[row] - held + 1, 0) : places[row] + 1] += moves[row]
            waiting = [row for row in waiting if row not in rows]
            yield self.fit.on(curve.with_yields(values)), np.array(rows), places[rows]
