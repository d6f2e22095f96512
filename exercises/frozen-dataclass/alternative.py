import dataclasses
import enum


class Verdict(enum.StrEnum):
    # In a StrEnum, auto() gives the member's name in lower case.
    A = enum.auto()
    B = enum.auto()
    TIE = enum.auto()
    ABSTAIN = enum.auto()
    NEEDS_REVIEW = enum.auto()


RULES = {
    "annotator": lambda value: isinstance(value, str) and value != "" and not value.isspace(),
    "verdict": lambda value: any(value is member for member in Verdict),
    "guideline": lambda value: isinstance(value, int) and not isinstance(value, bool) and value > 0,
}


@dataclasses.dataclass(frozen=True, slots=True)
class Judgment:
    annotator: str
    verdict: Verdict
    guideline: int

    def __post_init__(self):
        broken = [field for field, holds in RULES.items() if not holds(getattr(self, field))]
        if broken:
            raise ValueError(f"these fields break their rules: {', '.join(broken)}")
