"""What the inflation report says of the model itself: method, cautions, fit and data."""

from dataclasses import replace

import pandas as pd

from riskpremia.bonds.affine.report import describe as describe_nominal
from riskpremia.bonds.report import model as about
from riskpremia.bonds.resampling import BondBootstrap
from riskpremia.data.maturities import maturity_label
from riskpremia.inflation.fit import UNPRICED_ERROR, InflationFit
from riskpremia.inflation.pricer import LIQUIDITY
from riskpremia.inflation.simulated import InflationSample
from riskpremia.report.page import Content, Section
from riskpremia.report.tables import Table
from riskpremia.results import Description
from riskpremia.studies.staleness import lagging_yields, usual_age


def describe(fit: InflationFit) -> Description:
    nominal, own = describe_nominal(fit), fit.model.inflation_factor
    method = (
        f"{nominal.method} Following D'Amico, Kim and Wei (2018), expected inflation is linear in "
        f"the nominal factors{', plus a factor of its own that the paper lacks' * own}. Inflation "
        "earns a premium because it moves with those factors, at their prices of risk."
    )
    if fit.prices:
        method += (
            f" Each price enters {fit.prices.release_lag} days after its period ends. How prices "
            "move with shocks to yields comes from a regression, whose error the bands count."
        )
    if prior := fit.inflation_premium_prior:
        method += f" {prior}"
    facts = {**nominal.facts, "inflation_factor": own, "inflation_premium_prior": prior}
    if LIQUIDITY in fit.parts:
        method += (
            " Indexed bonds yield the real rate plus a liquidity premium, which moves with the "
            "nominal factors and with one of its own. It holds all that sets their yields apart, "
            "such as the lag in indexation, a floor on the principal, or another price index."
        )
        facts["indexed_errors"] = fit.indexed_errors.rename(index=maturity_label)
    title = f"Inflation model{' with an inflation factor' * own}"
    return Description("inflation", title, method, [*_lacks(fit), *nominal.cautions], facts)


def stale(fit: InflationFit) -> list[str]:
    """Sentences on inputs that stop well before the nominal yields do."""
    return lagging_yields(fit) + further_stale(fit)


def further_stale(fit: InflationFit) -> list[str]:
    last, notes = fit.curve.dates[-1], []
    if LIQUIDITY in fit.parts:
        end = fit.indexed_yields.last_valid_index()
        if (last - end).days > usual_age(fit.curve.dates):
            notes.append(
                f"The indexed yields are stale: there are none after {end:%Y-%m-%d}. Later "
                "breakevens and liquidity premia are the model's guess."
            )
    if fit.prices and (last - fit.prices.dates[-1]).days > 75 * fit.prices.months:
        notes.append(f"The price index is stale: it ends in {fit.prices.levels.index[-1]}.")
    return notes


def method(fit: InflationFit, bootstrap: BondBootstrap | None) -> list[Content]:
    how, _, bands = about.method(fit, bootstrap)
    if fit.drift_errors is not None:
        bands = (
            f"{bands} Likewise they allow for expected inflation to be off by "
            f"{fit.inflation_bias_sd:.2f} points, and its premium by {UNPRICED_ERROR:.2f}, "
            "throughout."
        )
    parts = (
        "Expected inflation is the expected growth of the log price level. The expected real rate "
        "is the expected short rate less that. The inflation premium is the nominal yield less the "
        "real yield of an equally liquid bond, less expected inflation; the real premium is the "
        "rest of the term premium. Given the parameters, no date uses later data. Rates are "
        "percent a year, continuously compounded."
    )
    return [how, parts, bands]


def fit_section(
    fit: InflationFit, bootstrap: BondBootstrap | None, truth: InflationSample | None
) -> Section:
    section = about.fit_section(fit, bootstrap, truth)
    if LIQUIDITY not in fit.parts:
        return section
    errors = fit.indexed_errors.rename(index=maturity_label, columns=about.ERROR_HEADINGS)
    title = "Real yield errors" if fit.real else "Breakeven errors"
    table = Table(title, errors.rename_axis("Maturity"), 1, "Observed less fitted, in bp.")
    return replace(section, blocks=[*section.blocks[:2], table, *section.blocks[2:]])


def provenance(fit: InflationFit) -> dict[str, dict[str, str]]:
    further = {"Real yields": fit.real, "Breakevens": fit.breakevens, "Prices": fit.prices}
    return about.provenance(fit) | {name: d.describe() for name, d in further.items() if d}


def _lacks(fit: InflationFit) -> list[str]:
    notes = []
    if LIQUIDITY not in fit.parts:
        notes.append("The model reads no indexed yields, so there is no liquidity premium.")
    elif len(years := fit.indexed_yields.columns) == 1:
        notes.append(
            f"There are indexed yields only at {maturity_label(years[0])}. At other maturities the "
            "liquidity premium is a guess."
        )
    variables = pd.Series() if fit.surveys is None else fit.surveys.rows["variable"]
    if not (variables == "inflation").any():
        notes.append(
            "No survey of inflation anchors the model, so expected inflation rests on past prices "
            "alone. Add `surveys` if there are any."
        )
    return notes
