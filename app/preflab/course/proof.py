"""Proves an exercise's checks: right solutions pass, and the stubs and wrong solutions fail for the intended reason."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from preflab.course.bare_python import run_jobs
from preflab.course.checker.attempt import GUIDED_SEED, PRACTICE, Result, rule_and_repair
from preflab.course.checker.jobs import EXAMPLE, Reply
from preflab.course.checker.receipt import CHECKS
from preflab.course.exercise import INPUTS, Exercise, Wrong, check_docstrings
from preflab.model.errors import CheckFailed

SEEDS = (GUIDED_SEED, 1, 48213, 730019)


@dataclass(frozen=True)
class Proof:
    exercise: str
    checks: int
    wrong_solutions: int
    problems: list[str]


def prove(exercise: Exercise, seeds: tuple[int, ...] = SEEDS) -> Proof:
    """Try every solution with each of `seeds`, and run the lesson's code."""
    try:
        problems = [*_documentation_problems(exercise), *_lesson_problems(exercise), *_check_problems(exercise, seeds)]
    except CheckFailed as error:
        problems = [str(error)]
    return Proof(exercise.name, len(check_docstrings(exercise)), len(exercise.wrong), problems)


def wrong_source(exercise: Exercise, wrong: Wrong) -> str:
    source = exercise.solution if wrong.base == "solution.py" else exercise.alternative
    for old, new in wrong.edits:
        if (count := source.count(old)) != 1:
            raise CheckFailed(f"Wrong solution '{wrong.mistake}': {old!r} is in {wrong.base} {count} times, not once.")
        source = source.replace(old, new)
    return source


def _documentation_problems(exercise: Exercise) -> Iterator[str]:
    docstrings = check_docstrings(exercise)
    if not docstrings:
        raise CheckFailed(f"{CHECKS} has no function whose name starts with test_.")
    for name, docstring in docstrings.items():
        if not all(rule_and_repair(docstring)):
            yield f"{name} needs a docstring: the rule, a blank line, then a repair note."
    if not exercise.wrong:
        yield "wrong.toml has no wrong solution."
    if exercise.solution == exercise.alternative:
        yield "alternative.py is a copy of solution.py. Write it another way."


def _lesson_problems(exercise: Exercise) -> Iterator[str]:
    experiment = exercise.outline.experiment
    with_solution = {PRACTICE: exercise.solution, INPUTS: exercise.inputs}
    scripts = {
        EXAMPLE: {"job": "run", "files": {EXAMPLE: exercise.example}, "main": EXAMPLE},
        INPUTS: {"job": "run", "files": with_solution, "main": INPUTS},
    }
    cases = [case.code for case in experiment.cases]
    job = {"job": "experiment", "example": exercise.example, "cases": cases, "choices": experiment.choices}
    replies = run_jobs(scripts | {"the experiment": job})
    for name in scripts:
        if problem := replies[name]["problem"]:
            yield f"{name} raised {problem['headline']}"
    for case, found in zip(experiment.cases, replies["the experiment"]["outcomes"], strict=True):
        if found["outcome"] != case.answer or case.answer not in experiment.choices:
            yield f"The experiment {case.code} should give '{case.answer}', not '{found['outcome']}'. {found['shown']}"


def _check_problems(exercise: Exercise, seeds: tuple[int, ...]) -> Iterator[str]:
    right = {"solution.py": exercise.solution, "alternative.py": exercise.alternative}
    stubs = {"guided.py": exercise.guided, "independent.py": exercise.independent}
    wrong = {f"wrong solution {number} ({one.mistake})": one for number, one in enumerate(exercise.wrong, 1)}
    sources = right | stubs | {label: wrong_source(exercise, one) for label, one in wrong.items()}
    jobs: dict[str, dict[str, Any]] = {
        f"{label} with seed {seed}": {"job": "check", "code": source, "checks": exercise.checks, "seed": seed}
        for label, source in sources.items()
        for seed in seeds
    }
    replies = run_jobs(jobs)
    for label in sources:
        for seed in seeds:
            reply = replies[f"{label} with seed {seed}"]
            if reply["problem"]:
                fault = f"cannot be imported: {reply['problem']['headline']}"
            elif label in wrong:
                fault = _wrong_fault(wrong[label], _failed(reply))
            else:
                fault = _stub_fault(_failed(reply)) if label in stubs else _right_fault(_failed(reply))
            if fault:
                yield f"With seed {seed}, {label} {fault}"
                break
    first_calls = {str(replies[f"independent.py with seed {seed}"]["results"]) for seed in seeds}
    if len(first_calls) == 1 < len(seeds):
        yield "The checks' inputs are the same for every seed, so remembered answers would pass. Draw them from rng."


def _failed(reply: Reply) -> list[Result]:
    return [result for result in reply["results"] if result["failure"]]


def _raised(result: Result) -> str:
    problem = result["failure"] and result["failure"]["problem"]
    return problem["headline"] if problem else ""


def _right_fault(failed: list[Result]) -> str:
    if failed and (failure := failed[0]["failure"]):
        return f"fails {failed[0]['name']}: {failure['call']} gave {failure['got']}, not {failure['expected']}."
    return ""


def _stub_fault(failed: list[Result]) -> str:
    unfinished = any(_raised(result).startswith("NotImplementedError") for result in failed)
    return "" if unfinished else "fails no check by raising NotImplementedError."


def _wrong_fault(wrong: Wrong, failed: list[Result]) -> str:
    caught = next((result for result in failed if result["name"] == wrong.caught_by), None)
    if not caught:
        return f"is not caught by {wrong.caught_by}. It fails: {', '.join(one['name'] for one in failed) or 'nothing'}."
    # A slip in the edit would fail the check too, so an exception counts only if it was foreseen.
    if (raised := _raised(caught)).partition(":")[0] != wrong.raises:
        return f"should fail with {wrong.raises or 'no exception'} (see `raises`), but raised {raised or 'none'}."
    return ""
