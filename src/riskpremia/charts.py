"""Altair charts of each model's results. `chart.save("name.png")` also writes SVG and PDF."""

import lazy_loader

from riskpremia.families import families

_CHARTS = {module: names for each in families().values() for module, names in each.charts.items()}

__getattr__, __dir__, __all__ = lazy_loader.attach("riskpremia", submod_attrs=_CHARTS)
