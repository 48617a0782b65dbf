"""The history of an asset's price and payout: houses and rents, or stocks and dividends."""

from dataclasses import asdict
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskpremia.data.dates import When, span
from riskpremia.data.frequency import Frequency, periods
from riskpremia.data.parsing.table import Table
from riskpremia.data.source import Source
from riskpremia.errors import DataError
from riskpremia.valuation.data.columns import (
    MONTHS,
    PERIOD,
    Columns,
    Reading,
    name_columns,
    on_grid,
    regular_table,
    table_columns,
)
from riskpremia.valuation.data.level import average_yield, check_level, on_base_of

_VALUES = ["ratio", "payout", "deflator", "riskfree"]


class Valuation:
    """A price-payout ratio and the payout's growth: annual, quarterly or monthly, gaps allowed.

    Parameters
    ----------
    frame
        Dated columns. Those with plain headings, such as "price" and "rent", need not be named.
    price, payout, ratio
        Any two columns. The payout is the rent or dividend at an annual rate, and the ratio is
        the price over that.
    deflator
        A consumer price index, which makes growth and returns real.
    riskfree
        A bill rate in percent a year, for excess returns.
    real
        Whether the price and payout are real already; `deflator` then serves only `riskfree`.
    mean_yield
        The payout's geometric mean in percent of the price, such as 5. Indexes have no level, so
        they need it. It holds over the dates on which a model is estimated.
    frequency
        By default the finest at which every column is measured.
    """

    _table: pd.DataFrame
    _reading: Reading
    _source: Source
    _scale: float

    def __init__(
        self,
        frame: pd.DataFrame,
        *,
        price: str | None = None,
        payout: str | None = None,
        ratio: str | None = None,
        deflator: str | None = None,
        riskfree: str | None = None,
        real: bool = False,
        mean_yield: float | None = None,
        frequency: Frequency | None = None,
    ) -> None:
        asked = Reading(price, payout, ratio, deflator, riskfree, real, mean_yield, frequency)
        vars(self).update(
            vars(self.from_columns(table_columns(Table.from_frame(frame)), asked, Source()))
        )

    @classmethod
    def from_columns(
        cls,
        columns: Columns,
        reading: Reading,
        source: Source,
        start: When = None,
        end: When = None,
    ) -> Self:
        """Check and convert the dated columns that a reader found."""
        reading = name_columns(list(columns), reading)
        table, reading, notes = regular_table(columns, reading, start, end)
        check_level(table, reading)
        return cls._of(table, reading, source.noting(*notes), 1.0).leveled()

    @classmethod
    def from_arrays(
        cls,
        dates: pd.DatetimeIndex,
        ratio: ArrayLike,
        payout: ArrayLike,
        *,
        frequency: Frequency,
        source: Source,
    ) -> Self:
        """Real data that need no checks, such as a model's own, with a date for every period."""
        table = _numbered(dates, {"ratio": ratio, "payout": payout}, frequency)
        return cls._of(table, Reading(real=True, frequency=frequency), source, 1.0)

    @classmethod
    def _of(cls, table: pd.DataFrame, reading: Reading, source: Source, scale: float) -> Self:
        valuation = cls.__new__(cls)
        valuation._table, valuation._reading = table, reading
        valuation._source, valuation._scale = source, scale
        return valuation

    @property
    def dates(self) -> pd.DatetimeIndex:
        """One for every period, gaps included. The first only supplies the base for growth."""
        return pd.DatetimeIndex(self._table["date"], name="date")

    @property
    def frequency(self) -> Frequency:
        return cast(Frequency, self._reading.frequency)

    @property
    def periods_per_year(self) -> int:
        return 12 // MONTHS[self.frequency]

    @property
    def reading(self) -> Reading:
        """The columns and options that were used."""
        return self._reading

    @property
    def source(self) -> Source:
        return self._source

    @property
    def real(self) -> bool:
        """Whether growth and returns are net of inflation."""
        return self._reading.real or self._reading.deflator is not None

    @property
    def ratio(self) -> pd.Series:
        """The price over a year's payout."""
        return (self._scale * self._column("ratio")).rename("ratio")

    @property
    def growth(self) -> pd.Series:
        """The payout's log growth in the period up to each date, in percent a year."""
        return self._annualized(np.log(self._column("payout")).diff(), "growth")

    @property
    def returns(self) -> pd.Series:
        """The exact log return in the period up to each date, in percent a year."""
        ratio = self.ratio * self.periods_per_year
        return (self._annualized(np.log((1 + ratio) / ratio.shift())) + self.growth).rename(
            "return"
        )

    @property
    def riskfree(self) -> pd.Series:
        """The log return on bills in the same periods and terms as `returns`; NaN if not given."""
        bills = self._annualized(
            np.log1p(self._column("riskfree").shift() / 100 / self.periods_per_year)
        )
        inflation = self._annualized(np.log(self._column("deflator")).diff()) if self.real else 0
        return (bills - inflation).rename("riskfree")

    def between(self, start: When = None, end: When = None) -> Self:
        """The dates from `start` to `end`. A stated mean yield then holds over those dates."""
        first, last = span(start, end)
        table = self._table[self._table["date"].between(first, last)]
        if table[["ratio", "payout"]].dropna().empty:
            raise DataError(
                f"No data lie in the dates asked for: they run from {self._span()}. "
                "Change --start, --end or --estimate-end."
            )
        table = on_grid(table, self.frequency)
        return self._of(table, self._reading, self._source, self._scale).leveled()

    def leveled(self, end: pd.Timestamp | None = None) -> Self:
        """The same data, scaled so that a stated mean yield holds over the dates up to `end`."""
        if self._reading.mean_yield is None:
            return self
        used = self._column("ratio").loc[:end]
        scale = average_yield(used) / self._reading.mean_yield
        return self._of(self._table, self._reading, self._source, scale)

    def extended(self, new: "Valuation") -> Self:
        """These data with newer ones, which prevail where both have a value.

        The level stays as it is, and an index that was rebased is linked on the dates in common.
        """
        self._refuse_other_terms(new)
        old, indexed = self._table, self._reading.mean_yield is not None
        fresh = on_base_of(old, new._table.loc[old.index[0] :], indexed)
        table = on_grid(fresh.combine_first(old), self.frequency)
        table.loc[old.index, "date"] = old["date"]
        return self._of(table, self._reading, new.source, self._scale)

    def describe(self) -> dict[str, str]:
        """What was understood, as labelled lines of plain text."""
        reading = self._reading
        stated = "measured" if reading.mean_yield is None else "as stated, when estimating"
        mean_yield = reading.mean_yield or average_yield(self.ratio)
        absent = int(self._table[["ratio", "payout"]].isna().any(axis=1).sum())
        lines = {
            "Source": self._source.name,
            "Files": ", ".join(self._source.files),
            "Region": reading.region,
            "Dates": f"{self._span()} ({len(self):,} {PERIOD[self.frequency]}s)",
            "Frequency": self.frequency,
            "Columns": "; ".join(f"{role}: {name}" for role, name in reading.columns.items()),
            "Terms": "real" if self.real else "as given, not deflated (see --deflator and --real)",
            "Mean yield": f"{mean_yield:.2f}% a year ({stated})",
            "Gaps": f"{absent:,} periods without full data" if absent else "none",
            "Notes": " ".join(self._source.notes),
        }
        return {label: text for label, text in lines.items() if text}

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values; a missing one is None."""
        values = self._table[_VALUES].dropna(axis=1, how="all")
        return {
            "dates": self.dates.strftime("%Y-%m-%d").tolist(),
            "columns": values.astype(object).where(values.notna(), None).to_dict("list"),
            "ratio_scale": self._scale,
            "reading": asdict(self._reading),
            "source": self._source.to_dict(),
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        reading, dates = Reading(**saved["reading"]), pd.DatetimeIndex(saved["dates"])
        table = _numbered(dates, saved["columns"], saved["reading"]["frequency"])
        return cls._of(table, reading, Source.from_dict(saved["source"]), saved["ratio_scale"])

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        return f"<Valuation: {self.frequency}, {self._span()}>"

    def _column(self, name: str) -> pd.Series:
        return self._table[name].set_axis(self.dates)

    def _annualized(self, changes: pd.Series, name: str | None = None) -> pd.Series:
        return (100 * self.periods_per_year * changes).rename(name)

    def _span(self) -> str:
        return f"{self.dates[0]:%Y-%m-%d} to {self.dates[-1]:%Y-%m-%d}"

    def _refuse_other_terms(self, new: "Valuation") -> None:
        if not isinstance(new, Valuation):
            raise DataError("This model takes a Valuation. Make one with read_valuation.")
        for terms in zip(self._terms(), new._terms(), strict=True):
            if all(terms) and terms[0] != terms[1]:
                raise DataError(
                    f"The model's data are {terms[0]}, but the new data are {terms[1]}. "
                    "Give data of the same kind, or estimate again."
                )

    def _terms(self) -> tuple[str | None, ...]:
        region = self._reading.region
        origin = "simulated" if self._source.simulated else "observed"
        return (
            self.frequency,
            "real" if self.real else "not deflated",
            origin,
            region and f"for {region}",
        )


def _numbered(
    dates: pd.DatetimeIndex, columns: dict[str, Any], frequency: Frequency
) -> pd.DataFrame:
    table = pd.DataFrame(columns, periods(dates, frequency), _VALUES, dtype=float)
    return table.assign(date=dates.as_unit("us"))
