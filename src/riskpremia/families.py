"""The list of models, and the record by which the rest of the package reaches each of them.

Nothing outside a family asks which kind of fit it holds: it asks the fit, or the fit's record.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from riskpremia.errors import OptionError

# Each module has a `FAMILY`, and imports nothing heavy: `riskpremia --help` reads them all.
FAMILIES = [
    "riskpremia.bonds.affine.family",
    "riskpremia.bonds.shadow.family",
    "riskpremia.bonds.acm.family",
    "riskpremia.bonds.hidden.family",
    "riskpremia.rstar.family",
    "riskpremia.inflation.family",
    "riskpremia.valuation.family",
    "riskpremia.disasters.family",
]

Hook = Callable[..., Any]


@dataclass(frozen=True)
class Lazy:
    """A function named as "module:name" within this package, and imported when it is called."""

    target: str

    @property
    def __wrapped__(self) -> Hook:
        return resolve_name(f"riskpremia.{self.target}")

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.__wrapped__(*arguments, **options)


@dataclass(frozen=True, kw_only=True)
class Family:
    """All that commands, studies and saved files need of one model.

    Attributes
    ----------
    kind
        The `kind` of its results. It is part of the saved format, and never changes.
    commands
        Typer commands, which models may share. The first gives its name to the sample.
    sample
        `sample(seed)`: simulated data, under the same names as the fit's `datasets`.
    report
        `report(fit, **options)`: the `Report` that the command writes.
    remembered
        The options of `report` that are saved with the fit, and shape its later reports too.
    charts
        The functions that `riskpremia.charts` offers, by module.
    load
        `load(content)`: the fit from its `to_dict()`. None if the results cannot be saved.
    migrate
        `migrate(content)`: the content of a format 1 file as today's, with that release's defaults.
    headline
        `headline(fit)`: the few dated series, in percent, whose changes an update reports. The
        main one comes first.
    describe
        `describe(fit)`: its `Description`, for a report that several models share.
    update
        `update(fit, inputs, end, **options)`: the fit on the data that `riskpremia update` was
        given. By default these are yields and surveys, read as the fit's own were.
    update_options
        Further options of `riskpremia update`, as annotations by name. Those that the user gives
        go to `report` if they are among `remembered` or `not_remembered`, and else to `update`.
    not_remembered
        Options of `report` that `riskpremia update` passes on, but that are not saved.
    update_report
        `update_report(sample)`: the options of `report` in an update; `sample` is None on real
        data.
    stale
        `stale(fit)`: sentences on inputs that stop before the others.
    snapshot
        `snapshot(fit)`: what a real-time run keeps of each window: a labelled row of "estimates"
        and, for a bond model, their "maturity" and its "outlook".
    warm_start
        `warm_start(fit)`: options of the model's `fit` that start it from the last window's.
    """

    kind: str
    commands: Sequence[Hook]
    sample: Hook
    report: Hook
    remembered: Sequence[str] = ()
    charts: Mapping[str, Sequence[str]] = field(default_factory=dict)

    load: Hook | None = None
    migrate: Hook = lambda content: content
    headline: Hook | None = None
    describe: Hook | None = None

    update: Hook = Lazy("cli.newdata:on_new_yields")
    update_options: Mapping[str, Any] = field(default_factory=dict)
    not_remembered: Sequence[str] = ()
    update_report: Hook = lambda sample: {"truth": sample}
    stale: Hook = Lazy("studies.staleness:lagging_yields")

    snapshot: Hook | None = None
    warm_start: Hook = lambda fit: {}


def families() -> dict[str, Family]:
    """Every record, by kind."""
    records = (import_module(module).FAMILY for module in FAMILIES)
    return {record.kind: record for record in records}


def family_of(result: Any) -> Family:
    """The record of a fit, or of any other result that has a `kind`."""
    try:
        return families()[result.kind]
    except (AttributeError, KeyError):
        raise OptionError(
            f"A {type(result).__name__} is not the result of a known model. Give what a model's "
            "fit() returned."
        ) from None
