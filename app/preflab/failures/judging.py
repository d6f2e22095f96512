"""What the real validator says of a record's JSON text."""

import json

from dataset_tools import strict_json
from dataset_tools.errors import ContractError
from dataset_tools.model import violations

_READABLE_ANYWAY = ("repeated_key", "not_finite")


def refusals(source: str) -> list[ContractError]:
    """As an import reports them: a fault in the JSON, or else every rule that the record breaks."""
    try:
        return violations(strict_json.loads(source))
    except ContractError as error:
        return [error]


def all_violations(source: str) -> list[ContractError]:
    """As `refusals`, but a repeated key or a NaN does not hide what else is wrong."""
    found = refusals(source)
    if found and found[0].rule in _READABLE_ANYWAY:
        try:
            return found + violations(json.loads(source))
        except (ValueError, RecursionError):
            return found
    return found
