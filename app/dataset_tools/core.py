"""The finished function of the first exercise."""

from collections.abc import Mapping
from typing import Any

from dataset_tools.model import Preference


def preference_record(row: Mapping[str, Any]) -> dict[str, str | int]:
    """Validate `row` and return a new dict equal to it. `row` is never changed."""
    return Preference.from_mapping(row).to_dict()
