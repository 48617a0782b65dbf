"""Users' files through the whole of `termpremium`: conventions must not change the answer."""

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp


@pytest.fixture(scope="module")
def daily():
    return rp.samples.termpremium(start="2000-01-03", end="2019-12-31").curve.yields


@pytest.fixture(scope="module")
def monthly(daily):
    return daily.groupby(daily.index.to_period("M")).tail(1)


@pytest.fixture(scope="module")
def termpremium(command):
    return lambda out, *arguments: command("termpremium", *arguments, "--out", out, "--quiet")


@pytest.fixture(scope="module")
def premium(termpremium):
    def premium(folder, frame, *options):
        frame.to_csv(folder / "yields.csv")
        assert termpremium(folder, folder / "yields.csv", *options) == 0
        series = pd.read_csv(folder / "series.csv", index_col="date", parse_dates=True)
        assert np.isfinite(series.to_numpy()).all()
        return series["term_premium_10y"]

    return premium


@pytest.fixture(scope="module")
def answer(premium, monthly, tmp_path_factory):
    return premium(tmp_path_factory.mktemp("plain"), monthly)


@pytest.mark.parametrize(
    ("convert", "options"),
    [
        (lambda y: y / 100, ["--units", "decimal"]),
        (lambda y: 100 * np.expm1(y / 100), ["--compounding", "annual"]),
        (lambda y: 20000 * np.expm1(y / 200), ["--units", "bp", "--compounding", "semiannual"]),
    ],
)
def test_one_answer_under_any_convention(premium, tmp_path, monthly, answer, convert, options):
    assert (premium(tmp_path, convert(monthly), *options) - answer).abs().max() < 0.001


def test_undeclared_decimals_write_nothing(termpremium, tmp_path, monthly, capsys):
    (monthly / 100).to_csv(tmp_path / "yields.csv")
    assert termpremium(tmp_path / "out", tmp_path / "yields.csv") == 3
    assert "--units" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_guess_and_the_market_show_in_the_terminal(command, tmp_path, monthly, capsys):
    monthly.to_csv(tmp_path / "yields.csv")
    assert command("termpremium", tmp_path / "yields.csv", "--market", "jp", "--out", tmp_path) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "Term premium: Japan" in printed and "zero-coupon yields (see --quote)" in printed


def test_dropped_months_are_gaps(premium, tmp_path, monthly, answer):
    kept = np.arange(len(monthly)) % 5 != 2
    dropped = premium(tmp_path, monthly[kept])
    fit = rp.load(tmp_path / "model.json")
    blank = rp.Curve.from_arrays(
        monthly.index, monthly.columns, monthly[kept].reindex(monthly.index)
    )
    assert fit.model.fix(fit.params, blank).loglikelihood == pytest.approx(fit.loglikelihood)
    assert np.sqrt(((dropped - answer) ** 2).mean()) < 0.25


def test_daily_and_monthly_files_give_similar_premia(premium, tmp_path, daily, answer):
    assert np.sqrt(((premium(tmp_path, daily) - answer) ** 2).mean()) < 0.25


@pytest.mark.parametrize("case", ["nine years", "four maturities", "explosive", "constant"])
def test_hard_samples_give_a_sound_fit_or_a_reason(termpremium, tmp_path, monthly, case, capsys):
    frame = {
        "nine years": monthly[:108],
        "four maturities": monthly[[0.25, 2, 7, 10]],
        "explosive": monthly.add(0.2 * 1.02 ** np.arange(len(monthly)), axis=0),
        "constant": monthly * 0 + monthly.iloc[0],
    }[case]
    frame.to_csv(tmp_path / "yields.csv")
    if termpremium(tmp_path, tmp_path / "yields.csv") == 0:
        series = pd.read_csv(tmp_path / "series.csv", index_col="date")
        assert np.isfinite(series.to_numpy()).all()
        assert series["term_premium_10y"].abs().max() < 10
    else:
        assert capsys.readouterr().err.startswith("Error: ")
        assert not (tmp_path / "series.csv").exists()


def test_own_surveys_anchor_the_model_and_names_stay_text(premium, tmp_path, monthly):
    name = "=1+1<script>alert(1)</script>"
    rows = rp.samples.termpremium(start="2000-01-03", end="2019-12-31").surveys.rows
    rows.replace({"series": {"bill over 10 years": name}}).to_csv(tmp_path / "s.csv", index=False)
    frame = monthly.assign(**{"<img src=x>": 1.0})
    premium(tmp_path, frame, "--surveys", tmp_path / "s.csv")
    page = (tmp_path / "report.html").read_text()
    assert name in rp.load(tmp_path / "model.json").surveys.series
    assert "<script>alert" not in page and "<img src=x>" not in page
    assert "&lt;img src=x&gt;" in page and "240 dates" in page


@pytest.mark.parametrize(
    "pattern", ["ecb/*", "bundesbank/*", "boe/*", "us_treasury/daily-treasury-rates_1990_2022.csv"]
)
def test_publishers_files_need_no_options(termpremium, real_data, tmp_path, pattern):
    files = sorted((real_data / "formats").glob(pattern))
    assert termpremium(tmp_path, *files) == 0
    fit, curve = rp.load(tmp_path / "model.json"), rp.read_curve(files)
    assert fit.model.fit(curve, seed=1).loglikelihood == pytest.approx(fit.loglikelihood, abs=0.01)
    years = curve.maturities[curve.maturities <= 10]
    errors = pd.concat([fit.decompose(m)["fitted"] - curve.yields[m] for m in years])
    assert np.sqrt((errors**2).mean()) < 0.12
