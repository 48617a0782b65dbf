"""The present-value model: one start, the fit, its checks, and the accuracy of its inference."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import riskpremia as rp
from benchmarks.harness import Case, Command, Finding
from riskpremia.estimation.optimizer import optimize
from riskpremia.valuation.expectations import observed_table
from riskpremia.valuation.hypotheses import estimate_null, simulated_statistic
from riskpremia.valuation.parameters import Linearization, Parameters
from riskpremia.valuation.sample import PARAMETERS
from riskpremia.valuation.search import find_optima, find_optimum
from riskpremia.valuation.simulation import draw_history
from riskpremia.valuation.specification import Specification

MODEL = rp.PresentValueModel()
QUARTERS = 176
# Like housing markets: growth near a unit root, and the correlations on the edge of their disc.
ON_THE_EDGE = Parameters(0.004, 0.017, 0.999, 0.82, 0.001, 0.012, 0.015, 0.99, (1 - 0.99**2) ** 0.5)
TRUE_NULLS = {
    "returns_not_persistent": replace(PARAMETERS, return_persistence=0, expected_return_sd=0.01),
    "returns_constant": replace(PARAMETERS, return_persistence=0, expected_return_sd=0),
    "growth_not_persistent": replace(PARAMETERS, growth_persistence=0),
    "growth_constant": replace(PARAMETERS, growth_persistence=0, expected_growth_sd=0),
}


def our_start(spec, start):
    return optimize(spec.objective, start).value


def their_start(spec, table, start):
    """statsmodels' filter and numerical gradient, given our coordinates and our start."""
    from statsmodels.tsa.statespace.mlemodel import MLEModel

    class Peer(MLEModel):
        def update(self, params, **_):
            system = spec.objective.system(params)
            self["transition"], self["state_cov"] = system.transition, system.shock_covariance
            self["obs_intercept"] = system.intercepts
            self.ssm.initialize_known(system.initial_mean, system.initial_covariance)

    peer = Peer(table, k_states=3)
    peer["selection"], peer["design"] = np.eye(3), spec.objective.system(start).loadings
    peer.ssm.tolerance = 0  # its default freezes the gain early when variances are this small
    return peer.loglike(peer.fit(start, maxiter=1000, disp=False, return_params=True))


def one_pair_of_ratios(null, truth, index, rng):
    """The likelihood ratio of a sample from the null, and of one bootstrap draw from its fit."""
    free = Specification.of(observed_table(draw_history(truth, QUARTERS, "quarterly", rng)[0]))
    estimate, value = estimate_null(free.under(null), index)
    highest = max(optimum.loglikelihood for optimum in find_optima(free, index).values())
    drawn = simulated_statistic(free.under(null), estimate, rng)
    return {"observed": 2 * (highest - value), "drawn": drawn}


def size(null, truth, samples=200):
    """Davidson and MacKinnon's estimate: pool one bootstrap draw from each sample."""
    runs = rp.replicate(partial(one_pair_of_ratios, null, truth), samples)
    observed, drawn = runs.stack("observed"), runs.stack("drawn")
    rates = [np.mean(observed > np.quantile(drawn, 1 - level)) for level in (0.05, 0.1)]
    return f"rejects {rates[0]:.1%} at 5% and {rates[1]:.1%} at 10%", rates[0] <= 0.1


def one_coverage(truth, index, rng):
    """The true linearisation is kept, so that the parameters mean the same in every sample."""
    data, paths = draw_history(truth, QUARTERS, "quarterly", rng)
    point = Linearization.around(-np.log(np.expm1(truth.return_mean - truth.growth_mean)))
    spec = Specification.of(observed_table(data), point).under(truth.persistent)
    optimum = find_optimum(spec, index, 8)
    optima = {truth.persistent: optimum}
    fit = rp.PresentValueFit(data, optimum.parameters, point, data.dates[-1], optima, index)
    fit = fit.with_bootstrap(60)
    table, bands = fit.intervals(), fit.bands()
    return {
        "parameters": truth.to_series().between(table["lower"], table["upper"]),
        "bands": [paths[n].between(bands[f"{n}_lower"], bands[f"{n}_upper"]).mean() for n in paths],
    }


def coverage(truth, samples=100):
    runs = rp.replicate(partial(one_coverage, truth), samples)
    bands, parameters = (runs.stack(name).mean(axis=0) for name in ("bands", "parameters"))
    each = " ".join(f"{share:.0%}" for share in parameters)
    return f"returns {bands[0]:.0%}, growth {bands[1]:.0%}; parameters {each}", bands.min() >= 0.85


def prices(seed):
    data = MODEL.simulate(PARAMETERS.to_series(), QUARTERS, seed=seed)
    return pd.DataFrame({"ratio": data.ratio, "rent": np.exp(data.growth.fillna(0).cumsum() / 400)})


def cases(folder):
    for quarters in (QUARTERS, 10 * QUARTERS):
        data, label = (
            MODEL.simulate(PARAMETERS.to_series(), quarters, seed=7),
            f"{quarters} quarters",
        )
        table = observed_table(data)
        spec = Specification.of(table).under("returns")
        start = spec.start(0, np.random.default_rng(0))
        peer = partial(their_start, spec, table, start)
        yield Case("One start", label, partial(our_start, spec, start), peer, "statsmodels", 0.05)
        yield Case("Fit, both optima", label, partial(MODEL.fit, data))
        fit = MODEL.fit(data)
        yield Case("Bootstrap, 200 draws", label, partial(fit.bootstrap, 200), once=True)
        yield Case("Out of sample", label, fit.out_of_sample, once=True)

    fit, label = MODEL.fit(rp.Valuation(prices(7))), f"{QUARTERS} quarters"
    yield Case("200 random starts", label, fit.random_starts, once=True)
    yield Case(
        "Four tests, 500 draws each", label, partial(fit.likelihood_ratio_tests, 500), once=True
    )

    prices(7).to_csv(folder / "city.csv")
    pd.concat({f"city {k}": prices(k) for k in range(24)}, names=["city"]).to_csv(
        folder / "cities.csv"
    )
    yield Command("valuation", label, ["valuation", "city.csv"])
    yield Command("valuation, first run", label, ["valuation", "city.csv"], first_run=True)
    yield Command("valuation --by", "24 markets", ["valuation", "cities.csv", "--by", "city"])
    if real := os.environ.get("RISKPREMIA_DATA"):
        file = Path(real, "housing/oecd_analytical_house_prices.csv")
        arguments = ["valuation", file, "--by", "Country", "--mean-yield", "5"]
        yield Command("valuation --by, OECD", "24 areas", arguments)

    for name, truth in {"inside": PARAMETERS, "on the edge": ON_THE_EDGE}.items():
        yield Finding(f"Coverage at 90%, {name}", "100 samples", partial(coverage, truth))
    for null, truth in TRUE_NULLS.items():
        yield Finding(f"Size, {null}", "200 samples", partial(size, null, truth))
    extreme = replace(
        TRUE_NULLS["returns_constant"], growth_persistence=0.9996, expected_growth_sd=3e-4
    )
    yield Finding(
        "Size at a unit root, returns_constant",
        "200 samples",
        partial(size, "returns_constant", extreme),
    )
