import pytest

from riskpremia.rstar.published import NEW_YORK_FED, read_natural_rates


def test_any_dated_file(tmp_path):
    (tmp_path / "ours.csv").write_text("date,Staff\n2020Q1,0.5\n2020Q2,0.25\n")
    assert read_natural_rates(tmp_path / "ours.csv")["Staff"].tolist() == [0.5, 0.25]


def test_the_new_york_feds_workbooks(real_data):
    first = [read_natural_rates(real_data / "published" / name).iloc[0] for name in NEW_YORK_FED]
    assert first[0]["Laubach-Williams"] == pytest.approx(4.364214)  # two-sided
    assert first[1]["Holston-Laubach-Williams"] == pytest.approx(5.493491)
