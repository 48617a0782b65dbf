import io
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version

import numba
import pytest
from rich.console import Console

import riskpremia as rp
from riskpremia.cli import outputs


def test_help_imports_no_heavy_library():
    launch = [sys.executable, "-X", "importtime", "-m", "riskpremia", "--help"]
    done = subprocess.run(launch, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "numba", "altair", "scipy"}
    assert all(name in done.stdout for name in ("termpremium", "disasters", "update", "inspect"))


def test_version(command, capsys):
    assert command("--version") == 0
    assert capsys.readouterr().out == f"riskpremia {version('riskpremia')}\n"


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (PermissionError(13, "Permission denied", "x"), 1),
        (rp.OptionError("Cause."), 2),
        (rp.DataError("Cause."), 3),
        (rp.DownloadError("Cause."), 4),
        (rp.NoFinitePriceError("Cause."), 5),
        (rp.ModelFileError("Cause."), 6),
        (KeyboardInterrupt(), 130),
    ],
)
def test_each_failure_has_one_line_and_its_code(
    command, error, code, monkeypatch, capsys, tmp_path
):
    def fail(path):
        raise error

    monkeypatch.setattr(rp, "load", fail)
    assert command("update", "model.json", "--out", tmp_path / "out") == code
    printed = capsys.readouterr()
    assert (printed.out, len(printed.err.strip().splitlines())) == ("", 1)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("quiet", [False, True])
def test_a_terminal_shows_progress_unless_quiet(quiet, monkeypatch, tmp_path):
    screen = io.StringIO()
    terminal = Console(file=screen, force_terminal=True, force_interactive=True)
    monkeypatch.setattr(outputs, "_console", lambda stderr=False: terminal)
    with outputs.delivery("x", tmp_path, None, quiet):
        rp.replicate(lambda index, rng: {"x": index}, 3, label="Draws")
    assert ("Draws" in screen.getvalue()) != quiet


@pytest.mark.parametrize("quiet", [False, True])
def test_compiling_is_explained_once_unless_quiet(quiet, capsys, tmp_path):
    import_module("riskpremia.compiled")
    add_one = numba.njit(lambda x: x + 1)
    with outputs.delivery("x", tmp_path, None, quiet):
        assert (add_one(1), add_one(1.5)) == (2, 2.5)
    assert capsys.readouterr().out.count("on the first run only") == (not quiet)
    with outputs.delivery("x", tmp_path, None, quiet):
        add_one(2)
    assert capsys.readouterr() == ("", "")
