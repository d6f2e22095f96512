"""Lines of the `judgments` format after somebody has edited them."""

import pytest

from dataset_tools.errors import ContractError
from preflab.model.interchange import entry_of

LINE = {"prompt": "Q", "a": "A", "b": "B", "verdict": "a", "preflab_judgments": 1}


def test_a_table_that_went_through_a_spreadsheet_reads_the_same():
    cells = {"preflab_judgments": "1.0", "repeat": "0.0", "blind": "FALSE", "reason": "", "json_cells": ""}
    assert entry_of(LINE | cells) == entry_of(LINE)


def test_added_columns_are_kept():
    assert entry_of(LINE | {"Remarks": "odd"}).judgments[0].note.metadata == {"Remarks": "odd"}
    assert entry_of(LINE | {"Remarks": "odd", "verdict": None}).pair.metadata == {"Remarks": "odd"}
    assert [entry_of(LINE | {"restricted": mark}).restricted for mark in ("TRUE", False, None)] == [True, False, False]


@pytest.mark.parametrize(
    ("change", "field", "rule"),
    [
        ({"preflab_judgments": 2}, "preflab_judgments", "bad_version"),
        ({"verdict": "left"}, "verdict", "bad_value"),
        ({"verdict": None, "reason": "Clearer."}, "verdict", "missing_value"),
        ({"b": None}, "b", "missing_value"),
        ({"a": [{"content": "A"}]}, "a", "bad_message"),
        ({"time": "yesterday"}, "time", "bad_time"),
        ({"annotator": "a\nb"}, "annotator", "bad_name"),
        ({"confidence": "nan"}, "confidence", "bad_value"),
        ({"restricted": "perhaps"}, "restricted", "bad_value"),
        ({"a_asset": {"name": "a.png", "sha256": "../x"}}, "a_asset", "bad_value"),
    ],
)
def test_a_fault_names_its_field(change, field, rule):
    with pytest.raises(ContractError) as refusal:
        entry_of(LINE | change)
    assert (refusal.value.field, refusal.value.rule) == (field, rule)
