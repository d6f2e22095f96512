"""The record, and the rules that each of its fields must keep."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from dataset_tools.errors import ContractError, shown

SCHEMA_VERSION = 1
PROMPT_LIMIT = 4000
REASON_LIMIT = 1000

# fullmatch and [0-9], because `$` accepts a final newline and `\d` the digits of every script.
_IDENTIFIER = re.compile(r"[A-Za-z0-9_-]{1,64}")
_TIMESTAMP = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z")
# The first control character or surrogate. Passing over the allowed ones is twice as fast as searching for it.
_FORBIDDEN = re.compile(r"[ -\ud7ff\t\n\r\ue000-\U0010ffff]*+(.)")


class Verdict(StrEnum):
    PREFER_CHOSEN = "prefer_chosen"
    NEEDS_REVIEW = "needs_review"


_VERDICTS = {verdict.value: verdict for verdict in Verdict}


def _not_text(value: object, field: str) -> ContractError:
    return ContractError(field, "not_text", f"{field} must be text, not {shown(value)}.")


def identifier(value: object, field: str = "identifier") -> str:
    """Return `value` if it is 1 to 64 ASCII letters, digits, `_` or `-`."""
    if not isinstance(value, str):
        raise _not_text(value, field)
    if not _IDENTIFIER.fullmatch(value):
        message = f"{field} must be 1 to 64 ASCII letters, digits, _ or -, not {shown(value)}."
        raise ContractError(field, "bad_identifier", message)
    return value


def text(value: object, field: str = "text", limit: int = PROMPT_LIMIT) -> str:
    """Return `value` exactly as given if it is text, not blank, and at most `limit` code points."""
    if not isinstance(value, str):
        raise _not_text(value, field)
    if len(value) > limit:
        raise ContractError(field, "too_long", f"{field} has {len(value):,} code points; the limit is {limit:,}.")
    if found := _FORBIDDEN.match(value):
        rule, kind = ("control_character", "control character") if found[1] < " " else ("surrogate", "surrogate")
        raise ContractError(field, rule, f"{field} has the {kind} U+{ord(found[1]):04X} at index {found.start(1)}.")
    if not value or value.isspace():
        raise ContractError(field, "blank", f"{field} must not be blank.")
    return value


def utc_timestamp(value: object, field: str = "timestamp") -> str:
    """Return `value` if it is a real UTC date and time, written `YYYY-MM-DDTHH:MM:SSZ`."""
    if not isinstance(value, str):
        raise _not_text(value, field)
    if not _TIMESTAMP.fullmatch(value):
        message = f"{field} must be written YYYY-MM-DDTHH:MM:SSZ in ASCII digits, not {shown(value)}."
        raise ContractError(field, "timestamp_format", message)
    try:
        datetime.fromisoformat(value)
        real = value[11:13] != "24"  # Python 3.14 reads 24:00:00 as midnight
    except ValueError:
        real = False
    if not real:
        raise ContractError(field, "impossible_time", f"{field} is not a real date and time: {shown(value)}.")
    return value


def _version(value: object, field: str) -> None:
    if type(value) is not int or value != SCHEMA_VERSION:  # not isinstance: True is an int
        raise ContractError(field, "bad_version", f"{field} must be the integer 1, not {shown(value)}.")


def _verdict(value: object, field: str) -> None:
    if not isinstance(value, str) or value not in _VERDICTS:
        message = f"{field} must be 'prefer_chosen' or 'needs_review', not {shown(value)}."
        raise ContractError(field, "bad_verdict", message)


def _reason(value: object, field: str) -> None:
    text(value, field, REASON_LIMIT)


_GUARDS: dict[str, Callable[[object, str], object]] = {
    "schema_version": _version,
    "record_id": identifier,
    "prompt": text,
    "chosen_id": identifier,
    "rejected_id": identifier,
    "verdict": _verdict,
    "reason": _reason,
    "evaluator": identifier,
    "created_at": utc_timestamp,
}
FIELDS = tuple(_GUARDS)
_KEYS = _GUARDS.keys()
_MAPPINGS = (dict, Mapping)  # the first is quicker to test


def violations(row: object) -> list[ContractError]:
    """Every rule that `row` breaks, at most one for each field. A valid record has none."""
    if not isinstance(row, _MAPPINGS):
        return [ContractError("", "not_a_mapping", f"A record must be a mapping of nine keys, not {shown(row)}.")]
    found = []
    guards = _GUARDS
    if row.keys() != _KEYS:
        guards = {field: guard for field, guard in _GUARDS.items() if field in row}
        found += [ContractError(key, "missing_key", f"The key {key} is missing.") for key in FIELDS if key not in row]
        found += [
            ContractError(str(key), "extra_key", f"The key {shown(key)} is not one of the nine.")
            for key in row
            if key not in _GUARDS
        ]
    for field, guard in guards.items():
        try:
            guard(row[field], field)
        except ContractError as error:
            found.append(error)
    chosen = row.get("chosen_id")
    if isinstance(chosen, str) and chosen == row.get("rejected_id") and _IDENTIFIER.fullmatch(chosen):
        message = f"chosen_id and rejected_id must differ, but both are {shown(chosen)}."
        found.append(ContractError("rejected_id", "identical_ids", message))
    return found


@dataclass(frozen=True)
class Preference:
    """One evaluator's declared opinion on two assets. It cannot be built, or changed, into an invalid record."""

    schema_version: int
    record_id: str
    prompt: str
    chosen_id: str
    rejected_id: str
    verdict: Verdict
    reason: str
    evaluator: str
    created_at: str

    def __post_init__(self) -> None:
        if found := violations(vars(self)):
            raise found[0]
        object.__setattr__(self, "verdict", _VERDICTS[self.verdict])

    @classmethod
    def from_mapping(cls, row: Mapping[str, Any]) -> Self:
        """Build a record from a mapping with exactly the nine keys."""
        if not isinstance(row, _MAPPINGS) or row.keys() != _KEYS:
            raise violations(row)[0]
        return cls(**row)

    def to_dict(self) -> dict[str, str | int]:
        """A new dict of plain scalars, ready for JSON."""
        return {**vars(self), "verdict": str(self.verdict)}
