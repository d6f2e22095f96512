"""Who may do what."""

from enum import StrEnum

from msgspec import Struct


class Role(StrEnum):
    """Each role may do all that those before it may."""

    LEARNER = "learner"
    REVIEWER = "reviewer"
    OWNER = "owner"

    def includes(self, other: "Role") -> bool:
        order = list(Role)
        return order.index(self) >= order.index(other)


class Account(Struct, frozen=True):
    id: int
    name: str
    role: Role
    handle: str  # what its judgments are signed with: unique, and a valid `evaluator` of a nine-key record
