import json
from dataclasses import asdict, dataclass
from enum import StrEnum


class Size(StrEnum):
    SMALL = "small"
    LARGE = "large"


@dataclass(frozen=True)
class Order:
    size: Size
    extras: tuple[str, ...]


def trip(value):
    back = json.loads(json.dumps(value))
    return "same" if back == value and type(back) is type(value) else "changed"


order = Order(Size.SMALL, ("crème", "sugar"))
print("Before: ", order)

text = json.dumps(asdict(order))
print("As JSON:", text)

plain = json.loads(text)
print("Back:   ", plain)
print("Equal as it comes?", Order(plain["size"], plain["extras"]) == order)

rebuilt = Order(Size(plain["size"]), tuple(plain["extras"]))
print("Equal once rebuilt?", rebuilt == order)
