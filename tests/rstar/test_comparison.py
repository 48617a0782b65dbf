import numpy as np
import pytest

import riskpremia as rp
from riskpremia.rstar import comparison as longrun


@pytest.fixture(scope="module")
def comparison(sample, tracking):
    return rp.compare_with_affine(tracking, sample.curve, 12, jobs=1)


def test_surveys_make_the_affine_model_the_linear_regression(comparison):
    table = comparison.table()
    alone, anchored = table.loc["yields_only"], table.loc["with_surveys"]
    assert anchored["rmse_from_linear_bp"] < 15 < alone["rmse_from_linear_bp"]
    assert anchored["band_width_bp"] < alone["band_width_bp"] / 2


def test_the_regression_compared_is_the_papers(comparison, fit):
    compared = comparison.expectations["nonlinear"]
    np.testing.assert_allclose(compared, fit.estimates["nominal"][compared.index])


def test_the_expectation_is_the_mean_of_the_models_own_path(comparison):
    for name, affine in comparison.fits.items():
        path = affine.expected_path(10, maturity=0.25)["expected"]
        assert comparison.expectations[name].iloc[-1] == pytest.approx(path.iloc[60:120].mean())


def test_a_draw_is_built_from_runs_of_sixty_actual_residuals(comparison):
    affine = comparison.fits["yields_only"]
    drawn = affine.model.fix(
        affine.params, longrun._resample_curve(affine, np.random.default_rng(0))
    )

    def residuals(fit):
        x = fit.factors().to_numpy()
        return x[1:] - affine.dynamics.drift - x[:-1] @ affine.dynamics.transition.T

    actual = residuals(affine) - residuals(affine).mean(axis=0)
    gaps = np.abs(residuals(drawn)[:, None] - actual).sum(axis=2)
    assert gaps.min(axis=1).max() < 1e-6
    breaks = np.flatnonzero(np.diff(gaps.argmin(axis=1)) % len(actual) != 1) + 1
    assert breaks.tolist() == [60, 120, 180, 240, 300]


def test_a_curve_of_only_the_regressors_gives_the_reason(fit):
    with pytest.raises(rp.DataError, match="a maturity beside the regressors"):
        rp.compare_with_affine(fit, fit.curve)


def test_a_short_curve_is_refused(sample, fit):
    with pytest.raises(rp.DataError, match="ten years"):
        rp.compare_with_affine(fit, sample.curve.between(2020))
