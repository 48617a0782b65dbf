from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import riskpremia as rp
from riskpremia.bonds.hidden.estimation import HiddenFactorForm
from riskpremia.bonds.hidden.parameters import system_of
from tests.statespace.oracles import statsmodels_loglikelihood

MODEL, PLAIN = rp.HiddenFactorModel(), rp.HiddenFactorModel(prior="none")


def test_default_fit_reaches_the_optimum_of_a_start_at_the_truth():
    samples = [rp.samples.hidden(seed) for seed in range(10)]
    leads = [
        PLAIN.fit(s.curve).loglikelihood - PLAIN.fit(s.curve, start=s.params).loglikelihood
        for s in samples
    ]
    assert sum(lead > -0.05 for lead in leads) >= 9


def test_a_fit_without_covariance_has_the_same_estimate_and_narrower_bands(sample):
    full, quick = (
        PLAIN.fit(sample.curve, start=sample.params, covariance=wanted) for wanted in (True, False)
    )
    assert quick.covariance is None
    assert quick.loglikelihood == pytest.approx(full.loglikelihood, abs=1e-3)
    widths = [np.ptp(fit.bands(5).to_numpy(), axis=1).mean() for fit in (quick, full)]
    assert widths[0] < widths[1]


def test_warm_starts_from_merged_roots_reach_the_optimum_of_a_full_search(fit):
    roots = np.sort(np.linalg.eigvals(fit.dynamics.pricing_transition).real)
    assert np.diff(roots).min() < 1e-3
    for seed in range(10):
        form = HiddenFactorForm(PLAIN, fit.simulate(seed).curve)
        warm, cold = form.estimate(start=fit.params.to_numpy()), form.estimate()
        assert len(warm.convergence.finished) == 1
        values = [form.objective.loglikelihood(each.theta) for each in (warm, cold)]
        assert values[0] > values[1] - 0.05


def test_fit_recovers_the_parameters_and_the_hidden_component(sample, fit, truth):
    assert fit.loglikelihood > truth.loglikelihood
    assert ((fit.params - sample.params) / fit.standard_errors).abs().max() < 3.5
    true = sample.risk_premium()["hidden_component"]
    for smoothed, least in ((False, 0.5), (True, 0.7)):
        bands = fit.risk_premium_bands(smoothed=smoothed)
        assert bands["hidden_component"].corr(true) > least
        inside = true.between(bands["hidden_component_lower"], bands["hidden_component_upper"])
        assert 0.85 < inside.mean() < 0.96


def test_parameters_may_come_under_the_papers_symbols(sample, symbols):
    assert_allclose(MODEL.fix(symbols, sample.curve).params, sample.params)
    drawn = MODEL.simulate(symbols, 12_000, seed=1)
    assert drawn.curve.yields.shape == (12_000, 6)
    assert drawn.curve.maturities[-1] == 10
    factor = -(symbols["lambda0"][0] + drawn.factors @ symbols["lambda1_first_row"])
    assert_allclose(drawn.risk_premium()["risk_premium_factor"], factor, atol=1e-12)
    for change, message in (({"Kq": [1]}, "wrong size: Kq"), ({"lambda0": [1] * 5}, "priced")):
        with pytest.raises(rp.OptionError, match=message):
            MODEL.simulate(symbols | change)


@pytest.fixture(scope="module")
def null():
    return rp.HiddenFactorModel(exactly_hidden=1, prior="none").fit(rp.samples.hidden(100).curve)


@pytest.mark.parametrize("seed", [0, 8])  # the free search stops short, or may find no optimum
def test_default_fit_does_as_well_as_the_true_model_where_a_factor_is_exactly_hidden(null, seed):
    """Whether it ends at that limit or just beside it depends on rounding, and does not matter."""
    curve = null.simulate(seed).curve
    fit, told = PLAIN.fit(curve, start=null.params), null.model.fit(curve, start=null.params)
    assert fit.loglikelihood > told.loglikelihood - 0.05
    assert fit.test_exactly_hidden().p_value > 0.01
    assert (fit.decompose(5) - told.decompose(5)).abs().mean().max() < 0.25
    assert ("1 exactly hidden" in repr(fit)) == (fit.model.exactly_hidden == 1)


