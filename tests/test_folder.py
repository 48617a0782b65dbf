import hashlib
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskpremia as rp
from riskpremia.folder import MANIFEST, own_files, replace_together

NAMES = ["series.csv", "summary.json", "real_time.csv", "charts/a.png", "tables/a.tex"]
SIMULATED = {"summary.json": b'{"simulated": true}'}


def contents(folder):
    found = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)


@given(st.lists(st.dictionaries(st.sampled_from(NAMES), st.binary(max_size=2)), min_size=1))
def test_a_folder_holds_the_last_run_and_the_users_files(tmp_path_factory, runs):
    folder, mine = tmp_path_factory.mktemp("out"), {"notes.csv": b"1", "charts/mine.png": b"2"}
    put(folder, mine)
    for files in runs:
        replace_together(folder, files)
    assert contents(folder) == runs[-1] | mine
    assert own_files(folder).keys() == runs[-1].keys()
    assert (folder / "tables").exists() == ("tables/a.tex" in runs[-1])


def test_an_output_that_the_user_edited_is_not_removed(tmp_path):
    replace_together(tmp_path, {"real_time.csv": b"ours", "series.csv": b"1"})
    put(tmp_path, {"real_time.csv": b"ours, with my notes"})
    replace_together(tmp_path, {"series.csv": b"2"})
    assert contents(tmp_path) == {"real_time.csv": b"ours, with my notes", "series.csv": b"2"}


def test_a_manifest_cannot_name_files_elsewhere(tmp_path):
    folder, digest = tmp_path / "out", hashlib.sha256(b"mine").hexdigest()
    put(tmp_path, {"data.csv": b"mine", "out/x": b""})
    (folder / "up").symlink_to(tmp_path)
    names = ["../data.csv", tmp_path / "data.csv", "up/data.csv", "", "\0"]
    (folder / MANIFEST).write_text("".join(f"{digest}  {name}\n" for name in names))
    replace_together(folder, {"series.csv": b"1"})
    assert (tmp_path / "data.csv").read_bytes() == b"mine"


@pytest.mark.parametrize("open_file", ["series.csv", "summary.json", "real_time.csv"])
def test_a_file_open_elsewhere_is_named_and_the_old_set_stays(tmp_path, monkeypatch, open_file):
    old = dict.fromkeys(NAMES, b"old")
    replace_together(tmp_path, old)

    def as_on_windows(operation):
        def refusing(*paths):
            if Path(paths[-1]) == tmp_path / open_file:
                raise PermissionError(13, "Access is denied")
            return operation(*paths)

        return refusing

    monkeypatch.setattr(Path, "replace", as_on_windows(Path.replace))
    monkeypatch.setattr(Path, "unlink", as_on_windows(Path.unlink))
    with pytest.raises(PermissionError, match=f"{open_file}.*Excel"):
        replace_together(tmp_path, dict.fromkeys(["new.csv", "series.csv", "summary.json"], b"new"))
    assert contents(tmp_path) == old
    assert own_files(tmp_path).keys() == old.keys()


@pytest.mark.parametrize("files", [SIMULATED, SIMULATED | {"model.json": b"{}"}])
def test_simulated_results_spare_a_real_model_and_replace_a_simulated_one(tmp_path, files):
    real = {"model.json": b'{"source":{"simulated":false}}'}
    replace_together(tmp_path, real)
    with pytest.raises(rp.OptionError, match="estimated on real data"):
        replace_together(tmp_path, files)
    assert contents(tmp_path) == real
    replace_together(tmp_path, {"model.json": b'{"source":{"simulated":true}}'})
    replace_together(tmp_path, files)
    assert contents(tmp_path) == files


def test_results_without_a_model_spare_a_real_one(tmp_path):
    real = {"model.json": b'{"source":{"simulated":false}}'}
    replace_together(tmp_path, real)
    with pytest.raises(rp.OptionError, match="no model to take its place"):
        replace_together(tmp_path, {"series.csv": b"1"})
    assert contents(tmp_path) == real


def test_files_of_the_first_release_are_known_without_a_manifest(tmp_path):
    ours = {
        "summary.json": b'{\n  "written_by": "riskpremia 0.1.0",',
        "report.html": b"<figcaption><strong>Then &amp; now</strong><summary><strong>Fit<",
        "real_time.csv": b"date,fitted,term_premium\n",
        "charts/then-now.png": b"\x89PNG",
        "tables/fit.tex": b"",
    }
    mine = {
        "forecasts.csv": b"date,variable,horizon,value\n",  # our name, but other columns
        "comparison.csv": b"date,survey,spread\n",  # ours, but edited since
        "charts/mine.png": b"\x89PNG",
    }
    put(tmp_path, ours | mine)
    later = (tmp_path / "summary.json").stat().st_mtime + 60
    os.utime(tmp_path / "comparison.csv", (later, later))
    assert own_files(tmp_path).keys() == ours.keys()
    put(tmp_path, {"summary.json": b'{"written_by": "me"}'})
    assert not own_files(tmp_path)


def test_a_run_that_is_killed_leaves_no_file_of_ours_unlisted(tmp_path, monkeypatch):
    replace_together(tmp_path, dict.fromkeys(NAMES, b"old"))
    rename, snapshots = Path.replace, []

    def watched(draft, target):
        rename(draft, target)
        snapshots.append((own_files(tmp_path).keys(), contents(tmp_path).keys()))

    monkeypatch.setattr(Path, "replace", watched)
    replace_together(tmp_path, dict.fromkeys(["series.csv", "new.csv"], b"new"))
    assert len(snapshots) == 3
    for listed, present in snapshots:
        assert listed == {name for name in present if not name.startswith(".")}
