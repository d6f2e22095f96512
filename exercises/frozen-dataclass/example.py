from dataclasses import FrozenInstanceError, dataclass
from enum import StrEnum


class Size(StrEnum):
    SMALL = "small"
    LARGE = "large"


@dataclass
class LooseOrder:
    size: Size
    cups: int


@dataclass(frozen=True)
class Order:
    size: Size
    cups: int

    def __post_init__(self):
        if not isinstance(self.size, Size):
            raise ValueError(f"size must be a Size, not {self.size!r}")
        if not isinstance(self.cups, int) or self.cups < 1:
            raise ValueError(f"cups must be 1 or more, not {self.cups!r}")


print("Annotations let this in:", LooseOrder("huge", "two"))

order = Order(Size.SMALL, 2)
print("Kept:", order)

try:
    Order("huge", "two")
except ValueError as error:
    print("Refused:", error)

try:
    order.cups = -5
except FrozenInstanceError as error:
    print("Frozen:", error)
