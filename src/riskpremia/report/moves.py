"""Changes in words and in a table, alike in every report."""

import pandas as pd

from riskpremia.report.tables import Table

CHANGES = "What changed"


def move_text(basis_points: float) -> str:
    """A change as a verb: rose 12 bp, fell 3 bp, or barely moved."""
    size = round(abs(basis_points))
    return f"{'rose' if basis_points > 0 else 'fell'} {size} bp" if size else "barely moved"


def changes_table(moves: pd.DataFrame) -> Table:
    """The result of `studies.changes.period_changes`, for a page."""
    shown = moves.rename(index=str.capitalize, columns={"from": "From"}).rename_axis("Over")
    return Table(CHANGES, shown, 1, "Basis points.")
