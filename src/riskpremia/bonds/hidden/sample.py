"""Simulated yields with a partly hidden factor, for `hidden --sample`."""

import pandas as pd

from riskpremia.bonds.hidden.model import HiddenFactorModel
from riskpremia.bonds.hidden.parameters import paper_parameters
from riskpremia.bonds.hidden.premium import HiddenFactorSample

# This project's estimates on US yields from 1964 to 2007, in the order of Table 1.
# fmt: off
PARAMS = pd.Series(
    [
        5.994477448952415,
        0.41227204292590613, -1.058851371878518, 1.395085843570996,
        -1.267609839211218, 1.8918630222324282,
        1.008051110820738, 0.22837608866992506, -0.450789051695894,
        0.4797893168230874, -0.6325120055700478,
        -0.02635394314511221, 0.8386557431751971, 0.6236098535894984,
        -0.6494945812097412, 0.9876510956365244,
        0.008294951022126504, 0.017737697744188256, 0.7904806689072155,
        0.40707344466244944, -0.484435056242306,
        0.0003301787919600675, 0.0054674876441909385, -0.028409543429108147,
        0.9826895953667654, 0.2176776142906467,
        -0.00027298054731674654, 0.0006811637787910116, 0.004610839555386983,
        -0.02289645466813019, 1.014668247877494,
        1.0011081853158312, 0.3334846098605215, 0.12194802560030567,
        0.03614633055895343, 0.01550976718535987,
        0.1420724001076131, 0.07945412015779611,
        -0.07855849263059422, -0.3641999002859632, 0.9150720267190046,
        -2.112886497938295, 8.374979627231435,
        0.058990148090125163,
    ],
    paper_parameters(5).labels,
)
# fmt: on


def sample(seed: int = 0, *, months: int = 528) -> HiddenFactorSample:
    """Month-end yields from January 1964, drawn from known parameters, with the true factors.

    Parameters
    ----------
    seed
        Each gives another draw.
    months
        The length of the sample.
    """
    return HiddenFactorModel().simulate(PARAMS, months, seed=seed)
