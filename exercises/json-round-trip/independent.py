from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    A = "a"
    B = "b"
    TIE = "tie"
    ABSTAIN = "abstain"
    NEEDS_REVIEW = "needs_review"


@dataclass(frozen=True)
class Judgment:
    annotator: str
    verdict: Verdict
    reason: str | None
    tags: tuple[str, ...]

    def __post_init__(self):
        if not isinstance(self.annotator, str) or not isinstance(self.reason, str | None):
            raise ValueError("annotator must be text, and reason text or None")
        if not isinstance(self.verdict, Verdict):
            raise ValueError(f"verdict must be a Verdict, not {self.verdict!r}")
        if not isinstance(self.tags, tuple) or not all(isinstance(tag, str) for tag in self.tags):
            raise ValueError(f"tags must be a tuple of texts, not {self.tags!r}")


def to_json(judgment):
    """Return the judgment as one line of JSON."""
    raise NotImplementedError


def from_json(text):
    """Return the Judgment that text describes, or raise ValueError."""
    raise NotImplementedError
