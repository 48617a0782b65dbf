import json

import pytest

from tests.data.made import save, yields

SURVEYS = "date,variable,horizon,value\n2001-02-15,short_rate,1y,{}\n"


@pytest.fixture
def inspect(command, capsys):
    def run(*arguments):
        code = command("inspect", *arguments)
        printed = capsys.readouterr()
        return code, printed.out + printed.err

    return run


def test_it_shows_what_was_understood(inspect, tmp_path):
    frame = yields().drop(yields().index[[5, 6]]) / 100
    files = save(tmp_path, frame), save(tmp_path, SURVEYS.format(4.5), "surveys.csv")
    code, text = inspect(*files, "--units", "decimal", "--quote", "par", "--json")
    found = json.loads(text)
    assert code == 0
    assert (
        found["Yields"].items()
        >= {
            "Dates": "2001-01-31 to 2004-04-30 (38 dates)",
            "Frequency": "monthly",
            "Maturities": "3m, 1y, 2y, 5y, 10y",
            "Units": "decimal",
            "Quote": "par",
            "Compounding": "semiannual",
        }.items()
    )
    assert found["Yields"]["Gaps"].startswith("2 months without data")
    assert found["Surveys"]["Units"] == "percent"


def test_surveys_that_are_not_in_percent_share_the_yields_units(inspect, tmp_path):
    path = save(tmp_path, SURVEYS.format(0.045))
    assert "--survey-units" in inspect(path)[1]
    assert (
        json.loads(inspect(path, "--units", "decimal", "--json")[1])["Surveys"]["Units"]
        == "decimal"
    )


def test_columns_can_be_given_maturities(inspect, tmp_path):
    path = save(tmp_path, yields().set_axis(["a", "b", "2y", "d", "e"], axis=1))
    assert "Maturities   6m, 2y, 10y" in inspect(path, "--columns", "a=6m, 2y,e=10")[1]


def test_markup_in_names_stays_text(inspect, tmp_path):
    code, text = inspect(save(tmp_path, yields().assign(**{"[red]<b>x\x1bc": 1.0})))
    assert code == 0
    assert "[red]<b>x" in text and "\x1b" not in text


def test_failures_are_one_line(inspect, tmp_path):
    code, text = inspect(save(tmp_path, yields() / 100))
    assert code == 3 and "--units decimal" in text and text.count("\n") == 1
    assert inspect()[0] == 2
    code, text = inspect("--data", tmp_path, "--units", "bp")
    assert code == 2 and "your own files" in text


def test_a_lack_of_memory_is_one_line(command, monkeypatch, capsys, tmp_path):
    def exhausted(*_, **__):
        raise MemoryError

    (tmp_path / "yields.csv").write_text("date,1y\n2024-01-31,3\n")
    monkeypatch.setattr("pyarrow.csv.read_csv", exhausted)
    assert command("inspect", tmp_path / "yields.csv") == 1
    assert capsys.readouterr().err.startswith("Error: There is not enough memory")
