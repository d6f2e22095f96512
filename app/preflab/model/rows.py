"""What a file's rows become on their way to the store."""

from msgspec import Struct

from preflab.model.content import Pair
from preflab.model.judgment import Judgment


class Entry(Struct, gc=False):
    """One pair as a row states it. Its models, split, annotators and criteria must pass `names.is_name`."""

    pair: Pair
    judgments: list[Judgment]
    chosen_first: bool = False  # the order came from a label, as in a chosen/rejected row
    split: str | None = None
    restricted: bool = False
    lineup: str | None = None  # the same on neighbouring entries whose candidates are ranked together
    repeat: int | None = None  # where the file says so: how many earlier rows hold this very judgment

    def is_duplicate(self, judgment: Judgment, held: int) -> bool:
        """Whether `judgment` adds nothing to a pair that holds `held` of its identity."""
        if self.repeat is not None:
            return held > self.repeat
        # In a file of unnamed votes, every vote counts.
        return held > 0 and (self.chosen_first or judgment.annotator is not None or judgment.record_id is not None)


class Row(Struct, gc=False):
    """A row that was understood. It is a duplicate if it adds neither a pair nor a judgment."""

    number: int
    entries: list[Entry]


class Problem(Struct, frozen=True):
    field: str
    rule: str
    message: str


class Refusal(Struct):
    """A row for the quarantine, with its content as the file had it."""

    number: int
    content: str
    problems: list[Problem]
    file: str | None = None  # within a folder
