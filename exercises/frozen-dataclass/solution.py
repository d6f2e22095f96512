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
    guideline: int

    def __post_init__(self):
        # The type comes first, so that strip() and < never meet a value that they cannot handle.
        if not isinstance(self.annotator, str) or not self.annotator.strip():
            raise ValueError(f"annotator must be text that is not blank, not {self.annotator!r}")
        if not isinstance(self.verdict, Verdict):
            raise ValueError(f"verdict must be a Verdict, not {self.verdict!r}")
        # isinstance would take True for an int.
        if type(self.guideline) is not int or self.guideline < 1:
            raise ValueError(f"guideline must be an int, 1 or more, not {self.guideline!r}")
