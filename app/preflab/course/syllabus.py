"""The served course in brief, as the Practice, Progress and Class pages need it."""

from functools import cache

from msgspec import Struct

from preflab.course.catalogue import served_course
from preflab.course.checker.attempt import rule_and_repair
from preflab.course.checker.receipt import digest
from preflab.course.exercise import Exercise, check_docstrings
from preflab.model.errors import NotFound


class Listing(Struct, frozen=True):
    """Enough to name an exercise, and to tell whether a learner's results are for today's checks."""

    name: str
    title: str
    summary: str
    version: int
    group: str
    rules: dict[str, str]  # by the check's name
    checks_sha256: str


def listing(exercise: Exercise) -> Listing:
    outline = exercise.outline
    rules = {name: rule_and_repair(docstring)[0] for name, docstring in check_docstrings(exercise).items()}
    checks_sha256 = digest(exercise.checks.encode())
    return Listing(exercise.name, outline.title, outline.summary, outline.version, outline.group, rules, checks_sha256)


@cache
def syllabus() -> dict[str, Listing]:
    """In teaching order."""
    return {exercise.name: listing(exercise) for exercise in served_course()}


def title_of(name: str) -> str:
    """An exercise may have left the course since it was handed in."""
    return syllabus()[name].title if name in syllabus() else name


def check_taught(name: str) -> None:
    if name not in syllabus():
        raise NotFound(f"This course has no exercise {name[:64]!r}. Reload the page.")
