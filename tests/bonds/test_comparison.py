import json

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.cli.app import main


@pytest.fixture(scope="module")
def truth():
    return rp.samples.termpremium(0, start="2000", end="2011-12-31", every="ME")


def test_models_and_published_series_share_one_definition(truth, tmp_path):
    acm = rp.ACMModel().fit(truth.curve)
    (tmp_path / "us").mkdir()
    (tmp_path / "published").mkdir()
    as_published = acm.decompose(10)["term_premium"].rename("ACMTP10")
    as_published.to_csv(tmp_path / "published" / "acm_published_monthly.csv")
    published = rp.published_premia(tmp_path / "us")
    comparison = rp.compare(truth.curve, truth.surveys, published=published, jobs=1)

    premia = comparison.premia
    included = as_published + acm.decompose(10)["convexity"]
    np.testing.assert_allclose(premia["acm"], included)
    np.testing.assert_allclose(
        premia["spread"], np.ptp(premia[["survey", "yields", "acm"]], axis=1)
    )
    assert comparison.distances().loc[("New York Fed (ACM)", "acm"), "rmse_bp"] < 1e-6
    later = rp.AffineModel().fit(truth.curve.between("2002")).decompose(10)["term_premium"]
    assert comparison.sensitivity.loc[2002, "yields"] == pytest.approx(later.iloc[-1])
    assert comparison.sensitivity.loc[2000, "acm"] == pytest.approx(included.iloc[-1])


def test_a_model_that_fails_is_named_and_the_others_stand(truth):
    comparison = rp.compare(truth.curve.resample("quarterly"), truth.surveys, jobs=1)
    assert list(comparison.fits) == ["survey", "yields"]
    assert "monthly" in comparison.failures["acm"]


def test_the_command_adds_both_studies(truth, tmp_path):
    truth.curve.yields.rename(columns="{:g}y".format).to_csv(tmp_path / "curve.csv")
    out = tmp_path / "out"
    options = ["--model", "acm", "--compare", "--real-time", "--jobs", "1", "--out", str(out)]
    with pytest.raises(SystemExit) as stop:
        main(["termpremium", str(tmp_path / "curve.csv"), *options])
    assert not stop.value.code
    summary = json.loads((out / "summary.json").read_text())
    series, history = (pd.read_csv(out / name).iloc[-1] for name in ("series.csv", "real_time.csv"))
    assert summary["comparison"]["latest"]["acm"] == pytest.approx(series["term_premium_10y"])
    assert history["term_premium"] == pytest.approx(series["term_premium_10y"])
    page = (out / "report.html").read_text()
    assert "Would other models agree?" in page
    assert "Out-of-sample forecast errors" in page
