"""Replace the builds of Vega and Vega-Lite that reports embed by the makers' own, from npm.

Keep Vega-Lite at the minor version that Altair writes (`altair.SCHEMA_VERSION`), so that a chart
is drawn alike on the page and in exports. Afterwards, run the tests in tests/report.
"""

import subprocess
import tarfile
import tempfile
from pathlib import Path

VERSIONS = {"vega": "6.4.0", "vega-lite": "6.4.3"}
VENDOR = Path(__file__).parents[1] / "src" / "riskpremia" / "report" / "vendor"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, version in VERSIONS.items():
            subprocess.run(["npm", "pack", "--silent", f"{name}@{version}"], cwd=folder, check=True)
            wanted = {f"build/{name}.min.js": f"{name}.min.js", "LICENSE": f"{name}.LICENSE"}
            with tarfile.open(Path(folder) / f"{name}-{version}.tgz") as package:
                for member, target in wanted.items():
                    (VENDOR / target).write_bytes(package.extractfile(f"package/{member}").read())


if __name__ == "__main__":
    main()
