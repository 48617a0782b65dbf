"""Run every command from a fresh, read-only install outside the checkout.

With no argument it installs a wheel built here; with one, that instead, such as git+file:///a/clone.
Run it with the Python of .venv, which has `build`.
"""

import json
import os
import stat
import subprocess
import sys
import tempfile
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
JOBS = {  # output folder: arguments
    "disasters": ["disasters", "--severity-floor", "-0.065"],
    "termpremium": ["termpremium", "--sample", "--export", "png,pdf,tex,xlsx"],
    "shadow": ["termpremium", "--sample", "--model", "shadow", "--start", "2010"],
    "scenarios": ["scenarios", "--sample", "--paths", "1000"],
    "hidden": ["hidden", "--sample"],
    "rstar": ["rstar", "--sample"],
    "inflation": ["inflation", "--sample"],
    "valuation": ["valuation", "--sample"],
}
YIELDS = "date,1y,10y\n2024-01-31,4.7,4.0\n2024-02-29,5.0,4.2\n2024-03-31,5.0,4.2\n"


def install(folder: Path, source: str | None) -> Path:
    if source is None:
        subprocess.run(
            [sys.executable, "-m", "build", "-o", folder, ROOT],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        source = str(next(folder.glob("*.whl")))
    venv.create(folder / "env", with_pip=True, symlinks=True)
    pip = [folder / "env/bin/pip", "install", "--quiet", "-c", ROOT / "constraints.txt", source]
    subprocess.run(pip, check=True)
    package = next(folder.glob("env/lib/*/site-packages/riskpremia"))
    for path in [package, *package.rglob("*")]:
        path.chmod(path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
    return package


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        package = install(folder, sys.argv[1] if len(sys.argv) > 1 else None)
        installed = set(package.rglob("*"))
        # Root ignores file modes, unless it gives up the right to.
        prefix = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        environment = {"PATH": os.environ["PATH"], "HOME": str(folder / "home")}

        def run(*arguments: str) -> None:
            command = [*prefix, folder / "env/bin/riskpremia", *arguments]
            subprocess.run(
                command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL
            )
            print("ran riskpremia", *arguments)

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda name: run(*JOBS[name], "--out", name), JOBS))
        (folder / "yields.csv").write_text(YIELDS)
        run("inspect", "yields.csv")
        run("update", "termpremium/model.json", "--sample", "--out", "update")
        saved = ROOT.glob("tests/studies/format_*/*.json")
        opening = "import sys, riskpremia as rp; [rp.load(path).summary() for path in sys.argv[1:]]"
        python = [*prefix, folder / "env/bin/python", "-c", opening, *saved]
        subprocess.run(python, cwd=folder, env=environment, check=True)
        for name in [*JOBS, "update"]:
            assert json.loads((folder / name / "summary.json").read_text()), name
            assert (folder / name / "report.html").stat().st_size > 10_000, name
        assert set(package.rglob("*")) == installed, "a command wrote into the install"


if __name__ == "__main__":
    main()
