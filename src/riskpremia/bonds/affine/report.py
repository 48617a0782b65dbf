"""What the affine model says of itself in the term premium report."""

from riskpremia.bonds.affine.fit import AffineFit
from riskpremia.report.page import long_date
from riskpremia.results import Description


def describe(fit: AffineFit) -> Description:
    method = (
        "A Gaussian no-arbitrage model prices every yield from a few factors, which a Kalman "
        "filter infers. "
    )
    facts = {
        "loglikelihood": fit.loglikelihood,
        "estimate_end": fit.estimate_end,
        "convergence": fit.convergence.starts.to_dict("records"),
    }
    if anchored := fit.surveys is not None:
        method += (
            "Following Kim and Orphanides (2012) and Kim and Wright (2005), survey forecasts "
            "of the 3-month yield are noisy readings of the model's expectations. Each enters "
            "on the day of its release, and each series has its own estimated error. "
        )
        facts["survey_errors"] = fit.survey_errors
    dates = "Wednesdays" if fit.curve.frequency == "daily" else "data"
    method += (
        f"The parameters are for the {dates} up to {long_date(fit.estimate_end)}, where the "
        f"log-likelihood is {fit.loglikelihood:,.2f} ({fit.convergence})."
    )
    cautions = []
    if len(fit.convergence.finished) > 1 >= fit.convergence.agreed:
        cautions.append(
            f"Only {fit.convergence}, so a better one may exist. Try another `seed`, or fewer "
            "`factors`."
        )
    name, title = ("survey", "Survey-anchored") if anchored else ("yields", "Yields-only")
    return Description(name, f"{title} model", method, cautions, facts)
