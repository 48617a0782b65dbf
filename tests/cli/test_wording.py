import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.cli.wording import as_options, page_with_options
from riskpremia.errors import arguments_as
from riskpremia.report.page import Page, Section


@pytest.mark.parametrize(
    ("python", "command_line"),
    [
        ("Lower `factors`, or move `estimate_end`.", "Lower --factors, or move --estimate-end."),
        ("Give `date_order='dmy'`.", "Give --date-order dmy."),
        ("`real=True` or `affine=False`", "--real or --no-affine"),
        ("`long_run=(2.0, 0.5)`", "--long-run 2.0,0.5"),
        ("`columns={'Bund 10': '10y', 'b': '2y'}`", "--columns 'Bund 10=10y,b=2y'"),
        ("Call `fit.bands()` on 'a_b'.", "Call `fit.bands()` on 'a_b'."),
    ],
)
def test_arguments_become_options(python, command_line):
    assert as_options(python) == command_line


def test_a_caller_can_rename_arguments():
    reworded = "Give `survey_units='decimal'`, not `sheet`."
    with pytest.raises(rp.DataError, match=reworded), arguments_as(units="survey_units"):
        raise rp.DataError("Give `units='decimal'`, not `sheet`.")


def test_the_command_shows_an_error_with_its_options(command, monkeypatch, capsys):
    def fail(path):
        raise rp.DataError("Lower `factors`.")

    monkeypatch.setattr(rp, "load", fail)
    assert command("update", "model.json") == 3
    assert capsys.readouterr().err == "Error: Lower --factors.\n"


def test_a_page_names_options_too():
    text = "Lower `factors`."
    blocks = [text, rp.Table("", pd.DataFrame({"a": [1]}), note=text)]
    page = Page(title="", answer="", cautions=[text], sections=[Section("", blocks)], method=[text])
    assert page_with_options(page).to_html().count("Lower --factors.") == 4
