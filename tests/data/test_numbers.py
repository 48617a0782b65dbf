import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskpremia.data.parsing.numbers import parse_numbers
from riskpremia.errors import CellError


def numbers(*texts, **options):
    return parse_numbers(pd.Series(texts, dtype="str"), **options).tolist()


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=6),
    st.sampled_from([("", "."), (",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")]),
)
def test_any_separators(cents, marks):
    values = [cent / 100 for cent in cents if cent not in (-99999, -99900, -999900, -9999)]
    texts = [f"{value:,.2f}".translate({44: marks[0], 46: marks[1]}) for value in values]
    assert numbers(*texts) == values


def test_signs_percents_and_missing_marks():
    assert numbers("−0.5", "+1.5 %", "2e-1", "２.５") == [-0.5, 1.5, 0.2, 2.5]
    assert np.isnan(numbers("", ".", "ND", "n/a", "#N/A", "-999.99", "NaN", "-")).all()


def test_a_comma_before_three_digits_is_never_guessed():
    with pytest.raises(CellError, match="thousands"):
        numbers("1,234", "2,345", table_mark=lambda: None)
    assert numbers("1,234", "2,345", thousands=False) == [1.234, 2.345]
    assert numbers("1,234", "0,987") == [1.234, 0.987]
    assert numbers("1,234", "987") == [1234, 987]


@pytest.mark.parametrize("wrong", ["inf", "1e999", "4.5e", "about 2", "#DIV/0!", "1.2.3", "4 5"])
def test_the_wrong_cell_is_found(wrong):
    with pytest.raises(CellError) as caught:
        numbers("1", "", wrong)
    assert caught.value.position == 2
