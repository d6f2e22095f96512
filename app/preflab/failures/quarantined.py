"""A row that a real import refused, ready for the lab's editor."""

import msgspec
from msgspec import Struct

from preflab.failures.case import LONGEST_RECORD
from preflab.model.errors import NotFound
from preflab.model.rows import Problem
from preflab.store import datasets, quarantine
from preflab.store.workspace import Workspace


class QuarantinedRow(Struct, frozen=True):
    dataset: str
    place: str
    text: str
    cut: bool
    problems: list[Problem]
    is_record: bool  # the contract binds no other format


def quarantined_row(workspace: Workspace, dataset_name: str, row_id: str) -> QuarantinedRow:
    """For owners. `row_id` is as the address has it."""
    dataset = datasets.find(workspace, dataset_name)
    found = None
    if row_id.isdecimal() and len(row_id) < 10:
        with workspace.read() as connection:
            found = quarantine.get(connection, dataset, int(row_id))
    if found is None:
        raise NotFound(f"{dataset.name} has no such quarantined row. Its source may have been withdrawn.")
    text = _indented(found.content)
    place = f"Row {found.number:,}" + (f" of {found.file}" if found.file else "")
    is_record = sum(key in text for key in ("schema_version", "record_id", "chosen_id", "rejected_id")) >= 2
    return QuarantinedRow(
        dataset.name, place, text[:LONGEST_RECORD], len(text) > LONGEST_RECORD, found.problems, is_record
    )


def _indented(content: str) -> str:
    """Only the space between tokens changes, so a repeated key or an odd escape is still there to see."""
    try:
        return msgspec.json.format(content, indent=2) if len(content) <= LONGEST_RECORD else content
    except (msgspec.DecodeError, RecursionError):
        return content
