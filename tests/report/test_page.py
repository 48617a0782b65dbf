from datetime import date

import pytest

from riskpremia.data.source import SIMULATED, Source
from riskpremia.report.page import page_title


@pytest.mark.parametrize(
    ("source", "about"),
    [
        (Source("Bank, table 1", ("a.csv",), market="Utopia"), "Utopia (Bank), "),
        (Source("Utopia AAA curve, Bank", market="Utopia"), "Utopia AAA curve, "),
        (Source("Yields from file", ("gilts.csv",)), "gilts.csv, "),
        (Source("User's file", ("a", "b", "c"), market="Leeds"), "Leeds (a and 2 more files), "),
        (Source(market="Leeds"), "Leeds, "),
        (Source(), ""),
        (SIMULATED, "Simulated data, "),
    ],
)
def test_a_title_names_what_is_known_of_the_market_and_the_data(source, about):
    assert page_title("Premium", source, date(2025, 3, 3)) == f"Premium: {about}3 March 2025"
