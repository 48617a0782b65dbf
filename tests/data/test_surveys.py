import json

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from tests.data.made import save

FILE = """date,variable,horizon,period,value
2021-02-15,short_rate,1y,,1.5
2021-02-15,Short rate,5y-10y,,3.1
2021-02-15,inflation,,2021,2.0
2021-02-15,short_rate,,2021Q4,1.2
2021-05-14,short_rate,,2022Q1,1.4
2021-05-14,short_rate,12m,,1.7
2021-05-14,inflation,0-10y,,
"""


def window(when, column="horizon"):
    frame = pd.DataFrame(
        {"date": ["2021-01-01"], "variable": "short_rate", column: when, "value": 2}
    )
    return rp.Surveys(frame).rows[["start", "end"]].iloc[0].tolist()


def test_the_survey_file(tmp_path):
    rows = rp.read_surveys(save(tmp_path, FILE)).rows
    assert rows["value"].tolist() == [1.5, 3.1, 2.0, 1.2, 1.4, 1.7]
    assert rows["series"].tolist() == [
        *("short_rate 1y", "short_rate 5y-10y", "inflation year +0"),
        *("short_rate quarter +3", "short_rate quarter +3", "short_rate 1y"),
    ]
    assert (rows.loc[2, ["start", "end"]] * 365.25).tolist() == pytest.approx([-45, 320])


@pytest.mark.parametrize(
    ("when", "column", "expected"),
    [
        ("6m", "horizon", [0.5, 0.5]),
        ("5-10y", "horizon", [5, 10]),
        ("0.3333y-0.5833y", "horizon", [1 / 3, 7 / 12]),
        ("5y5y", "horizon", [5, 10]),
        ("0 to 10 years", "horizon", [0, 10]),
        ("18m–2y", "horizon", [1.5, 2]),
        (0.5, "horizon", [0.5, 0.5]),
        (24, "horizon_months", [2, 2]),
        ("2021Q3", "horizon", [0.5, 0.75]),
        ("2021-07", "period", [0.5, 0.58]),
        (2023, "period", [2, 3]),
        ("2026-2030", "period", [5, 10]),
        ("2022-01-01", "period", [1, 1]),
    ],
)
def test_windows(when, column, expected):
    assert window(when, column) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("growth,1y,,2", "row 9, column 'variable'"),
        ("short_rate,soon,,2", "row 9, column 'horizon'"),
        ("short_rate,,2021Q5,2", "row 9, column 'period'"),
        ("short_rate,,4,2", "row 9, column 'period'"),
        ("short_rate,,,2", "row 9.*no horizon or period"),
        ("short_rate,,2020Q4,2", "row 9.*over before"),
        ("short_rate,10y-5y,,2", "row 9.*ends before"),
        ("short_rate,12,,2", "months, quarters or years"),
        ("short_rate,4,,2", "months, quarters or years"),
        ("short_rate,1y,,1.8", "rows 7 and 9"),
    ],
)
def test_bad_rows_are_named(tmp_path, row, message):
    with pytest.raises(rp.DataError, match=message):
        rp.read_surveys(save(tmp_path, f"{FILE}2021-05-14,{row}\n"))


def test_units_and_compounding(tmp_path):
    frame = pd.read_csv(save(tmp_path, FILE))
    percent, decimals = rp.Surveys(frame), frame.assign(value=frame["value"] / 100)
    with pytest.raises(rp.DataError, match="units='decimal'"):
        rp.Surveys(decimals)
    pd.testing.assert_frame_equal(rp.Surveys(decimals, units="decimal").rows, percent.rows)
    annual = rp.Surveys(frame, compounding="annual").rows["value"]
    np.testing.assert_allclose(np.exp(annual / 100), 1 + percent.rows["value"] / 100)


def test_surveys_survive_json_and_their_own_rows(tmp_path):
    surveys = rp.read_surveys(save(tmp_path, FILE))
    saved = rp.Surveys.from_dict(json.loads(json.dumps(surveys.to_dict())))
    assert saved.source == surveys.source
    exported = rp.read_surveys(save(tmp_path, surveys.rows, index=False))
    for again in (saved, rp.Surveys(surveys.rows), exported):
        pd.testing.assert_frame_equal(again.rows, surveys.rows, check_exact=True)


def test_cutting(tmp_path):
    surveys = rp.read_surveys(save(tmp_path, FILE))
    assert [len(surveys.between(*ends)) for ends in ((None, "2021Q1"), (2022, None))] == [4, 0]
    assert surveys.select(variable="inflation").series == ("inflation year +0",)
    with pytest.raises(rp.OptionError, match="no series TBILL4"):
        surveys.select("TBILL4")


def test_files_that_disagree_are_refused(tmp_path):
    with pytest.raises(rp.DataError, match="different values for short_rate 1y on 2021-02-15"):
        rp.read_surveys(save(tmp_path, FILE), save(tmp_path, FILE.replace("1.5", "1.6"), "b.csv"))


def test_the_whole_spf_workbook_agrees_with_the_single_ones(real_data):
    dates = real_data / "us/spf-release-dates.txt"
    whole = rp.read_surveys(real_data / "formats/meanLevel_2023Q1.xlsx", dates)
    single = rp.read_surveys(real_data / "us/mean_*").between(end="2023Q1")
    assert len(whole.series) == 19
    for name in ("TBILL4", "BILL10", "CPI10"):
        pd.testing.assert_frame_equal(whole.select(name).rows, single.select(name).rows)


@pytest.mark.parametrize(
    ("variable", "horizon"),
    [("short_rate", "next 10 years"), ("short_rate", "10y average"), ("inflation", "10y")],
)
def test_an_average_is_never_taken_for_a_point(variable, horizon):
    row = {"date": "2024-01-26", "variable": variable, "horizon": horizon, "value": 2.5}
    with pytest.raises(rp.DataError, match="0-10y"):
        rp.Surveys(pd.DataFrame([row]))


@pytest.mark.parametrize("rows", [slice(1, None, 2), slice(10, None)], ids=["a series", "later"])
def test_forecasts_partly_in_decimals_are_refused(rows):
    dates = pd.date_range("2001", periods=10, freq="QE").repeat(2)
    values = np.full(20, 3.0)
    values[rows] /= 100
    frame = pd.DataFrame({"date": dates, "horizon": 10 * ["1y", "5y-10y"], "value": values})
    with pytest.raises(rp.DataError, match="same units"):
        rp.Surveys(frame.assign(variable="short_rate"))
