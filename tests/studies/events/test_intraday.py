import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.studies.events.intraday import other_columns

TIMES = pd.DatetimeIndex(["2009-01-28 14:15", "2009-03-18 14:15"], tz="America/New_York")


def read(tmp_path, text, **options):
    (tmp_path / "quotes.csv").write_text(text)
    return rp.read_intraday(tmp_path / "quotes.csv", **options)


@pytest.mark.parametrize(
    "text",
    [
        "time,2Y,10Y,SPX\n2009-01-28 14:15,0.8,2.5,870\n2009-03-18 14:15,1,3,780\n",
        "time,2Y,10Y,SPX\n2009-03-18T18:15:00Z,1,3,780\n2009-01-28T19:15:00Z,0.8,2.5,870\n",
        "Date,Time,UST2Y,UST10Y,SPX\n1/28/2009,2:15 PM,0.8,2.5,870\n3/18/2009,2:15 PM,1,3,780\n",
        "time,2Y,10Y,SPX\n39841.59375,0.8,2.5,870\n39890.59375,1,3,780\n",
        "Date;Time;y2;y10;SPX\n28.01.2009;14:15:00;0,8;2,5;870\n18.03.2009;14:15:00;1;3;780\n",
        "date,date_time,US 2-year,US 10-year,SPX\n2009-01-28,2009-01-28 14:15,0.8,2.5,870\n"
        "2009-03-18,2009-03-18 14:15,1,3,780\n",
    ],
)
def test_quotes_as_people_write_them(tmp_path, text):
    quotes = read(tmp_path, text)
    assert list(quotes.index) == list(TIMES)
    assert quotes[[2.0, 10.0, "SPX"]].to_numpy().tolist() == [[0.8, 2.5, 870], [1, 3, 780]]
    assert other_columns(quotes) == ["SPX"]


def test_times_without_an_offset_are_in_the_zone_given(tmp_path):
    events = read(tmp_path, "time\n2009-01-28 19:15\n2009-03-18 18:15\n", timezone="UTC")
    assert list(events.index) == list(TIMES)
    with pytest.raises(rp.OptionError, match="not a time zone"):
        rp.read_intraday(tmp_path / "quotes.csv", timezone="Eastern")


def test_other_curves_are_never_taken_for_the_yields(tmp_path):
    rows = "2009-01-28 14:15,1,2,3\n2009-03-18 14:15,1,2,3\n"
    assert read(tmp_path, f"time,TIPS5Y,UST5Y,OIS2Y\n{rows}")[5.0].tolist() == [2, 2]
    assert 5.0 not in read(tmp_path, f"time,DE5Y,FR5Y,OIS2Y\n{rows}")


def test_a_bad_cell_is_named(tmp_path):
    rows = "".join(f"2009-01-28 14:{minute},2.5\n" for minute in range(10, 15))
    with pytest.raises(rp.DataError, match="row 7, column '10Y'"):
        read(tmp_path, f"time,10Y\n{rows}2009-01-28 14:15,2.5x\n")


def test_the_event_study_database(real_data):
    events = rp.read_intraday(real_data / "us" / "USMPD.xlsx")
    assert events.loc[TIMES[1], [5.0, 10.0, "ED3"]].tolist() == pytest.approx(
        [-0.2558, -0.4343, -0.07], abs=1e-4
    )
