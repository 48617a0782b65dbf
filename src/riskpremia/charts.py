"""Altair charts of each model's results. `chart.save("name.png")` also writes SVG and PDF."""

import lazy_loader

_CHARTS = {
    "bonds.hidden.report.charts": [
        "factor_loadings",
        "hidden_component",
        "hidden_responses",
        "risk_premium_factor",
        "sharpe_ratios",
    ],
    "bonds.report.charts": [
        "change_since",
        "decomposition",
        "expected_path",
        "fan",
        "survey_fit",
        "term_premium",
    ],
    "bonds.report.study_charts": ["model_comparison", "model_spread", "real_time_premium"],
    "disasters.report.charts": ["disaster_beliefs", "disaster_returns", "disaster_sweep"],
    "rstar.report.charts": [
        "affine_comparison",
        "event_day",
        "event_responses",
        "forward_split",
        "linear_natural_rate",
        "natural_rate",
        "natural_rate_changes",
        "natural_rate_in_real_time",
        "other_natural_rates",
    ],
    "valuation.report.charts": [
        "expectation",
        "market_overlay",
        "market_ranking",
        "ratio_decomposition",
        "rival_optima",
        "scattered_optima",
    ],
}

__getattr__, __dir__, __all__ = lazy_loader.attach("riskpremia", submod_attrs=_CHARTS)