def test_the_limit_is_the_estimate_where_the_free_model_has_no_optimum(null, monkeypatch):
    estimate = HiddenFactorForm.estimate

    def only_the_limit(form, *arguments):
        if form.space.priced == form.space.factors:
            raise rp.EstimationError("No optimum.")
        return estimate(form, *arguments)

    monkeypatch.setattr(HiddenFactorForm, "estimate", only_the_limit)
    assert PLAIN.fit(null.simulate(0).curve).model.exactly_hidden == 1


def test_a_held_parameter_keeps_its_value_in_the_fit_its_file_and_its_bootstrap(sample, tmp_path):
    model, curve = rp.HiddenFactorModel(3), sample.curve
    free = model.fit(curve)
    model.fit(curve, start=free.params, hold={"slope_price": 0}).save(tmp_path / "model.json")
    held = rp.load(tmp_path / "model.json")
    assert (held.params["slope_price"], held.standard_errors["slope_price"]) == (0, 0)
    wald = (free.params["slope_price"] / free.standard_errors["slope_price"]) ** 2
    assert 2 * (free.loglikelihood - held.loglikelihood) == pytest.approx(wald, rel=0.5)
    assert held.likelihood_ratio.statistic == pytest.approx(wald, rel=0.5)
    assert (held.bootstrap(2, jobs=1).draws["slope_price"] == 0).all()


def test_results_cannot_be_edited_through_what_they_hand_out(fit):
    before, comparison = fit.excess_returns(), fit.compare([])
    maturities, fits = fit.population.maturities, comparison.fits
    with suppress(ValueError):  # read-only
        maturities[:] = 1
    fit.population.dynamics.transition[:] = 0
    fits.clear()
    assert_frame_equal(comparison.fits[5].excess_returns(), before)


def test_a_maturity_that_is_seldom_seen_is_left_out_unless_asked_for(sample):
    yields = sample.curve.yields
    yields.insert(1, 1 / 3, yields[0.25].iloc[-6:])
    curve = rp.Curve.from_arrays(yields.index, yields.columns, yields)
    assert_allclose(MODEL.fix(sample.params, curve).curve.maturities, sample.curve.maturities)
    asked = rp.HiddenFactorModel(maturities=yields.columns).fix(sample.params, curve)
    assert_allclose(asked.sample_loadings().index, sample.curve.maturities)


def test_any_roots_do_at_least_as_well_as_real_ones(sample, fit):
    free = rp.HiddenFactorModel(roots="any", prior="none").fit(sample.curve)
    assert fit.loglikelihood < free.loglikelihood < fit.loglikelihood + 10
    assert np.iscomplex(np.linalg.eigvals(free.dynamics.pricing_transition)).any()


def test_gaps_and_quarterly_dates_keep_their_place_in_time(sample):
    values = sample.curve.values.copy()
    values[np.random.default_rng(0).random(values.shape) < 0.1] = np.nan
    quarterly = sample.curve.with_yields(values).resample("quarterly")
    table = quarterly.yields.resample("QE").mean().resample("ME").mean().to_numpy()
    system = system_of(*MODEL.parameters.model(sample.params.to_numpy()), quarterly.maturities)
    fit = MODEL.fix(sample.params, quarterly)
    assert fit.loglikelihood == pytest.approx(statsmodels_loglikelihood(system, table), abs=1e-5)
    assert fit.risk_premium().notna().all(axis=None)


def test_daily_data_are_read_at_month_ends(sample, truth):
    days = sample.curve.yields.resample("ME").last().resample("D").bfill()
    days = days[days.index.day_of_week < 5]
    daily = rp.Curve.from_arrays(days.index, days.columns, days)
    assert MODEL.fix(sample.params, daily).loglikelihood == pytest.approx(truth.loglikelihood)


@pytest.mark.parametrize(
    ("offered", "used"),
    [
        (np.arange(1, 121) / 12, [0.25, 1, 2, 3, 4, 5]),
        (range(1, 11), [1, 2, 3, 4, 5, 6]),
        ([1 / 12, 0.25, 0.5, 1, 2, 3, 5, 7, 10], [0.25, 0.5, 1, 2, 3, 5]),
    ],
)
def test_default_maturities_stop_at_five_years_where_they_can(sample, offered, used):
    blank = rp.Curve.from_arrays(sample.curve.dates, offered, np.zeros((528, len(offered))))
    assert_allclose(MODEL.simulate(sample.params, blank).curve.maturities, used)


