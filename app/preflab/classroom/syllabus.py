"""What the class needs to know of the served course."""

from functools import cache

import msgspec
from msgspec import Struct

from preflab.course.catalogue import served_course
from preflab.course.lesson import listing
from preflab.model.errors import NotFound


class Listed(Struct, frozen=True):
    name: str
    title: str
    version: int
    rules: dict[str, str]  # by the check's name
    checks_sha256: str


@cache
def syllabus() -> dict[str, Listed]:
    """In teaching order."""
    return {exercise.name: msgspec.convert(listing(exercise), Listed) for exercise in served_course()}


def title_of(name: str) -> str:
    """An exercise may have left the course since it was handed in."""
    return syllabus()[name].title if name in syllabus() else name


def check_taught(name: str) -> None:
    if name not in syllabus():
        raise NotFound(f"This course has no exercise {name[:64]!r}. Reload the page.")
