"""The prior that premia are modest, and a judgement about the long run."""

from dataclasses import replace

import numpy as np
import pytest

import riskpremia as rp


@pytest.fixture(scope="module")
def truth():
    return rp.samples.termpremium(11, start="2005", every="ME")


@pytest.fixture(scope="module")
def fit(truth):
    return rp.AffineModel().fit(truth.curve)


def posterior(fit, params):
    """The log-likelihood, less the penalty as the manual writes it."""
    at = rp.AffineModel().fix(params, fit.curve)
    gaps = at.decompose(10)["term_premium"] - 0.2 * fit.curve.yields[10]
    scale = np.sqrt(12 * (fit.curve.yields[10].diff() ** 2).mean())
    return at.loglikelihood - 20 / 2 * ((gaps / scale) ** 2).mean()


def test_the_estimate_maximises_the_stated_posterior(fit):
    highest = posterior(fit, fit.params)
    for share in (-0.05, 0.05):  # towards plain maximum likelihood, and away
        assert posterior(fit, fit.params + share * (fit.plain_params - fit.params)) < highest


def test_the_fit_shows_what_plain_maximum_likelihood_gives(truth, fit):
    plain = rp.AffineModel(prior="none").fit(truth.curve)
    assert plain.prior is plain.without_prior is None
    assert fit.loglikelihood < plain.loglikelihood
    assert fit.without_prior.loglikelihood == pytest.approx(plain.loglikelihood, abs=0.01)
    premium = plain.decompose()["term_premium"].iloc[-1]
    summary = rp.make_report(fit).summary
    assert summary["term_premium_without_prior"] == pytest.approx(premium, abs=0.02)


def test_only_a_long_record_of_long_range_surveys_replaces_the_prior(truth):
    def prior(surveys, choice="auto"):
        return rp.AffineModel(prior=choice).fit(truth.curve, surveys, covariance=False).prior

    assert prior(truth.surveys) is None
    assert prior(truth.surveys, "modest")
    assert prior(truth.surveys.between("2020"))
    assert prior(truth.surveys.select(["bill in 2 quarters", "bill in 4 quarters"]))


def test_the_prior_suits_rates_of_any_size(truth, fit):
    tripled = rp.AffineModel().fit(truth.curve.with_yields(3 * truth.curve.values))
    own, larger = (each.bands().iloc[:, :2] for each in (fit, tripled))
    assert np.abs(larger / 3 - own).mean().max() < 0.1


@pytest.mark.parametrize("rate", [2.0, 5.0])
def test_a_firm_judgement_sets_the_long_run_and_its_band(truth, rate, tmp_path):
    fit = rp.AffineModel().fit(truth.curve, long_run=(rate, 0.05))
    expected, lower, upper = fit.bands((5, 10), part="expected").iloc[-1]
    assert expected == pytest.approx(rate, abs=0.02)
    assert 2 * 1.6 * 0.05 < upper - lower < 2 * 3 * 0.05
    fit.save(tmp_path / "model.json")
    assert rp.load(tmp_path / "model.json").bands().equals(fit.bands())


@pytest.mark.parametrize("long_run", [2.0, (2.0, 0), (np.nan, 1), (1, 2, 3)])
def test_an_impossible_judgement_is_refused(truth, long_run):
    with pytest.raises(rp.OptionError, match="long_run"):
        rp.AffineModel().fit(truth.curve, long_run=long_run)


def variance(fit, maturity=10):
    bands = fit.bands(maturity)
    return ((bands.iloc[:, 2] - bands.iloc[:, 0]) / 1.6449) ** 2


def test_full_bands_add_the_anchors_error_and_sampling_bands_the_small_sample_factor(fit):
    sampling = replace(fit, model=rp.AffineModel(uncertainty="sampling"))
    known = variance(replace(fit, covariance=None))
    factor = 1.3 * (1 + (5.5 / 20.41) ** 2)
    added = variance(fit) - known - (variance(sampling) - known) / factor**2
    yearly_change = np.sqrt(12 * (fit.curve.yields[10].diff() ** 2).mean())
    assert added.mean() ** 0.5 == pytest.approx(yearly_change / 2, rel=0.01)
    assert variance(fit, 1).mean() < variance(fit).mean() / 4


def test_bands_hold_the_truth_although_the_surveys_are_biased():
    shares = {"full": [], "sampling": []}
    for seed in range(8):
        truth = rp.samples.termpremium(seed, every="ME")
        rows = truth.surveys.rows
        bias = 0.35 * (-1) ** seed * (rows["end"] > 5)
        biased = truth.surveys.with_values(rows["value"] + bias)
        fit = rp.AffineModel().fit(truth.curve, biased, start=truth.params)
        for name, share in shares.items():
            _, lower, upper = replace(fit, model=rp.AffineModel(uncertainty=name)).bands().T.values
            share.append(truth.decompose()["term_premium"].between(lower, upper).mean())
    assert np.mean(shares["sampling"]) < 0.6 < 0.85 < np.mean(shares["full"])


def test_bootstrap_bands_allow_for_the_anchor_too(fit):
    own, drawn = (
        b.iloc[:, 2] - b.iloc[:, 0] for b in (fit.bands(), fit.bootstrap(30, jobs=1).bands())
    )
    assert drawn.mean() / own.mean() == pytest.approx(1, abs=0.2)
