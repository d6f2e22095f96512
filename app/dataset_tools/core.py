"""The finished function of the first exercise."""

from collections.abc import Mapping
from typing import Any

from dataset_tools.model import FIELDS, Verdict, violations


def preference_record(row: Mapping[str, Any]) -> dict[str, str | int]:
    """Validate `row` and return a new dict equal to it. `row` is never changed.

    It gives what `Preference.from_mapping(row).to_dict()` does, without building the record in between.
    """
    if found := violations(row):
        raise found[0]
    record = {field: row[field] for field in FIELDS}
    record["verdict"] = Verdict(row["verdict"]).value
    return record
