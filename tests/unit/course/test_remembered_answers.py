"""Knowing every guided answer by heart passes the guided checks, and must not pass the independent ones."""

import sys
from types import SimpleNamespace

import pytest

from preflab.course import checker
from preflab.course.catalogue import read_course
from preflab.course.checker.attempt import GUIDED_SEED, PRACTICE, Attempt
from preflab.course.checker.jobs import load_checks


class Parrot:
    """Stands in for `checker.call`. It is right about each call that it met while learning, and about no other."""

    def __init__(self):
        self.learning, self.known = True, set()

    def __call__(self, function, /, *arguments, **keywords):
        question = repr((function.__name__, arguments, keywords))
        if self.learning:
            self.known.add(question)
        if question in self.known:
            return checker.call(function, *arguments, **keywords)
        return checker.call(lambda: "no idea")


@pytest.mark.parametrize("exercise", read_course(), ids=lambda exercise: exercise.name)
def test_remembered_answers_fail_most_checks_on_fresh_inputs(exercise, monkeypatch):
    parrot = Parrot()
    monkeypatch.setitem(sys.modules, "checker", SimpleNamespace(**vars(checker) | {"call": parrot}))
    checks = load_checks.__wrapped__(exercise.checks)  # the cache would keep the parrot for other tests

    def failures(seed):
        attempt = Attempt({PRACTICE: exercise.solution}, seed)
        return sum(bool(attempt.run(check)["failure"]) for check in checks)

    assert failures(GUIDED_SEED) == 0
    parrot.learning = False
    assert failures(GUIDED_SEED) == 0
    assert min(map(failures, range(1, 11))) > len(checks) / 2
