from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    A = "a"
    # 1. Add the other four members.


# 2. Make this dataclass frozen.
@dataclass
class Judgment:
    annotator: str
    verdict: Verdict
    guideline: int

    def __post_init__(self):
        # Raise ValueError unless all of these hold:
        # 3. self.annotator is a str, and not blank.
        # 4. self.verdict is a member of Verdict.
        # 5. self.guideline is an int (True is not), and 1 or more.
        raise NotImplementedError


if __name__ == "__main__":
    # Run and Trace start here. The checks skip this part.
    print(Judgment("Mira", Verdict.A, 2))
