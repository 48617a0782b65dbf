import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import riskpremia as rp
from riskpremia.rstar.sample import true_inflation, true_nominal


def test_linear_bands_are_those_of_least_squares(fit):
    at = fit.regressors.iloc[::500]
    bands = fit.linear().bootstrap(2000, persistent=False, jobs=1).bands(at, symmetric=False)
    surveys = fit.regressions["nominal"]
    ols = sm.OLS(surveys.values, sm.add_constant(surveys.yields)).fit()
    lower, upper = ols.get_prediction(sm.add_constant(at.to_numpy())).conf_int(alpha=0.1).T
    width = bands["nominal_upper"] - bands["nominal_lower"]
    np.testing.assert_allclose(width, upper - lower, rtol=0.08)


@pytest.mark.parametrize("rule", ["averaged", "leave-one-out"])
def test_each_draw_has_the_bandwidths_of_a_fresh_fit(sample, rule):
    model = rp.NaturalRateModel((2, 10), rule)
    fit = model.fit(sample.curve, sample.surveys)
    bootstrap = fit.bootstrap(4, jobs=1)
    assert not bootstrap.draws.duplicated().any()
    answers = np.column_stack([bootstrap.samples[name][0][3] for name in fit.regressions])
    fresh = model.fit(sample.curve, sample.surveys.with_values(answers.ravel()))
    np.testing.assert_allclose(1 / fresh.params, 1 / bootstrap.draws.iloc[3], atol=1e-5)


def test_the_seed_alone_decides_the_draws(fit):
    serial = fit.bootstrap(120, seed=3, jobs=1)
    pd.testing.assert_frame_equal(serial.draws, fit.bootstrap(120, seed=3, jobs=2).draws)
    assert not serial.draws.equals(fit.bootstrap(120, seed=4, jobs=1).draws)
    assert serial.replications == 120


def test_bands_cover_the_truth(sample):
    curve, covered = sample.curve.resample("quarterly"), []
    for seed in range(10):
        surveys = rp.NaturalRateModel().simulate(curve, true_nominal, true_inflation, seed=seed)
        bands = (
            rp.NaturalRateModel(method="paper").fit(curve, surveys).bootstrap(100, jobs=1).bands()
        )
        truth = sample.truth["rstar"][bands.index]
        covered.append(truth.between(bands["rstar_lower"], bands["rstar_upper"]).mean())
    assert 0.85 < np.mean(covered) < 0.97


def test_persistent_survey_errors_widen_the_bands(sample):
    years = sample.surveys.rows["date"].dt.year.to_numpy() - 1995
    errors = np.random.default_rng(0).normal(0, 0.5, 15)[years // 2]
    surveys = sample.surveys.with_values(sample.surveys.rows["value"] + errors)
    fit = rp.NaturalRateModel(bandwidths="linear").fit(sample.curve.resample("monthly"), surveys)
    alone, in_runs = (fit.bootstrap(200, persistent=on).bands() for on in (False, True))
    assert (
        in_runs.eval("nominal_upper - nominal") / alone.eval("nominal_upper - nominal")
    ).mean() > 1.3


def test_simulated_surveys_can_be_fitted_again(sample, fit):
    again = fit.model.fit(sample.curve, fit.simulate(seed=1))
    assert 0.01 < (again.estimates["rstar"] - fit.estimates["rstar"]).std() < 0.15


@pytest.mark.parametrize("options", [{"n": 1}, {"n": 10**6}, {"seed": -1}])
def test_impossible_options_are_refused(fit, options):
    with pytest.raises(rp.OptionError):
        fit.bootstrap(**options)


def test_resampled_errors_make_up_for_what_a_small_fit_takes_from_them(sample):
    fit = rp.NaturalRateModel(bandwidths="linear").fit(sample.curve, sample.surveys.between(2022))
    survey = fit.regressions["nominal"]
    ols = sm.OLS(survey.values, sm.add_constant(survey.yields)).fit()
    drawn = survey.resample(np.random.default_rng(0), 4000, persistent=False) - survey.fitted
    studentized = ols.resid / np.sqrt(1 - ols.get_influence().hat_matrix_diag)
    assert drawn.std() == pytest.approx(studentized.std(), rel=0.02)
    assert drawn.std() > 1.1 * ols.resid.std()
