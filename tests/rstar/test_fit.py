import numpy as np
import pandas as pd
import pytest

import riskpremia as rp


@pytest.mark.parametrize("bandwidths", ["averaged", "linear", (1.0, np.inf, 0.5)])
def test_saving_keeps_everything(sample, tmp_path, bandwidths):
    fit = rp.NaturalRateModel(bandwidths=bandwidths).fit(sample.curve, sample.surveys)
    fit.save(tmp_path / "model.json")
    loaded = rp.load(tmp_path / "model.json")
    assert loaded.model == fit.model
    pd.testing.assert_frame_equal(loaded.estimates, fit.estimates, rtol=1e-12)
    pd.testing.assert_frame_equal(loaded.horizons, fit.horizons)
    assert repr(loaded) == repr(fit)


@pytest.mark.parametrize("method", ["tracking", "paper"])
def test_updating_equals_evaluating_the_whole_sample(sample, method):
    model, curve, surveys = rp.NaturalRateModel(method=method), sample.curve, sample.surveys
    old = model.fit(curve.between(None, 2019), surveys.between(None, 2019))
    new = old.update(curve.between(2020), surveys)
    whole = model.fit(curve, surveys, estimate_end=2019)
    pd.testing.assert_frame_equal(new.estimates, whole.estimates)
    pd.testing.assert_frame_equal(new.horizons, whole.horizons)
    pd.testing.assert_frame_equal(new.estimates[:"2019"], old.estimates, rtol=1e-12)


def test_a_fit_cannot_be_edited_through_what_it_hands_out(sample):
    fit = rp.NaturalRateModel().fit(sample.curve.resample("monthly"), sample.surveys)
    saved, bands = fit.to_json(), fit.bands()
    fit.regressions["nominal"].sharpness[:] = 0
    fit.regressions["nominal"].design.yields[:] = 0
    fit.tracking.trackers["nominal"].means[:] = 0
    for frame in (fit.horizons, fit.regressors, fit.estimates):
        frame.iloc[:, -1] *= 2
    assert fit.to_json() == saved
    pd.testing.assert_frame_equal(fit.bands(), bands)


def test_updating_refuses_a_curve_without_the_regressors(sample, fit):
    with pytest.raises(rp.DataError, match="6m"):
        fit.update(sample.curve.select([2, 5, 10]))


def test_far_dates_are_marked_and_sane(fit):
    yields = pd.DataFrame([[4, 4.6, 4.8], [15, 14.5, 14], [-3, -2, -2]], columns=[0.5, 5, 10])
    estimates = fit.estimate(yields)
    assert estimates["extrapolated"].tolist() == [False, True, True]
    assert estimates["rstar"].between(-3, 6).all()
    assert fit.linear().estimate(yields)["extrapolated"].tolist() == [False, True, True]


def test_estimate_keeps_the_index_and_passes_gaps_through(fit):
    yields = fit.regressors.iloc[:3].set_axis(list("abc")).iloc[:, ::-1].copy()
    yields.iloc[1, 0] = np.nan
    rstar = fit.estimate(yields)["rstar"]
    assert np.isnan(rstar["b"])
    np.testing.assert_allclose(rstar[["a", "c"]], fit.estimates["rstar"].iloc[[0, 2]])


@pytest.mark.parametrize("scale", [0.01, 100])
def test_estimate_refuses_other_units(fit, scale):
    with pytest.raises(rp.DataError, match="percent"):
        fit.estimate(fit.regressors * scale)


def test_the_forward_rate_is_the_sum_of_its_parts(sample, fit):
    parts, yields = fit.decompose(), sample.curve.yields
    np.testing.assert_allclose(parts["forward"], (10 * yields[10.0] - 5 * yields[5.0]) / 5)
    np.testing.assert_allclose(parts.drop(columns="forward").sum(axis=1), parts["forward"])


def test_change_distribution_counts_from_each_lower_edge(fit):
    shares, changes = fit.change_distribution(), 100 * fit.estimates["rstar"].diff().dropna()
    assert shares.loc[0, "rstar"] == pytest.approx(changes.between(0, 1, "left").mean())
    assert shares["rstar"].sum() == pytest.approx(1, abs=0.01)


def test_the_summary_counts_the_surveys(sample):
    model = rp.NaturalRateModel(bandwidths="leave-one-out")
    text = repr(model.fit(sample.curve, sample.surveys.between(2020)))
    assert "20 surveys of the short rate (2020 to 2024)" in text
    assert "erratic" in text and "simulated" in text and "extrapolated" in text
