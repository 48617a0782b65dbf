"""Estimation on simulated data, other kinds of input, refusals, and updates."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

import riskpremia as rp
from riskpremia.inflation.measurements import by_year, comovement
from riskpremia.inflation.published import distances, published_split
from riskpremia.inflation.sample import PARAMS


def rmse(a, b):
    return ((a - b) ** 2).mean() ** 0.5


def as_breakevens(sample):
    nominal = sample.curve.interpolate([5, 10]).yields.loc[sample.real.dates]
    return sample.real.with_yields(nominal - sample.real.yields)


def test_the_parts_are_recovered(fit, sample, true):
    assert fit.loglikelihood > true.loglikelihood
    assert fit.convergence.agreed >= 3
    traded = slice(sample.real.dates[0], None)
    for part in fit.parts:
        assert rmse(fit.decompose()[part], sample.decompose()[part][traded]) < 0.2
    assert ((fit.params - sample.params) / fit.standard_errors).abs().max() < 4


def test_the_likelihood_is_the_dense_one(sample, data):
    short = {name: each.between("2015", "2018") for name, each in data.items()}
    fit = rp.InflationModel().fix(sample.params, **short)
    objective = fit._estimation_form.unaided.objective
    system, seen = objective.system(fit._theta), objective.observations
    lags = [np.linalg.matrix_power(system.transition, k) for k in range(seen.length)]
    apart, Z = seen.steps[:, None] - seen.steps, system.loadings[seen.rows]
    later = np.einsum("ai,abij,bj->ab", Z, np.array(lags)[apart], Z @ system.initial_covariance)
    covariance = np.where(apart >= 0, later, later.T) + np.diag(system.variances[seen.rows])
    dense = multivariate_normal(system.intercepts[seen.rows], covariance).logpdf(seen.values)
    assert fit.loglikelihood == pytest.approx(dense, abs=1e-5)


def test_the_regression_finds_how_prices_move_with_yields():
    params = pd.Series({**PARAMS, "price_shock[10y]": 1.0, "yield_error_sd": 0.001})
    drawn = rp.samples.inflation(start="1800", every="W-WED", params=params)
    slopes, covariance = comovement(drawn.curve, drawn.prices, np.array([3, 24, 120]))
    errors = np.sqrt(np.diag(covariance))
    assert errors.max() < 0.1
    assert (np.abs(slopes - params.filter(like="price_shock")) < 3 * errors).all()


def test_breakevens_give_much_the_same_split(fit, sample, data):
    other = rp.InflationModel().fit(**data | {"real": None}, breakevens=as_breakevens(sample))
    assert rmse(other.decompose(), fit.decompose()).max() < 0.1


def test_one_indexed_maturity_is_enough(sample, data):
    fit = rp.InflationModel().fit(**data | {"real": sample.real.select([10])})
    assert "liquidity_pricing_speed" not in fit.params
    assert rmse(*(each.decompose()["liquidity_premium"]["2005":] for each in (fit, sample))) < 0.25


@pytest.mark.parametrize("every", ["W-FRI", "BME"])
def test_daily_nominal_yields_meet_coarser_real_ones_on_their_dates(every):
    daily = rp.samples.inflation(start="2019")
    real = rp.Curve(daily.real.yields.asfreq(every))
    fit = rp.InflationModel().fix(PARAMS, daily.curve, real=real, prices=daily.prices)
    assert fit.curve.frequency == real.frequency
    assert fit.indexed_errors["count"].min() >= len(real) - 1
    assert fit.indexed_errors["rmse_bp"].max() < 8


def test_without_indexed_yields_or_prices_nominal_yields_are_still_split(sample):
    fit = rp.InflationModel().fit(sample.curve, sample.surveys)
    assert "liquidity_premium" not in fit.decompose()
    assert rmse(*(each.decompose()["expected_inflation"] for each in (fit, sample))) < 0.1
    assert "no liquidity premium" in " ".join(rp.make_report(fit).page.cautions)


def test_the_inflation_factor_is_found_and_reported_beside_the_papers_form(tmp_path):
    own = {
        "inflation_factor_speed": 0.3,
        "inflation_factor_volatility": 0.7,
        "factor_correlation": -0.5,
    }
    drawn = rp.samples.inflation(start="2000", every="ME", params=pd.Series({**PARAMS, **own}))
    rp.InflationModel(inflation_factor=True).fit(
        drawn.curve, drawn.surveys, real=drawn.real, prices=drawn.prices
    ).save(tmp_path / "model.json")
    fit = rp.load(tmp_path / "model.json")
    with_it, without = (
        rmse(each.decompose(), drawn.decompose())["expected_inflation"]
        for each in (fit, fit.without_factor)
    )
    assert with_it < 0.7 * without
    assert fit.loglikelihood > fit.without_factor.loglikelihood + 10
    assert "paper_expected_inflation_10y" in rp.make_report(fit).series


def test_curves_of_the_wrong_kind_are_refused(sample, data):
    def labelled(curve, kind):
        return curve.with_source(replace(curve.source, kind=kind))

    nominal, model = sample.curve.between(sample.real.dates[0]), rp.InflationModel()
    real_curve = nominal.with_yields(nominal.values - 2.6)
    for wrong, message in [
        ({"curve": labelled(sample.curve, "real")}, "holds real yields"),
        ({"real": labelled(sample.real, "nominal")}, "holds nominal yields"),
        ({"real": nominal}, "all but the same"),
        ({"curve": real_curve, "real": nominal}, "Check that the curve is nominal"),
        ({"real": None, "prices": None, "surveys": None}, "Nothing says what inflation is"),
        ({"prices": sample.prices.between(None, "1995")}, "under 16 changes"),
    ]:
        with pytest.raises(rp.DataError, match=message):
            model.fit(**data | wrong)
    calm = sample.real.with_yields(np.full(sample.real.values.shape, 2.6))
    with pytest.raises(rp.DataError, match="look like breakevens"):
        model.fit(**data | {"real": calm})
    with pytest.raises(rp.EstimationError, match="indexed yields on 6 of"):
        model.fit(**data | {"real": sample.real.between("2025")})


def test_a_price_moves_nothing_until_it_is_released(true):
    levels = true.prices.levels
    levels.loc["2020-03":] *= 1.02
    moved = replace(true, prices=rp.PriceIndex(levels)).decompose() - true.decompose()
    assert moved["expected_inflation"].abs().gt(1e-9).idxmax() == pd.Timestamp("2020-04-30")


def test_a_forecast_for_years_under_way_is_net_of_published_prices(true):
    months = pd.date_range("2019", "2024", freq="MS")
    prices = rp.PriceIndex(pd.Series(np.exp(0.005 * np.arange(len(months))), months))  # 6% a year
    row = {"date": ["2021-11-15"], "variable": "inflation", "period": "2021-2030", "value": 2.5}
    surveys = rp.Surveys(pd.DataFrame(row).assign(series="inflation over 10 years"))
    (found,) = replace(true, prices=prices, surveys=surveys)._form.forecasts.itertuples()
    known = 8.5 / 12  # from January to the middle of September
    assert found.value - found.known == pytest.approx((25 - 6 * known) / (10 - known), abs=0.005)


def test_four_quarters_of_a_round_count_as_one_forecast():
    rows = pd.DataFrame({"period": ["2021Q1", "2021Q2", "2021Q3", "2021Q4", "2022Q1"]})
    rows = rows.assign(date="2021-02-12", variable="inflation", value=[3, 2.0, 2.2, 2.4, 2.6])
    (year,) = by_year(rp.Surveys(rows.assign(series=[*"ABCDE"]))).rows.itertuples()
    assert (year.series, year.value) == ("B to E", pytest.approx(2.3))
    assert year.end - year.start == pytest.approx(1, abs=0.01)


def test_a_saved_model_continues_without_moving_its_past(fit, data, tmp_path):
    fit.until("2020").save(tmp_path / "model.json")
    earlier = rp.load(tmp_path / "model.json")
    later = earlier.continued({name: each.between("2020-06") for name, each in data.items()})
    pd.testing.assert_frame_equal(later.decompose(), fit.decompose(), atol=1e-9)
    pd.testing.assert_frame_equal(earlier.decompose(), fit.decompose()[:"2020"], atol=1e-9)
    with pytest.raises(rp.DataError, match="without `breakevens`"):
        earlier.update(data["curve"], breakevens=data["real"])


def test_bootstrap_bands_are_as_wide_as_the_delta_methods(fit):
    draws = fit.bootstrap(20, jobs=1)
    for part in ("inflation_premium", "liquidity_premium"):
        widths = [np.diff(each.bands(part=part).iloc[-1, 1:])[0] for each in (draws, fit)]
        assert 0.7 < widths[0] / widths[1] < 1.4


def test_an_event_study_splits_moves_in_nominal_yields_alone(fit):
    responses = fit.yield_responses()
    assert "expected_inflation" in responses.labels
    assert "liquidity_premium" not in responses.labels


def test_the_us_split_is_near_the_boards(real_data):
    us = real_data / "us"
    fit = rp.InflationModel().fit(
        rp.us.curve(us), rp.us.surveys(us), real=rp.us.real_curve(us), prices=rp.us.prices(us)
    )
    gaps = distances(fit.decompose(), published_split(us))
    assert len(gaps) == 5
    assert gaps["rmse_bp"].max() < 28
    assert gaps["correlation"][["expected_inflation", "liquidity_premium"]].min() > 0.97
    assert fit.decompose()["liquidity_premium"].idxmax().to_period("Q") == pd.Period("2008Q4")


def test_an_update_refuses_curves_that_are_not_what_they_were(sample, data):
    """With a breakeven of 1, neither slip makes a jump that the real yields alone would show."""
    nominal, real = (data[name].yields for name in ("curve", "real"))
    nominal, real = (y - y.loc["2022-12-31", 10] + at for y, at in ((nominal, 3), (real, 2)))
    old = {"curve": rp.Curve(nominal[:"2022"]), "real": rp.Curve(real[:"2022"])}
    early, new = rp.InflationModel().fix(sample.params, **data | old), rp.Curve(nominal["2023":])
    real = real["2023":]
    assert early.update(new, real=rp.Curve(real)).real.dates[-1] == real.index[-1]
    same = new.yields.rename(columns={4.0: 5.0}).reindex_like(real)
    for wrong, cause in ((same, "given twice"), (same - real, "mixed up")):
        with pytest.raises(rp.DataError, match=cause):
            early.update(new, real=rp.Curve(wrong))
        early.update(new, real=rp.Curve(wrong, keep_outliers=True))
