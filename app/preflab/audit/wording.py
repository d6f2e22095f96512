"""Numbers in sentences."""

from collections.abc import Mapping

from preflab.model.wording import counted


def pairs(count: int) -> str:
    """For the start of a sentence."""
    return counted(count, "pair") if count else "No pairs"


def listing(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
