import json
from dataclasses import dataclass
from enum import StrEnum

KEYS = {"annotator", "verdict", "reason", "tags"}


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
    # 1. Make a dict of the four fields.
    # 2. Return it as JSON text, with letters such as é left as they are.
    raise NotImplementedError


def without_repeats(pairs):
    """Return a list of (key, value) pairs as a dict."""
    # 6. Leave this until last: raise ValueError if a key is in pairs
    #    twice.
    return dict(pairs)


def plain_values(text):
    """Return the dict, list or other value in a JSON text."""
    # This one is finished.
    return json.loads(text, object_pairs_hook=without_repeats)


def from_json(text):
    """Return the Judgment that text describes, or raise ValueError."""
    # 3. Is plain_values(text) a dict with exactly these KEYS?
    # 4. Is its "tags" a list?
    # 5. Return a Judgment, with the verdict a Verdict and the tags a
    #    tuple again.
    raise NotImplementedError


if __name__ == "__main__":
    # Run and Trace start here. The checks skip this part.
    line = to_json(Judgment("Zoé", Verdict.TIE, None, ("style", "close")))
    print(line)
    print(from_json(line))
