"""Charts as PNG, SVG and PDF files.

vl_convert draws them with a JavaScript engine that reserves a huge range of addresses, and aborts
the process where `ulimit -v` forbids that. So it runs in a process of its own: this module.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import Any

from riskpremia.errors import OptionError

IMAGE_FORMATS = ("png", "svg", "pdf")


def chart_images(specs: Sequence[dict[str, Any]], formats: Sequence[str]) -> list[dict[str, bytes]]:
    """Each chart's file in each format.

    Parameters
    ----------
    specs
        Vega-Lite specifications, as `Chart.to_vega_lite` gives them.
    formats
        Any of `IMAGE_FORMATS`.

    Raises
    ------
    OptionError
        If the engine cannot run.
    """
    import vl_convert

    engine = [sys.executable, "-P", "-m", __name__]
    drawn = subprocess.run(engine, input=json.dumps(specs), capture_output=True, text=True)
    if drawn.returncode:
        said = [line.strip("# ") for line in drawn.stderr.splitlines() if "rror" in line]
        raise OptionError(
            f"The charts could not be exported, as their drawing engine stopped"
            f"{f' ({said[-1][:200]})' if said else ''}. It cannot run under a limit on virtual "
            "memory. All other files are written: save the charts with the buttons in "
            "report.html, or lift `ulimit -v`."
        )
    convert: dict[str, Callable[[str], bytes]] = {
        "png": lambda svg: vl_convert.svg_to_png(svg, scale=2),
        "svg": str.encode,
        "pdf": vl_convert.svg_to_pdf,
    }
    return [{form: convert[form](svg) for form in formats} for svg in json.loads(drawn.stdout)]


if __name__ == "__main__":
    import vl_convert

    json.dump([vl_convert.vegalite_to_svg(spec) for spec in json.load(sys.stdin)], sys.stdout)
