"""Every folder in exercises/ is proved here, so a new exercise needs no new test."""

import pytest

from preflab.course.catalogue import BUILT_IN, exercise_folders, read_course
from preflab.course.exercise import read_exercise
from preflab.course.proof import prove

each_folder = pytest.mark.parametrize("folder", exercise_folders(BUILT_IN), ids=lambda folder: folder.name)


@each_folder
def test_right_solutions_pass_and_wrong_ones_fail_for_the_intended_reason(folder):
    exercise = read_exercise(folder)
    proof = prove(exercise)
    assert proof.problems == []
    assert proof.wrong_solutions >= (20 if exercise.outline.group == "build1" else 8)


@pytest.mark.slow
@each_folder
def test_the_proof_holds_for_many_seeds(folder):
    assert prove(read_exercise(folder), seeds=tuple(range(100, 160))).problems == []


def test_each_exercise_has_its_own_group_and_refers_only_to_earlier_ones():
    course = read_course()
    assert len({exercise.outline.group for exercise in course}) == len(course)
    for position, exercise in enumerate(course):
        assert set(exercise.outline.refresh) <= {earlier.name for earlier in course[:position]}
