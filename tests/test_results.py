import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskpremia as rp
from riskpremia import families
from riskpremia.results import cell_text, plain


@dataclass(frozen=True, eq=False, repr=False)
class Toy(rp.Fit):
    kind = "toy"
    values: np.ndarray

    def to_dict(self):
        return {"values": self.values, "name": "Österreich"}

    @classmethod
    def from_dict(cls, saved):
        return cls(np.array(saved["values"], dtype=float))

    def summary(self):
        return rp.Summary("<Toy>", {"Values": pd.Series(self.values, name="<b>")}, ["a <note>"])

    def update(self, new_data):
        return self


FAMILY = families.Family(kind="toy", commands=[], sample=None, report=None, load=Toy.from_dict)


@pytest.fixture(scope="module", autouse=True)
def registered():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(families, "FAMILIES", [*families.FAMILIES, __name__])
        yield


@pytest.fixture
def saved(tmp_path):
    Toy(np.array([1.0, 2.5, np.nan])).save(tmp_path / "model.json")
    return tmp_path / "model.json"


@given(st.lists(st.floats()))
def test_any_numbers_come_back_exactly_from_strict_json(tmp_path_factory, values):
    path = tmp_path_factory.getbasetemp() / "any.json"
    Toy(np.array(values)).save(path)
    json.loads(path.read_text(), parse_constant=pytest.fail)
    np.testing.assert_array_equal(rp.load(path).values, values)


def test_a_file_that_an_editor_laid_out_again_still_loads(saved):
    text = json.dumps(json.loads(saved.read_text()), indent=4, sort_keys=True, ensure_ascii=False)
    saved.write_text(text.replace("1.0,", "1,"), encoding="utf-8-sig", newline="\r\n")
    np.testing.assert_array_equal(rp.load(saved).values, [1, 2.5, np.nan])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-20], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[1, 2]", "not a saved riskpremia model"),
        (lambda text: '{"loglikelihood": 1}', "not a saved riskpremia model"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "newer release"),
        (lambda text: text.replace('"content"', '"contents"'), "part of the model is missing"),
        (lambda text: text.replace("2.5", "2.6"), "altered"),
        (lambda text: text.replace('"toy"', '"affine"'), "altered"),
    ],
)
def test_each_fault_in_a_file_is_named(saved, spoil, message):
    saved.write_text(spoil(saved.read_text()))
    with pytest.raises(rp.ModelFileError, match=message):
        rp.load(saved)


def test_missing_file_and_unknown_kind(saved, monkeypatch):
    with pytest.raises(rp.ModelFileError, match="Cannot read"):
        rp.load(saved.with_name("absent.json"))
    monkeypatch.setattr(families, "FAMILIES", families.FAMILIES[:-1])
    with pytest.raises(rp.ModelFileError, match="Upgrade"):
        rp.load(saved)


def test_plain_spells_out_pandas_and_dates():
    days = pd.to_datetime(["2020-01-31", None])
    value = {
        "days": days.to_numpy(),
        "table": pd.DataFrame({"a": [np.float32(0.5)], "b": [True]}, index=days[:1]),
        10.0: (np.int64(3), np.inf),
    }
    assert plain(value) == {
        "days": ["2020-01-31", None],
        "table": {"2020-01-31": {"a": 0.5, "b": True}},
        "10.0": [3, "Infinity"],
    }


def test_a_fit_shows_its_summary_as_text_and_as_escaped_html():
    fit = Toy(np.array([12345.678, 0.00123456]))
    assert "12345.68" in repr(fit)
    assert "0.001235" in repr(fit)
    assert "&lt;Toy&gt;" in fit._repr_html_()
    assert "<note>" not in fit._repr_html_()
    assert fit.summary()["Values"].iloc[0] == 12345.678


def test_a_number_that_rounds_to_zero_has_no_sign():
    assert cell_text(-0.001, 2) == "0.00"
