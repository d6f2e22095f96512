import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from datetime import date, time


def require(condition, message):
    if not condition:
        raise ValueError(message)


def check_id(value, name):
    require(isinstance(value, str), f"{name} must be a str")
    require(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value), f"{name} is not an ID")


def check_text(value, name, limit):
    require(isinstance(value, str), f"{name} must be text")
    require(value.strip(), f"{name} is blank")
    require(len(value) <= limit, f"{name} is too long")
    require(not re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", value), f"{name} has a control character")
    require(not re.search(r"[\ud800-\udfff]", value), f"{name} has a surrogate")


def check_time(value):
    require(isinstance(value, str), "created_at must be a str")
    shape = re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)Z", value, re.ASCII)
    require(shape, "created_at is not YYYY-MM-DDTHH:MM:SSZ")
    year, month, day, hour, minute, second = map(int, shape.groups())
    # Each raises ValueError for a day or a time that does not exist.
    date(year, month, day)
    time(hour, minute, second)


@dataclass(frozen=True)
class Preference:
    schema_version: int
    record_id: str
    prompt: str
    chosen_id: str
    rejected_id: str
    verdict: str
    reason: str
    evaluator: str
    created_at: str

    def __post_init__(self):
        require(type(self.schema_version) is int, "schema_version must be an int")
        require(self.schema_version == 1, "schema_version must be 1")
        for name in ("record_id", "chosen_id", "rejected_id", "evaluator"):
            check_id(getattr(self, name), name)
        require(self.chosen_id != self.rejected_id, "the two assets must differ")
        check_text(self.prompt, "prompt", 4000)
        check_text(self.reason, "reason", 1000)
        require(self.verdict in ("prefer_chosen", "needs_review"), "unknown verdict")
        check_time(self.created_at)


KEYS = {field.name for field in fields(Preference)}


def preference_record(row):
    require(isinstance(row, Mapping), "a record must be a mapping")
    require(set(row) == KEYS, "a record has exactly the nine keys")
    record = Preference(**row)
    return asdict(record)
