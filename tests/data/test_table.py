import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.data.parsing.table import read_table
from tests.data.made import assert_same, save, yields

FRAME = yields()
HEADER, *ROWS = FRAME.to_csv().splitlines()


def lines(*parts):
    return "\n".join(parts) + "\n"


FORMS = {
    "tabs": FRAME.to_csv(sep="\t"),
    "decimal commas": FRAME.to_csv(sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(decimal=","),
    "byte-order mark and CRLF": "\ufeff" + FRAME.to_csv(lineterminator="\r\n"),
    "newest first": FRAME[::-1].to_csv(),
    "dates last": FRAME.reset_index().iloc[:, ::-1].to_csv(index=False),
    "row numbers": FRAME.reset_index().to_csv(),
    "unnamed dates": FRAME.rename_axis(None).to_csv(),
    "months": FRAME.to_period("M").to_csv(),
    "year and month": FRAME.set_index([FRAME.index.year, FRAME.index.month])
    .rename_axis(["Year", "Month"])
    .to_csv(),
    "percent signs": FRAME.map("{}%".format).to_csv(),
    "spaces": FRAME.to_csv().replace(",", ", "),
    "titles": lines("Yields, 10 year history", "2024-05-01", "", "Source,Us", HEADER, *ROWS),
    "units row": lines(HEADER, ",%,%,%,%,%", *ROWS),
    "notes": lines(HEADER, *ROWS, ",,,,,", "Average,4,4,4,4,4", "Source: a bank, 2024"),
    "pasted twice": lines(HEADER, *ROWS[:25], "", HEADER, *ROWS[20:]),
    "a holiday": lines(HEADER, *ROWS, "2004-05-31,ND,ND,.,NA,"),
    "a date alone": lines(HEADER, *ROWS, "2004-05-31"),
    "comments on some rows": lines(HEADER + ",comment", ROWS[0] + ",revised", *ROWS[1:]),
    "a comment column": FRAME.assign(comment="=1+1, <b>").to_csv(),
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(tmp_path, form):
    assert_same(rp.read_curve(save(tmp_path, FORMS[form])), FRAME)


@pytest.mark.parametrize(
    ("at", "row", "message"),
    [
        (5, "2001-06-30,4,4,four,4,4", "row 7, column '2y': 'four' is not a number"),
        (5, "2001-06-31,4,4,4,4,4", "row 7, column 'date': '2001-06-31'"),
        (5, "2091-06-30,4,4,4,4,4", "row 7.*87 years from"),
        (5, ",4,4,4,4,4", "row 7, column 'date'"),
        (0, "2001-01-3l,4,4,4,4,4", "row 2, column 'date'"),
        (39, "2004-04-3O,4,4,4,4,4", "row 41, column 'date'"),
        (5, "date,1y,2y,5y,10y,30y", "row 7, column 'date'"),
        (5, "2001-06-30,4,4,4,1,4,4", "row 7 has more cells"),
        (5, "2001-06-30,4,4,4,4", "row 7 has fewer cells"),
        (39, "2004-04-30,4,4,4,4", "row 41 has fewer cells"),
    ],
)
def test_a_bad_row_is_named_and_never_skipped(tmp_path, at, row, message):
    with pytest.raises(rp.DataError, match=message):
        rp.read_curve(save(tmp_path, lines(HEADER, *ROWS[:at], row, *ROWS[at + 1 :])))


def test_rows_are_numbered_as_in_an_editor(tmp_path):
    with pytest.raises(rp.DataError, match="row 6, column '3m'"):
        rp.read_curve(save(tmp_path, lines("Title", "", HEADER, ROWS[0], "", "2001-02-28,x,,,,")))


def test_a_header_one_name_short_is_refused(tmp_path):
    with pytest.raises(rp.DataError, match="more cells"):
        rp.read_curve(save(tmp_path, lines(HEADER.removeprefix("date,"), *ROWS)))


def test_repeated_names_take_the_heading_above(tmp_path):
    text = lines(",New,,Old,", "Date,Price,Rent,Price,Rent", "2020Q1,1,2,3,4", "2020Q2,5,6,7,8")
    table = read_table(save(tmp_path, text))
    assert table.value_columns == ["New Price", "New Rent", "Old Price", "Old Rent"]
    assert table.series("old_price").tolist() == [3, 7]
    with pytest.raises(rp.OptionError, match="more than one column 'Price'"):
        table.column("Price")


def test_read_series(tmp_path):
    text = lines(
        "DATE,output,flag", '2020Q2,"1,200.5",p', "2020Q1,990,", "2020Q1,990,", "2020Q3,.,"
    )
    expected = {"output": {pd.Timestamp("2020-03-31"): 990, pd.Timestamp("2020-06-30"): 1200.5}}
    assert rp.read_series(save(tmp_path, text)).to_dict() == expected
    with pytest.raises(rp.DataError, match="rows 3 and 6"):
        rp.read_series(save(tmp_path, text + "2020Q1,991,\n"))


def test_the_date_column_can_be_named(tmp_path):
    frame = FRAME.rename_axis("traded").reset_index()
    path = save(tmp_path, frame.assign(date="2024-01-31"), index=False)
    assert_same(rp.read_curve(path, date_column="traded"), FRAME)


def test_a_file_may_leave_out_the_last_empty_cells_of_its_rows(tmp_path):
    frame = FRAME.copy()
    frame.iloc[:10, -1] = None
    assert_same(rp.read_curve(save(tmp_path, frame.to_csv().replace(",\n", "\n"))), frame)


@pytest.mark.parametrize(
    ("rows", "prices"),
    [
        ("date;price;rent|2020;150.100;8,5|2021;151.000;9", [150_100, 151_000]),
        ("date;price;rent|2020;150.100;8.5|2021;151.000;9", [150.1, 151]),
        ("date;price|2020;150.100|2021;1.151.000", [150_100, 1_151_000]),
        ("date,price|2020,150.100|2021,151.000", [150.1, 151]),
        ('date,price|2020,"72,296"|2021,"73,000"', [72_296, 73_000]),
        ('date,price,rent|2020,"72,296","8,5"|2021,"73,000",9', [72.296, 73]),
        ("date;price|2020;150\xa0100|2021;151\u202f000,5", [150_100, 151_000.5]),
        ('date,price|2020,"$72,296"|2021,$950', [72_296, 950]),
        ("date;price|2020;1.072,5 €|2021;950 €", [1072.5, 950]),
        ("date,price|2020,(0.05)|2021,(1.25)", [-0.05, -1.25]),
        ("date;price|2020;150.100|2021;151.000", None),
        ("date\tprice|2020\t150,100|2021\t151,000", None),
    ],
)
def test_the_table_settles_three_digits_after_a_mark(tmp_path, rows, prices):
    path = save(tmp_path, lines(*rows.split("|")))
    if prices:
        assert rp.read_series(path)["price"].tolist() == prices
    else:
        with pytest.raises(rp.DataError, match=r"row 2.*thousands separator"):
            rp.read_series(path)