def test_update_equals_filtering_on_and_moves_no_earlier_value(sample):
    early = MODEL.fit(sample.curve.between(None, "2000"))
    updated = early.update(sample.curve.between("2001", None))
    whole = MODEL.fit(sample.curve, estimate_end="2000")
    assert_frame_equal(updated.risk_premium(), whole.risk_premium())
    assert_frame_equal(updated.risk_premium_bands().loc[:"2000"], early.risk_premium_bands())
    with pytest.raises(rp.DataError, match="lack the maturities"):
        early.update(sample.curve.select([1, 2, 3, 4, 5]))


def test_a_saved_fit_loads_whole(fit, tmp_path):
    fit.save(tmp_path / "model.json")
    loaded = rp.load(tmp_path / "model.json")
    assert loaded.model == fit.model
    assert_frame_equal(loaded.risk_premium_bands(), fit.risk_premium_bands())
    assert repr(loaded) == repr(fit)


def test_monte_carlo_errors_are_near_the_asymptotic_ones(fit):
    draws = fit.bootstrap(80, jobs=1)
    assert not draws.failures
    assert (draws.standard_errors / fit.standard_errors).between(0.5, 2).all()
    bounds, asymptotic = draws.excess_return_bands(), fit.excess_return_bands()
    assert_allclose(bounds.filter(like="share"), asymptotic.filter(like="share"), atol=0.08)
    loadings = draws.loadings()
    assert loadings["level"].between(loadings["level_lower"], loadings["level_upper"]).all()
    assert draws.responses().loc[12, "short_rate_upper"] < 0
    assert_frame_equal(fit.bootstrap(3, jobs=1).draws, draws.draws.iloc[:3])


@pytest.mark.parametrize(
    "options",
    [
        {"factors": 1},
        {"factors": 8},
        {"factors": 4.5},
        {"roots": "complex"},
        {"prior": "flat"},
        {"exactly_hidden": 4},
    ],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(rp.OptionError):
        rp.HiddenFactorModel(**options)


def test_unfit_data_and_parameters_are_refused(sample):
    with pytest.raises(rp.EstimationError, match="longer sample"):
        MODEL.fit(sample.curve.between(None, "1966"))
    with pytest.raises(rp.EstimationError, match="more maturities than factors"):
        MODEL.fit(sample.curve.select([1, 2, 3, 4, 5]))
    with pytest.raises(rp.DataError, match="Curve"):
        MODEL.fit(sample.curve.yields)
    with pytest.raises(rp.OptionError, match="slope_price"):
        MODEL.fix(sample.params.drop("slope_price"), sample.curve)
    explosive = pd.Series({**sample.params, "level_price_loading[1]": 0.5})
    with pytest.raises(rp.OptionError, match="explode"):
        MODEL.fix(explosive, sample.curve)


@pytest.mark.parametrize(("start", "end"), [("1964", None), ("1964", "2007"), ("2009", "2015")])
def test_every_seed_finds_the_merged_roots_of_us_yields(real_data, start, end):
    curve = rp.us.curve(real_data / "us", start=start, end=end, maturities=(0.25, 1, 2, 3, 4, 5))
    fits = [MODEL.fit(curve, seed=seed) for seed in range(3)]
    assert np.ptp([fit.loglikelihood for fit in fits]) < 0.01
    roots = np.sort(np.linalg.eigvals(fits[0].dynamics.pricing_transition).real)
    assert np.diff(roots).min() < 2e-3


def test_bands_of_the_hidden_component_allow_for_missing_yields(sample):
    """On a smooth curve nothing is hidden, however little a date's own yields say."""
    params = pd.Series({**sample.params, "yield_error_sd": 1e-4})
    drawn = MODEL.simulate(params, sample.curve)
    values = drawn.curve.values.copy()
    values[::5, 1:] = np.nan
    bands = MODEL.fix(params, drawn.curve.with_yields(values)).risk_premium_bands().iloc[::5]
    widths = bands.filter(like="upper").to_numpy() - bands.filter(like="lower").to_numpy()
    assert widths[:, 0].min() > 0.1 > 0.01 > widths[:, 1].max()
    errors = bands["hidden_component"] - drawn.risk_premium()["hidden_component"].iloc[::5]
    assert 0.8 < (errors.abs() < widths[:, 1] / 2).mean() < 0.98
