"""Run the tests in .venv-lowest, with each dependency at the floor that pyproject.toml states.

Use Python 3.11: old releases have no wheels for newer ones. Further arguments go to pytest.
"""

import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".venv-lowest"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main() -> int:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = [*project["dependencies"], *project["optional-dependencies"]["cluster"]]
    pins = [need.replace(">=", "==") for need in needs]
    if not PYTHON.exists():
        venv.create(FOLDER, with_pip=True, symlinks=os.name != "nt")
    install = ["pip", "install", "--quiet", "--only-binary", ":all:", *pins, "-e", ".[test]"]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    for step in (install, ["pytest", *sys.argv[1:]]):
        if code := subprocess.call([PYTHON, "-m", *step], cwd=ROOT, env=environment):
            return code
    return 0


if __name__ == "__main__":
    sys.exit(main())
