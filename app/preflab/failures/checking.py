"""One record's JSON text before every validator: the real one, and the careless ones."""

import json
import re

from msgspec import Struct

from dataset_tools.errors import ContractError
from dataset_tools.strict_json import JsonSyntaxError
from preflab.failures import careless
from preflab.failures.careless import Fate
from preflab.failures.case import LONGEST_RECORD
from preflab.failures.judging import all_violations
from preflab.model.errors import PreflabError

MOST_VIOLATIONS = 40


class Violation(Struct, frozen=True):
    rule: str
    message: str
    line: int | None  # from 1
    column: int | None  # from 1, in UTF-16 units as an editor counts them


class Attempt(Struct, frozen=True):
    fate: Fate
    detail: str
    wrong: bool


class Checked(Struct, frozen=True):
    violations: list[Violation]  # the first `MOST_VIOLATIONS`
    count: int
    careless: list[Attempt]  # in the order of `careless.VALIDATORS`, or none


def check(source: str, *, contract: bool = True) -> Checked:
    """Without `contract`, for a row of another format, only the JSON is checked."""
    if len(source) > LONGEST_RECORD:
        raise PreflabError(f"The lab checks a record of up to {LONGEST_RECORD:,} characters, not {len(source):,}.")
    found = all_violations(source)
    if not contract:
        found = [error for error in found if error.rule in ("bad_json", "repeated_key", "too_deep")]
    right = Fate.REFUSED if found else Fate.KEPT
    # Text with more faults than a record can have is not worth reading eight more times.
    validators = careless.VALIDATORS if contract and len(found) <= MOST_VIOLATIONS else []
    results = [careless.run(validator, source) for validator in validators]
    return Checked(
        [Violation(error.rule, error.message, *_place(source, error)) for error in found[:MOST_VIOLATIONS]],
        len(found),
        [
            Attempt(fate, detail.encode(errors="backslashreplace").decode(), fate is not right)
            for fate, detail in results
        ],
    )


def _place(source: str, error: ContractError) -> tuple[int, int] | tuple[None, None]:
    if isinstance(error, JsonSyntaxError):
        position = error.position
    elif keys := [*re.finditer(rf"{re.escape(json.dumps(error.field, ensure_ascii=False))}\s*:", source)]:
        position = keys[-1].start()
    else:
        return None, None
    *above, line = source[:position].split("\n")
    return len(above) + 1, len(line.encode("utf-16-le", "surrogatepass")) // 2 + 1
