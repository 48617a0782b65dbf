"""What the ACM model says of itself in the term premium report."""

from riskpremia.bonds.acm.fit import ACMFit
from riskpremia.results import Description


def describe(fit: ACMFit) -> Description:
    method = (
        "Adrian, Crump and Moench (2013) take the principal components of yields as factors, "
        "and estimate their dynamics and prices of risk by regressions on month-end data. No "
        "surveys enter."
    )
    return Description("acm", "ACM model", method)
