"""Joint paths of the whole curve. They are drawn on request, a block at a time."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from riskpremia.arrays import Array
from riskpremia.bonds.coupons.flows import CashFlows
from riskpremia.bonds.coupons.reading import Bonds
from riskpremia.bonds.decomposition import Decomposition
from riskpremia.bonds.future import months_on
from riskpremia.bonds.maturity import BILL, SHORT_RATE, Maturity, rate_key, segment, whole_months
from riskpremia.bonds.paths.conditioning import Conditioning, Plausibility
from riskpremia.bonds.paths.conditions import Given, read_conditions
from riskpremia.bonds.paths.motion import Motion, Probability
from riskpremia.bonds.paths.tally import tally
from riskpremia.bonds.pricer import Rates
from riskpremia.compiled import one_thread
from riskpremia.data.choices import DateOrder, check_choice
from riskpremia.errors import OptionError
from riskpremia.files import write_atomically
from riskpremia.progress import advance
from riskpremia.results import Summarized, Summary

BLOCK = 1000  # paths that share a random stream
MOST_PATHS = 10_000_000
MOST_WORKERS = 4  # by default; each holds a block, and more only wait for the one that reads them
SHARES = (0.01, 0.05, 0.15, 0.25, 0.5, 0.75, 0.85, 0.95, 0.99)


@dataclass(frozen=True, eq=False, repr=False)
class Scenarios(Summarized):
    """What a bond fit's `scenarios` returns. Every call reads the same paths, and none is stored.

    Yields are zero-coupon, in percent a year, continuously compounded.

    Attributes
    ----------
    fit, paths, measure, seed, jobs
        As they were given.
    """

    fit: Decomposition
    paths: int
    measure: Probability
    seed: int
    jobs: int | None
    _motion: Motion
    _given: pd.DataFrame | None
    _conditioning: Conditioning | None

    @classmethod
    def of(
        cls,
        fit: Decomposition,
        paths: int,
        years: float,
        given: Given | None,
        tolerance: float,
        measure: Probability,
        seed: int,
        jobs: int | None,
        date_order: DateOrder | None,
    ) -> Self:
        """Draw paths from a fit.

        Parameters
        ----------
        fit
            A fitted bond model.
        paths, years, given, tolerance, measure, seed, jobs, date_order
            As for `BondFit.scenarios`.
        """
        check_choice("`measure`", measure, Probability)
        if not isinstance(paths, Integral) or not 1 <= paths <= MOST_PATHS:
            raise OptionError(f"Cannot draw {paths} paths. Set `paths` from 1 to {MOST_PATHS:,}.")
        if not 0 < years <= 100:
            raise OptionError(f"Paths cannot run for {years} years. Set `years` from 0.1 to 100.")
        if seed < 0 or (jobs is not None and jobs < 1):
            raise OptionError("Give a `seed` of 0 or more, and `jobs` of 1 or more.")
        months, rows, conditioning = whole_months(years), None, None
        if given is not None and not (isinstance(given, list | tuple) and not given):
            rows = read_conditions(fit, given, months, tolerance, date_order)
        with one_thread():
            motion = Motion.of(fit, measure, months)
            if rows is not None:
                conditioning = Conditioning(motion, fit.pricer, rows)
        return cls(fit, paths, measure, seed, jobs, motion, rows, conditioning)

    @property
    def horizons(self) -> pd.Index:
        """The years ahead of each step, from 0."""
        return pd.Index(np.arange(self._motion.mean.shape[1]) / 12, name="years_ahead")

    @property
    def dates(self) -> pd.DatetimeIndex:
        """The date of each step, from the fit's last."""
        return months_on(self.fit.curve.dates[-1], np.arange(len(self.horizons)))

    @property
    def maturities(self) -> list[Maturity]:
        """Those that tables and files hold by default: the benchmarks, and any in a condition."""
        longest = self.fit.curve.maturities[-1] + 0.01
        usual = {BILL, self.fit.headline_maturity, *(m for m in (1, 2, 5, 20, 30) if m < longest)}
        given = [] if self._given is None else self._given["maturity"].tolist()
        return sorted({*usual, *given}, key=segment)

    @cached_property
    def conditions(self) -> pd.DataFrame | None:
        """Each condition, the `step` that holds it, and its `deviations` from the median."""
        if self._given is None or self._conditioning is None:
            return None
        rows = self._given
        table = rows.assign(step=self.dates[rows["month"]], maturity=rows["maturity"].map(rate_key))
        table["deviations"] = self._conditioning.deviations
        return table[["date", "step", "month", "maturity", "value", "tolerance", "deviations"]]

    @property
    def plausibility(self) -> Plausibility | None:
        """How unlikely the model finds the conditions together: a `distance` and its `p_value`."""
        return None if self._conditioning is None else self._conditioning.plausibility

    def yields(self, maturity: Maturity | None = None) -> pd.DataFrame:
        """A yield or a forward, by years ahead and by path. It takes 8 bytes for each cell.

        Parameters
        ----------
        maturity
            As for the fit's `decompose`.
        """
        return self._gathered(block[:, :, 0] for block in self.blocks([maturity]))

    def free_path(self, maturity: Maturity | None = None) -> pd.Series:
        """A rate on the path with no shock and no condition, which is about the free paths' median.

        Parameters
        ----------
        maturity
            As for `yields`.
        """
        return pd.Series(self._rates([maturity]).at(self._motion.mean.T)[:, 0], self.horizons)

    def discount_factors(self) -> pd.DataFrame:
        """By years ahead and by path, the inverse of cash rolled over at the short rate."""
        return self._gathered(_discounts(block[:, :, 0]) for block in self.blocks([SHORT_RATE]))

    def blocks(self, maturities: Sequence[Maturity | None] | None = None) -> Iterator[Array]:
        """All paths in order, as (horizons, up to 1,000 paths, maturities) arrays.

        Parameters
        ----------
        maturities
            Yields or forwards; by default `maturities`.
        """
        rates = self._rates(self.maturities if maturities is None else maturities)
        return self._each(lambda x: rates.at(x.reshape(len(x), -1).T).reshape(*x.shape[1:], -1))

    def quantiles(
        self, maturities: Sequence[Maturity] | None = None, shares: Sequence[float] = SHARES
    ) -> pd.DataFrame:
        """By maturity and years ahead: the `date`, `mean`, `sd`, and quantiles such as `q05`.

        Parameters
        ----------
        maturities
            As for `blocks`.
        shares
            The probabilities of the quantiles.
        """
        chosen = self.maturities if maturities is None else maturities
        table = {
            name: cells.T.ravel() for name, cells in tally(self.blocks(chosen), shares).items()
        }
        labels = [pd.Index(map(rate_key, chosen), name="maturity"), self.horizons]
        dated = {"date": np.tile(self.dates, len(chosen)), **table}
        return pd.DataFrame(dated, pd.MultiIndex.from_product(labels))

    def returns(self, bonds: Bonds, horizon: float = 1) -> pd.DataFrame:
        """By path, the total return in percent of each bond and of the portfolio.

        Parameters
        ----------
        bonds, horizon
            As for the fit's `value_bonds`. Payments are reinvested at the path's short rate.
        """
        names, blocks = self._returns(bonds, horizon)
        return pd.DataFrame(np.vstack(list(blocks)), columns=names).rename_axis("path")

    def return_quantiles(
        self, bonds: Bonds, horizon: float = 1, shares: Sequence[float] = SHARES
    ) -> pd.DataFrame:
        """By bond, the `mean`, `sd` and quantiles of `returns`, and the `probability_of_loss`.

        Parameters
        ----------
        bonds, horizon
            As for `returns`.
        shares
            As for `quantiles`.
        """
        names, blocks = self._returns(bonds, horizon)
        cells = tally((np.stack([block, block < 0]) for block in blocks), shares)
        table = pd.DataFrame({name: rows[0] for name, rows in cells.items()}, names)
        return table.assign(probability_of_loss=cells["mean"][1].round(9))

    def tables(self, maturities: Sequence[Maturity] | None = None) -> Iterator[pa.Table]:
        """`blocks` as Arrow tables, with a row for each path and month and its discount factor.

        Parameters
        ----------
        maturities
            As for `blocks`.
        """
        chosen = list(dict.fromkeys([SHORT_RATE, *(maturities or self.maturities)]))
        names = ["short_rate", *(f"yield_{rate_key(maturity)}" for maturity in chosen[1:])]
        days = self.dates.to_numpy().astype("M8[D]")
        for number, block in enumerate(self.blocks(chosen)):
            length, count = block.shape[:2]
            values = dict(zip(names, block.T.astype(np.float32, order="C"), strict=True))
            values["discount_factor"] = _discounts(block[:, :, 0]).T.astype(np.float32, order="C")
            yield pa.table(
                {
                    "path": np.repeat(BLOCK * number + np.arange(count, dtype=np.int32), length),
                    "month": np.tile(np.arange(length, dtype=np.int32), count),
                    "date": np.tile(days, count),
                    **{name: cells.ravel() for name, cells in values.items()},
                }
            )

    def write(self, path: str | Path, maturities: Sequence[Maturity] | None = None) -> None:
        """Write all `tables` to one Parquet file, which says whether the data were simulated.

        Parameters
        ----------
        path
            The file, which is replaced in one step.
        maturities
            As for `blocks`.
        """
        from pyarrow.parquet import ParquetWriter

        about = {"measure": self.measure, "simulated": str(self.fit.curve.source.simulated).lower()}

        def stream(draft: Path) -> None:
            tables = self.tables(maturities)
            first = next(tables)
            schema = first.schema.with_metadata(about)
            with ParquetWriter(draft, schema, use_dictionary=["path", "month", "date"]) as writer:
                writer.write_table(first)
                for table in tables:
                    writer.write_table(table)

        write_atomically(Path(path).expanduser(), stream)

    def summary(self) -> Summary:
        notes = [f"{self.paths:,} monthly paths under the {self.measure} measure."]
        tables = {} if self.conditions is None else {"Conditions": self.conditions}
        if (odds := self.plausibility) is not None:
            notes.append(f"The conditions are {odds.distance:.1f} deviations from the expected.")
        first, last = self.dates[[0, -1]]
        return Summary(f"Scenarios from {first:%Y-%m-%d} to {last:%Y-%m-%d}", tables, notes)

    def _rates(self, maturities: Sequence[Maturity | None]) -> Rates:
        chosen = [self.fit.within_reach(each, extrapolate=True) for each in maturities]
        if (
            max(segment(each)[1] for each in chosen)
            > (longest := self.fit.curve.maturities[-1]) + 0.01
        ):
            raise OptionError(
                f"The model read yields only up to {longest:g} years. Ask for shorter ones, or "
                "estimate it again on longer maturities."
            )
        return self.fit.pricer.rates(chosen)

    def _returns(self, bonds: Bonds, horizon: float) -> tuple[pd.Index, Iterator[Array]]:
        flows = CashFlows.of(self.fit, bonds)
        months = flows.holding_months(horizon)
        if months >= len(self.horizons):
            raise OptionError("The paths end before the `horizon`. Shorten it, or raise `years`.")
        return flows.names, self._each(lambda states: flows.returns(states[:, : months + 1]))

    def _gathered(self, blocks: Iterator[Array]) -> pd.DataFrame:
        out = np.empty((len(self.horizons), self.paths))
        for number, block in enumerate(blocks):
            out[:, BLOCK * number : BLOCK * (number + 1)] = block
        return pd.DataFrame(out, self.horizons, copy=False).rename_axis(columns="path")

    def _states(self, number: int) -> Array:
        """A block's (n, horizons, paths) factors, which depend only on the seed and its number."""
        rng = np.random.Generator(np.random.SFC64([self.seed, number]))
        states = self._motion.draw(rng, BLOCK)
        if self._conditioning is not None:
            states = self._conditioning.applied(states, rng)
        return states[:, :, : self.paths - BLOCK * number]

    def _each(self, read: Callable[[Array], Array]) -> Iterator[Array]:
        """`read` of each block's factors, in order. Threads work a few blocks ahead, no more."""
        count, workers = -(-self.paths // BLOCK), self.jobs or min(pa.cpu_count(), MOST_WORKERS)
        ahead: deque[Future[Array]] = deque()
        with one_thread(), ThreadPoolExecutor(workers) as pool:
            for number in range(count + workers):
                if number < count:
                    ahead.append(pool.submit(lambda n: read(self._states(n)), number))
                if number >= workers:
                    yield ahead.popleft().result()
                    advance("Paths, in thousands", number - workers + 1, count)


def _discounts(short_rates: Array) -> Array:
    return np.exp((short_rates - short_rates.cumsum(axis=0)) / 1200)
