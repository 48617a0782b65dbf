"""The work of `riskpremia termpremium`, once its options are checked."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from riskpremia.bonds.acm.model import ACMModel
from riskpremia.bonds.affine.model import AffineModel
from riskpremia.bonds.affine.sample import sample as affine_sample
from riskpremia.bonds.comparison import compare
from riskpremia.bonds.published import published_premia
from riskpremia.bonds.report.studies import with_comparison, with_real_time
from riskpremia.bonds.shadow.files import read_floor, wu_xia
from riskpremia.bonds.shadow.floor import LONG, months_at_floor
from riskpremia.bonds.shadow.model import ShadowRateModel
from riskpremia.bonds.shadow.sample import sample as shadow_sample
from riskpremia.bonds.simulated import BondSample
from riskpremia.cli.inputs import SurveyInputs
from riskpremia.cli.outputs import warn
from riskpremia.data.curve import Curve
from riskpremia.data.sources import us
from riskpremia.data.surveys import Surveys
from riskpremia.errors import EstimationError
from riskpremia.report.document import Report, extended
from riskpremia.report.families import make_report
from riskpremia.studies.realtime import real_time

FIRST_ACM_YEAR = 1985  # of real-time windows: the recipe's regression starts in 1982


@dataclass(frozen=True, kw_only=True)
class Run:
    """One model on one set of data.

    Attributes
    ----------
    name, auto
        The model, as `--model` names it; and whether the shadow-rate model may take its place.
    settings, beliefs, work
        Keywords of the model, of its `fit`, and of work that is shared among processes.
    """

    inputs: SurveyInputs
    sample: bool
    start: str | None
    end: str | None
    estimate_end: str | None
    name: str
    auto: bool
    floor: float | Path | None
    settings: dict[str, Any]
    beliefs: dict[str, Any]
    work: dict[str, Any]

    def estimate(self) -> tuple[Any, list[str]]:
        """The fit, and any note on why this model was chosen."""
        fit, notes = self._chosen_fit()
        if (given := self._data[1]) is not None:
            read = {*fit.surveys.series, *given.select(variable="inflation").series}
            if unused := ", ".join(name for name in given.series if name not in read):
                warn(
                    f"Left out, with too few forecasts in the sample or too long a yield: {unused}."
                )
        return fit, notes

    def report(self, fit: Any, notes: list[str], draws: int | None, episodes: Any) -> Report:
        """The fit's report. Near a floor, the official US one shows the shadow-rate model too."""
        bootstrap = fit.bootstrap(draws, **self.work) if draws else None
        write = partial(make_report, fit, episodes=episodes, bootstrap=bootstrap, truth=self._truth)
        if fit.floor is not None:
            report = write(published=wu_xia(self.inputs.data) if self._official else None)
        else:
            report = write(floor=self.floor, floor_outlook=(self._official and self.auto) or None)
        return extended(report, cautions=[*notes, *report.page.cautions])

    def with_comparison(self, report: Report, fit: Any) -> Report:
        acm, floored = self.name == "acm", fit.floor is not None
        anchored = self.name in ("survey", "shadow")
        comparison = compare(
            *(self._data if anchored else self._load("survey")),
            affine=AffineModel(maturities=self.inputs.years) if acm else self._model("survey"),
            acm=fit.model if acm else None,
            shadow=fit.model if floored else None,
            acm_curve=self._load("acm")[0] if self._official else None,
            published=published_premia(self.inputs.data) if self._official else None,
            fitted={} if self.beliefs else {fit.description.name: fit},
            convexity=fit.convexity,
            estimate_end=self.estimate_end,
            **self.work,
        )
        if self.beliefs:
            note = "The comparison estimates each model without the judgements and held values."
            report = extended(report, cautions=[*report.page.cautions, note])
        return with_comparison(report, comparison)

    def with_real_time(self, report: Report, fit: Any) -> Report:
        options = dict(self.work)
        if self._official and self.name == "acm":
            funds_rate = us.series("FEDFUNDS", self.inputs.data)
            options["start"] = str(max(FIRST_ACM_YEAR, fit.curve.dates[0].year + 10))
            options["prepare"] = partial(us.with_early_bill_rate, funds_rate)
        return with_real_time(report, fit, real_time(fit.model, *self._data, **options))

    def _chosen_fit(self) -> tuple[Any, list[str]]:
        free_to_choose = self.auto and self.name != "shadow" and not (self._official or self.sample)
        months = months_at_floor(self._data[0], self.estimate_end) if free_to_choose else 0
        if months < LONG:
            return self._fit(self.name), []
        why = f"Short rates sat at a floor for {months} months on end"
        try:
            note = (
                f"{why}, so this is the shadow-rate model. --model {self.name} ignores the floor."
            )
            return self._fit("shadow"), [note]
        except EstimationError as error:
            note = f"{why}, but the shadow-rate model has no estimate. {error}"
            return self._fit(self.name), [note]

    def _model(self, name: str) -> Any:
        if name == "shadow":
            return ShadowRateModel(**self.settings, floor=read_floor(self.floor))
        return (ACMModel if name == "acm" else AffineModel)(**self.settings)

    def _fit(self, name: str) -> Any:
        data = (each for each in self._data if each is not None)
        options = {"estimate_end": self.estimate_end, "seed": self.work["seed"], **self.beliefs}
        return self._model(name).fit(*data, **options)

    @property
    def _official(self) -> bool:
        return self.inputs.is_official_us and not self.sample

    @cached_property
    def _truth(self) -> BondSample | None:
        draw = shadow_sample if self.name == "shadow" else affine_sample
        return draw(self.work["seed"]) if self.sample else None

    @cached_property
    def _data(self) -> tuple[Curve, Surveys | None]:
        return self._load(self.name)

    def _load(self, name: str) -> tuple[Curve, Surveys | None]:
        """The data of the model `name`: with any surveys, if it reads them."""
        inputs, start, end = self.inputs, self.start, self.end
        anchored = name in ("survey", "shadow")
        if self._truth is not None:
            surveys = self._truth.surveys if anchored else None
            return self._truth.curve.between(start, end), surveys and surveys.between(None, end)
        if name == "acm" and inputs.is_official_us:
            keep = inputs.keep_outliers
            return us.acm_curve(inputs.data, start=start, end=end, keep_outliers=keep), None
        return inputs.curve(start, end), inputs.surveys(end, start=start) if anchored else None
