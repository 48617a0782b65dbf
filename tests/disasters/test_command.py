import json

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.cli.app import main


def run(folder, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["disasters", "--out", str(folder), *map(str, arguments)])
    return ended.value.code


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_default_sets_the_paper_beside_the_model_as_printed_and_floored(tmp_path, capsys):
    assert run(tmp_path) == 0
    found, page = summary(tmp_path), (tmp_path / "report.html").read_text("utf-8")
    assert list(found["moments"]) == ["no_learning", "state_learning", "rational", "adaptive"]
    assert found["moments"]["rational"]["premium"] > 70
    assert found["moments"]["adaptive"]["premium"] is None
    assert found["moments"]["adaptive"]["riskfree_mean"] == pytest.approx(3.19, abs=0.1)
    assert found["adaptive_with_ceiling"]["moments"]["premium"] > 0
    floored = found["with_calibrated_floor"]
    assert floored["moments"]["rational"]["premium"] == pytest.approx(8.05, abs=0.3)
    for row, premium in {"Risk aversion 5.5": 4.96, "Leverage 3": 9.06}.items():
        assert floored["robustness"][row]["moments"]["premium"] == pytest.approx(premium, abs=0.5)
    printed = capsys.readouterr().out
    for words in ("Ours, calibrated floor", "Ours, equations as printed", "no finite price"):
        assert words in page
        assert words in printed
    (row,) = (line for line in printed.splitlines() if line.startswith("Rational learning"))
    ours = (each["moments"]["rational"]["premium"] for each in (floored, found))
    assert [float(x) for x in row.split()[2:]] == pytest.approx([8.05, *ours], abs=0.005)
    assert page.index("The equity premium, % a year") < page.index("Annual returns, %")
    assert pd.read_csv(tmp_path / "series.csv")["year"].tolist() == list(range(1, 21))


def test_file_options_and_consumption_give_what_python_gives(tmp_path):
    toml, file = tmp_path / "mine.toml", tmp_path / "spending.csv"
    toml.write_text("risk_aversion = 5\nies = 3\nseverity_floor = -0.1")
    levels = rp.samples.disasters()["consumption"]
    levels.rename("<b>Spending</b>").to_csv(file)
    options = ["--calibration", toml, "--set", "ies=1.5", "--severity-floor", -0.06, "--seed", 4]
    options += ["--consumption", file, "--start", 1940, "--sweep", "leverage=2", "--paths", 300]
    assert run(tmp_path, *options, "--no-robustness", "--export", "tex,xlsx") == 0

    solution = rp.DisasterModel(risk_aversion=5, ies=1.5, severity_floor=-0.06).solve()
    expected = solution.simulate(300, seed=4).moments
    assert summary(tmp_path)["moments"]["rational"] == pytest.approx(expected.to_dict())
    assert "with_calibrated_floor" not in summary(tmp_path)
    beliefs = pd.read_csv(tmp_path / "beliefs.csv", index_col="year")
    pd.testing.assert_frame_equal(beliefs, solution.along(levels.loc[1940:]), atol=1e-7)
    assert pd.read_csv(tmp_path / "sweep_leverage.csv")["premium"].item() < expected["premium"]
    assert "<b>Spending" not in (tmp_path / "report.html").read_text("utf-8")


def test_a_break_is_refused_and_if_kept_is_named(tmp_path, capsys):
    levels = rp.DisasterModel(entry_probability=0).simulate(50)["consumption"]
    levels[30:] *= 0.6
    levels.set_axis(levels.index + 1950).to_csv(tmp_path / "rebased.csv")
    options = ["--consumption", tmp_path / "rebased.csv", "--severity-floor", -0.065]
    assert run(tmp_path / "out", *options) == 3
    assert "in 1980" in capsys.readouterr().err
    assert run(tmp_path / "out", *options, "--keep-outliers", "--no-robustness", "--paths", 99) == 0
    assert any("in 1980" in caution for caution in summary(tmp_path / "out")["cautions"])


def test_the_answer_tells_a_disaster_from_a_boom():
    growth = pd.Series(0.022, range(1950, 1990))
    growth.loc[1960:1962], growth.loc[1975:1976] = -0.08, 0.12
    levels = np.exp(growth.cumsum()).rename("Spending")
    study = rp.DisasterModel(severity_floor=-0.065).study(levels, robustness=False, paths=50)
    page = rp.make_report(study).page
    assert "not in 1960-1962, and a lasting boom in 1975-1976." in page.answer
    assert page.title.endswith("Spending to 1989")


def test_sample_shows_the_truth(tmp_path):
    assert run(tmp_path, "--sample", "--severity-floor", -0.065, "--no-robustness") == 0
    assert summary(tmp_path)["simulated"]
    assert pd.read_csv(tmp_path / "beliefs.csv")["true_disaster"].sum() >= 3


def test_a_calibration_without_prices_says_why(tmp_path):
    assert run(tmp_path, "--set", "ies=0.5", "--no-robustness", "--paths", 100) == 0
    found = summary(tmp_path)
    assert set(found["moments"]["rational"].values()) == {None}
    assert "--severity-floor" in found["answer"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--severity-floor", "0.065"], "severity_floor"),
        (["--set", "ies"], "name and numbers"),
        (["--set", "ies=1,5"], "more than one value"),
        (["--sweep", "beta=0.9"], "no parameter 'beta'"),
        (["--paths", "1"], "paths"),
        (["--sample", "--consumption", "x.csv"], "only one"),
        (["--column", "C"], "--consumption"),
    ],
)
def test_bad_options_stop_before_anything_is_written(tmp_path, capsys, arguments, cause):
    assert run(tmp_path / "out", *arguments) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
