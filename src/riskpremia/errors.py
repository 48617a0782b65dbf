"""Errors that users can act on. Each message gives the cause, then the remedy.

A message names Python arguments, in backticks: "Lower `factors`", "Give `date_order='dmy'`". The
command line shows them as its options: --factors, --date-order dmy.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager

ARGUMENT = re.compile(r"`([a-z_]+)(?:=([^`]+))?`")


class RiskPremiaError(Exception):
    """Root of every error that this package raises on purpose."""


class DataError(RiskPremiaError, ValueError):
    """The input cannot be read, is ambiguous, or is not what the model needs."""


class DownloadError(DataError):
    """An official source did not deliver its file, and no cached copy exists."""


class StaleDataError(DataError):
    """The data end longer ago than the caller allows."""


class OptionError(RiskPremiaError, ValueError):
    """An option or a parameter is impossible."""


class EstimationError(RiskPremiaError):
    """The data do not identify the model, or no optimum or solution was reached."""


class NoFinitePriceError(EstimationError):
    """The asset has no finite price under these parameters."""


class ModelFileError(RiskPremiaError):
    """A saved model is damaged, or comes from a newer release."""


class CellError(DataError):
    """One cell of a column is wrong. The table that holds it adds the file, row and column."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(position, problem)
        self.position, self.problem = position, problem


class NoDatesError(DataError):
    """The data have no date in the range that was asked for."""


class OutlierError(DataError):
    """A value is far out of line, where a slip cannot be told from news."""


class UnitsError(DataError):
    """The rates cannot be in the units that were declared or assumed."""


@contextmanager
def arguments_as(**names: str) -> Iterator[None]:
    """Reword errors for a caller who knows arguments by other `names`: units="survey_units"."""

    def renamed(found: re.Match[str]) -> str:
        return found[0].replace(found[1], names.get(found[1], found[1]), 1)

    try:
        yield
    except RiskPremiaError as error:
        error.args = tuple(
            ARGUMENT.sub(renamed, part) if isinstance(part, str) else part for part in error.args
        )
        raise
