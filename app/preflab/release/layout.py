"""The names of a release's files, and the list of the pairs that it withholds."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

JUDGMENTS = "judgments.parquet"
PAIRS = "pairs.parquet"
WITHHELD = "withheld.jsonl"
GUIDELINES = "guidelines.json"
AUDIT = "audit.json"
AUDIT_PAGE = "audit.html"
ASSETS = "assets"


class Withholding(Struct, gc=False):
    """A line of `WITHHELD`."""

    pair_id: int
    cause: str


def withheld_in(folder: Path) -> Iterator[Withholding]:
    with (folder / WITHHELD).open("rb") as lines:
        yield from map(msgspec.json.Decoder(Withholding).decode, lines)
