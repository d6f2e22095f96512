import calendar
import dataclasses
import json
import string
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dataset_tools
from dataset_tools import strict_json
from dataset_tools.core import preference_record
from dataset_tools.errors import ContractError
from dataset_tools.model import FIELDS, Preference, Verdict, utc_timestamp, violations

VALID = {
    "schema_version": 1,
    "record_id": "r-1",
    "prompt": " Which is clearer?\n",
    "chosen_id": "a",
    "rejected_id": "b",
    "verdict": "prefer_chosen",
    "reason": "Shorter.",
    "evaluator": "invented",
    "created_at": "2024-02-29T23:59:59Z",
}
identifiers = st.text(string.ascii_letters + string.digits + "_-", min_size=1, max_size=64)
texts = st.text(st.characters(min_codepoint=32, codec="utf-8") | st.sampled_from("\t\n\r"), max_size=200).filter(
    str.strip
)
records = st.fixed_dictionaries(
    {
        "schema_version": st.just(1),
        **dict.fromkeys(["record_id", "chosen_id", "rejected_id", "evaluator"], identifiers),
        **dict.fromkeys(["prompt", "reason"], texts),
        "verdict": st.sampled_from(["prefer_chosen", "needs_review"]),
        "created_at": st.datetimes().map(lambda moment: moment.isoformat(timespec="seconds") + "Z"),
    }
).filter(lambda row: row["chosen_id"] != row["rejected_id"])
anything = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary(), st.lists)


@given(records)
def test_a_valid_record_comes_back_equal_fresh_and_plain(row):
    before = dict(row)
    result = preference_record(row)
    assert result == before == row
    assert result is not row
    assert {type(value) for value in result.values()} == {int, str}
    assert preference_record(strict_json.loads(json.dumps(result))) == before


@given(records, st.sampled_from(FIELDS), anything)
def test_every_way_in_refuses_what_violations_lists(row, field, value):
    row[field] = value
    found = violations(row)
    for build in (preference_record, lambda row: Preference(**row).to_dict()):
        if found:
            with pytest.raises(ContractError) as refusal:
                build(row)
            assert (refusal.value.field, refusal.value.rule) == (found[0].field, found[0].rule)
        else:
            assert build(row) == row


@given(*(st.integers(0, most) for most in (9999, 13, 32, 25, 60, 61)))
def test_a_timestamp_is_kept_exactly_when_the_calendar_has_it(year, month, day, hour, minute, second):
    is_date = year >= 1 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    written = f"{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z"
    is_real = is_date and hour < 24 and minute < 60 and second < 60
    assert [error.rule for error in violations(VALID | {"created_at": written})] == (
        [] if is_real else ["impossible_time"]
    )


@pytest.mark.parametrize(
    ("field", "kept", "refused", "rule"),
    [
        ("schema_version", 1, True, "bad_version"),
        ("schema_version", 1, 1.0, "bad_version"),
        ("schema_version", 1, "1", "bad_version"),
        ("record_id", "x" * 64, "x" * 65, "bad_identifier"),
        ("evaluator", "a", "a\n", "bad_identifier"),
        ("chosen_id", "7", "٧", "bad_identifier"),
        ("rejected_id", "A", "a", "identical_ids"),
        ("prompt", "🙂" * 4000, "🙂" * 4001, "too_long"),
        ("reason", "x" * 1000, "x" * 1001, "too_long"),
        ("prompt", "\t.\r\n", "\u3000\n", "blank"),
        ("prompt", "a\x7f", "a\x1f", "control_character"),
        ("reason", "\ufffd", "\ud800", "surrogate"),
        ("verdict", "needs_review", "PREFER_CHOSEN", "bad_verdict"),
        ("created_at", "2024-01-01T23:00:00Z", "2024-01-01T24:00:00Z", "impossible_time"),
        ("created_at", "2024-01-01T00:00:00Z", "２０２４-01-01T00:00:00Z", "timestamp_format"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_both_sides_of_each_boundary(field, kept, refused, rule):
    assert preference_record(VALID | {field: kept})[field] == kept
    assert [(error.field, error.rule) for error in violations(VALID | {field: refused})] == [(field, rule)]


def test_all_violations_are_listed_at_once():
    row = {key: value for key, value in VALID.items() if key != "reason"} | {"note": "", "prompt": ""}
    assert {(e.field, e.rule) for e in violations(row)} == {
        ("reason", "missing_key"),
        ("note", "extra_key"),
        ("prompt", "blank"),
    }


def test_the_model_is_frozen_and_holds_the_enum():
    record = Preference.from_mapping(VALID)
    assert record.verdict is Verdict.PREFER_CHOSEN
    with pytest.raises(dataclasses.FrozenInstanceError):
        record.prompt = ""
    with pytest.raises(ValueError, match="must be text"):
        utc_timestamp(None)


@pytest.mark.parametrize(
    ("source", "rule"),
    [('{"a": 1, "a": 1}', "repeated_key"), ("[NaN]", "not_finite"), ("-Infinity", "not_finite"), ("{", "bad_json")],
)
def test_the_json_boundary_is_strict(source, rule):
    with pytest.raises(ContractError) as refusal:
        strict_json.loads(source)
    assert refusal.value.rule == rule


def test_it_needs_only_the_standard_library():
    program = "from dataset_tools import core, strict_json as j; print(len(core.preference_record(j.loads(input()))))"
    done = subprocess.run(
        [sys.executable, "-S", "-c", program],
        cwd=Path(dataset_tools.__file__).parents[1],
        input=json.dumps(VALID),
        capture_output=True,
        text=True,
    )
    assert done.stdout == "9\n", done.stderr
