import json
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
    plain = {
        "annotator": judgment.annotator,
        "verdict": judgment.verdict.value,
        "reason": judgment.reason,
        "tags": list(judgment.tags),
    }
    return json.dumps(plain, ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def checked_object(pairs):
    # One comparison finds a missing, an extra and a repeated key.
    if sorted(key for key, _ in pairs) != ["annotator", "reason", "tags", "verdict"]:
        raise ValueError("each of the four keys must appear once")
    return dict(pairs)


def from_json(text):
    match json.loads(text, object_pairs_hook=checked_object):
        case {"annotator": annotator, "verdict": verdict, "reason": reason, "tags": list(tags)}:
            return Judgment(annotator, Verdict(verdict), reason, tuple(tags))
    raise ValueError("the JSON must be an object whose tags are an array")
