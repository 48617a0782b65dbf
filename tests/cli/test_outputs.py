import json
import shutil

import pytest

import riskpremia as rp

QUICK = ("--model", "yields", "--factors", "2", "--start", "2010", "-q")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    (tmp_path / "fd").mkdir()
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("given", ["fd", "fd/*.csv", "fd/../fd/series.csv"])
def test_an_input_is_never_replaced(command, own_data, tmp_path, capsys, given):
    shutil.copy(own_data / "yields.csv", "fd/series.csv")
    assert command("termpremium", given, "--out", "fd", *QUICK) == 2
    assert "would replace the input" in capsys.readouterr().err
    assert (tmp_path / "fd/series.csv").read_bytes() == (own_data / "yields.csv").read_bytes()


def test_outputs_beside_the_inputs_are_not_read_back(command, own_data, tmp_path, capsys):
    shutil.copy(own_data / "yields.csv", "fd")
    assert command("termpremium", "fd", "--out", "fd", "--export", "xlsx", *QUICK) == 0
    first = (tmp_path / "fd/series.csv").read_bytes()
    assert command("termpremium", "fd/tables.xlsx", "--out", "fd", *QUICK) == 2
    assert command("termpremium", "fd", "--out", "fd", *QUICK) == 0
    assert (tmp_path / "fd/series.csv").read_bytes() == first
    assert not (tmp_path / "fd/tables.xlsx").exists()
    assert rp.read_curve("fd/*.csv").source.files == ("yields.csv",)

    assert command("termpremium", "--sample", "--out", "fd", *QUICK) == 2
    assert "estimated on real data" in capsys.readouterr().err
    assert not json.loads((tmp_path / "fd/summary.json").read_text())["simulated"]


@pytest.mark.parametrize(
    "run",
    [
        "disasters",
        "termpremium --sample --start 2990",
        "valuation absent.csv --by region",
        *(f"{name} --sample --start 2990" for name in ("hidden", "rstar", "valuation")),
    ],
)
def test_a_real_models_folder_is_refused_before_any_work(command, tmp_path, capsys, run):
    (tmp_path / "fd/model.json").write_text('{"simulated":false}')
    assert command(*run.split(), "--out", "fd") == 2
    assert "estimated on real data" in capsys.readouterr().err
