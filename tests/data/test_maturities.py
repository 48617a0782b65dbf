import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskpremia as rp
from riskpremia.data.maturities import bare_years, maturity_label, parse_maturities
from tests.data.made import yields


def read(labels, **options):
    frame = yields().iloc[:, : len(labels)].set_axis(labels, axis=1)
    return rp.Curve(frame, **options).maturities.tolist()


@pytest.mark.parametrize(
    ("label", "years"),
    [
        *(
            (label, 0.25)
            for label in ("3M", "3 Mo", "m3", "0.25", "13 wk", "91d", "DGS3MO", "DTB3")
        ),
        *((label, 10) for label in ("10Y", "y10", "10 Yr", "SVENY10", "DGS10", "US 10-year yield")),
        ("1.5 Month", 0.125),
        ("1,5 Jahre", 1.5),
        ("YC.B.U2.EUR.4F.G_N_A.SV_C_YM.SR_1Y6M", 1.5),
        ("RIFLGFCM06_N.B", 0.5),
        ("RIFLGFCY07_N.B", 7),
        ("BBSIS.D.I.ZST.ZI.EUR.S1311.B.A604.R005X.R.A.A._Z._Z.A", 0.5),
        ("ZC025YR", 0.25),
        ("y30", 30),
    ],
)
def test_labels_as_people_write_them(label, years):
    assert read([label]) == [years]


def test_forwards_spreads_and_strangers_are_left_out():
    assert read(["2y", "5y5y", "10y forward", "10Y-2Y", "x1"]) == [2]
    assert read(["SVENY02", "SVENF10", "SVEN1F04", "ACMTP10", "IF_10Y"]) == [2]


@pytest.mark.parametrize(
    "labels",
    [
        (3, 6, 12, 24),
        (3.0, 6.0, 12.0, 24.0),
        (1, 3, 6, 12),
        (12, 24, 36, 48),
        (3, 6, 1, 2, 10),
        (30, 90, 180, 360),
        ("y3", "y6", "y12", "y24"),
    ],
)
def test_bare_maturities_that_could_be_either_are_refused(labels):
    with pytest.raises(rp.DataError, match="`maturity_unit"):
        read(labels)


def test_bare_maturities_that_are_clear_or_declared():
    assert read([1, 2, 5, 10, 30]) == [1, 2, 5, 10, 30]
    assert read([0.083, 0.5, 12, 24]) == [1 / 12, 0.5, 12, 24]
    assert read([3, 6, 12, 60, 120]) == [0.25, 0.5, 1, 5, 10]
    assert read([3, 6, 12, 24], maturity_unit="months") == [0.25, 0.5, 1, 2]
    assert read([3, 6, 12, 24], maturity_unit="years") == [3, 6, 12, 24]


@given(
    st.sets(st.sampled_from([1, 2, 3, 4, 6, 9, 12, 18, 24, 36, 48, 60, 84, 120, 360]), min_size=5)
)
def test_usual_months_are_never_read_as_years(months):
    months = sorted(months)
    try:
        years = bare_years(months, None, "")
    except rp.DataError:
        years = None
    assert years in (None, [month / 12 for month in months])


@given(st.integers(1, 360))
def test_a_label_reads_back(months):
    assert parse_maturities(maturity_label(months / 12)) == (months / 12,)


@pytest.mark.parametrize("text", ["", "soon", "0", "1y,,2y", "-1"])
def test_impossible_lists(text):
    with pytest.raises(rp.OptionError, match="`maturities"):
        parse_maturities(text)
