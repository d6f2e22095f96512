import json
from dataclasses import asdict, dataclass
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
    # json writes a StrEnum member as its text, and a tuple as an array.
    return json.dumps(asdict(judgment), ensure_ascii=False)


def without_repeats(pairs):
    plain = dict(pairs)
    if len(plain) < len(pairs):
        raise ValueError("a key appears twice")
    return plain


def from_json(text):
    # Text that is not JSON raises JSONDecodeError, which is a kind of ValueError.
    plain = json.loads(text, object_pairs_hook=without_repeats)
    if not isinstance(plain, dict):
        raise ValueError("the JSON must be an object")
    if set(plain) != KEYS:
        raise ValueError(f"the keys must be {sorted(KEYS)}, not {sorted(plain)}")
    # tuple() would also take a text, and cut it into letters.
    if not isinstance(plain["tags"], list):
        raise ValueError("tags must be an array")
    return Judgment(plain["annotator"], Verdict(plain["verdict"]), plain["reason"], tuple(plain["tags"]))
