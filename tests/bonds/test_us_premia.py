"""The US estimates against the official series, which they never see."""

import numpy as np
import pytest

import riskpremia as rp


@pytest.fixture(scope="module")
def us(real_data):
    return rp.us.curve(real_data / "us"), rp.us.surveys(real_data / "us")


@pytest.fixture(scope="module")
def official(real_data):
    return {
        series.model: series.premium for series in rp.published_premia(real_data / "us").values()
    }


def rmse_bp(errors):
    return 100 * np.sqrt((errors**2).mean())


def test_ten_seeds_agree_and_track_the_board(us, official):
    fits = [rp.AffineModel().fit(*us, seed=seed) for seed in range(10)]
    assert np.ptp([fit.loglikelihood for fit in fits]) < 0.01
    premium = fits[0].decompose(10)["term_premium"]
    assert rmse_bp(premium - official["survey"]) < 17


def test_ten_years_from_each_release_track_the_board_as_the_reference_run_did(us, official):
    """The yardstick was set with BILL10 read so, and not over its calendar years."""
    curve, rows = us[0], us[1].rows
    rows.loc[rows["series"] == "BILL10", ["start", "end"]] = 0.0, 10.0
    premium = rp.AffineModel().fit(curve, rp.Surveys.from_rows(rows)).decompose()["term_premium"]
    assert rmse_bp(premium - official["survey"]) < 15.5
    assert premium.corr(official["survey"]) >= 0.99


def test_euro_area_expectations_fall_as_rates_go_negative(real_data):
    expected = rp.AffineModel().fit(rp.markets.curve("ea", real_data)).decompose()["expected"]
    assert expected["2020-12-30"] < expected["2013-12-30"] - 0.5


@pytest.mark.parametrize("year", ["2013", "2019", "2022"])
def test_earlier_estimates_filtered_on_track_the_board(us, official, year):
    premium = rp.AffineModel().fit(*us, estimate_end=year).decompose(10)["term_premium"]
    assert rmse_bp(premium - official["survey"]) < 29


def test_acm_reproduces_the_new_york_fed(real_data, official):
    premium = rp.ACMModel().fit(rp.us.acm_curve(real_data / "us")).decompose(10)["term_premium"]
    assert (premium - official["acm"]).count() > 770
    assert rmse_bp(premium - official["acm"]) < 2


def test_four_to_six_factors_each_fit_better(real_data):
    curve = rp.read_curve(real_data / "curves" / "gsw_monthend_1m_120m.csv").between("1990")
    fits = [rp.AffineModel(factors, prior="none").fit(curve) for factors in (4, 5, 6)]
    assert all(fit.convergence.agreed >= 3 for fit in fits)
    assert np.diff([fit.loglikelihood for fit in fits]).min() > 0


def test_a_zigzagging_curve_is_refused_and_the_remedy_works(real_data):
    curve = rp.read_curve(real_data / "curves" / "gsw_monthend_1m_120m.csv").between("1964", "1983")
    years = (0.25, 0.5, 1, 2, 3, 5, 7, 10)  # the first is extrapolated, and noisy, in those years
    with pytest.raises(rp.EstimationError, match=r"zigzags.*shortest yield"):
        rp.AffineModel(maturities=years).fit(curve)
    assert rp.AffineModel(maturities=years[1:]).fit(curve).decompose(1)["term_premium"].min() > -1
