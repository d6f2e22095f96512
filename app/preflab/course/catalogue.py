"""Which exercises there are: the course's own, and an instructor's."""

import os
from functools import cache
from pathlib import Path

import preflab
from preflab.course.exercise import Exercise, read_exercise
from preflab.model.errors import PreflabError

OWN_EXERCISES_VARIABLE = "PREFLAB_EXERCISES"

_PACKAGE = Path(preflab.__file__).parent
# The wheel carries the exercises inside the package; a checkout has them at its root.
BUILT_IN = _PACKAGE / "exercises" if (_PACKAGE / "exercises").is_dir() else _PACKAGE.parents[1] / "exercises"
TEMPLATES = BUILT_IN / "templates"


def exercise_folders(folder: Path) -> list[Path]:
    """`folder` itself if it is an exercise, else the exercises directly inside it."""
    if not (found := _outlines(folder)):
        raise PreflabError(
            f"There is no exercise in {folder}: no exercise.toml. Start one with `preflab exercise new`."
        )
    return [path.parent for path in found]


def _outlines(folder: Path) -> list[Path]:
    return [*folder.glob("exercise.toml")] or sorted(folder.glob("*/exercise.toml"))


def read_course(own: Path | None = None) -> list[Exercise]:
    """The exercises in teaching order. One of the instructor's `own` replaces a built-in one of the same name."""
    folders = exercise_folders(BUILT_IN)
    if own and (_outlines(own) or not (own / "failures.toml").exists()):  # it may hold only the Failure lab's cases
        folders += exercise_folders(own)
    by_name = {exercise.name: exercise for exercise in map(read_exercise, folders)}
    for exercise in by_name.values():
        if unknown := set(exercise.outline.refresh) - set(by_name):
            raise PreflabError(f"{exercise.name}/exercise.toml: refresh names {min(unknown)}, which is no exercise.")
    return sorted(by_name.values(), key=lambda exercise: (exercise.outline.order, exercise.name))


def served_folder() -> Path | None:
    """The folder given to `preflab serve --exercises`."""
    return Path(folder) if (folder := os.environ.get(OWN_EXERCISES_VARIABLE)) else None


@cache
def served_course() -> list[Exercise]:
    """The course that this server teaches, read once."""
    return read_course(served_folder())
