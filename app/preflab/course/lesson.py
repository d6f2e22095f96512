"""An exercise as the Practice and Progress pages are given it: its Markdown rendered, and its code as text."""

from typing import Any

from preflab.course.checker.attempt import rule_and_repair
from preflab.course.checker.receipt import digest
from preflab.course.exercise import Exercise, check_docstrings
from preflab.rendering.markdown import markdown


def prose(text: str) -> str:
    """HTML in which a line end is only a space: authors wrap their files, unlike the writers of a dataset."""
    return markdown(text).replace("<br>\n", "\n")


def listing(exercise: Exercise) -> dict[str, Any]:
    """Enough to name an exercise, and to tell whether a learner's results are for today's checks."""
    outline = exercise.outline
    return {
        "name": exercise.name,
        "title": outline.title,
        "summary": outline.summary,
        "version": outline.version,
        "group": outline.group,
        "rules": {name: rule_and_repair(docstring)[0] for name, docstring in check_docstrings(exercise).items()},
        "checks_sha256": digest(exercise.checks.encode()),
    }


def lesson(exercise: Exercise) -> dict[str, Any]:
    """Hints and solutions are included, since fetching one later would tell the server that it had been opened."""
    outline, hints = exercise.outline, exercise.outline.hints
    return listing(exercise) | {
        "refresh": outline.refresh,
        "sections": {heading: prose(text) for heading, text in exercise.sections.items()},
        "task_text": exercise.sections["Task"],
        "questions": [_question(question.ask) | {"answer": prose(question.answer)} for question in outline.questions],
        "experiment": {
            "intro": prose(outline.experiment.intro),
            "choices": outline.experiment.choices,
            "cases": [{"code": case.code, "why": prose(case.why)} for case in outline.experiment.cases],
        },
        "hints": [prose(hint) for hint in (hints.question, hints.concept, hints.example)],
        "self_review": [_question(ask) for ask in outline.self_review],
        "without_support": prose(outline.without_support),
        "starters": {
            "example": exercise.example,
            "guided": exercise.guided,
            "independent": exercise.independent,
            "inputs": exercise.inputs,
        },
        "checks": exercise.checks,
        "solutions": [
            {"code": code, "html": prose(f"````python\n{code.rstrip()}\n````")}
            for code in (exercise.solution, exercise.alternative)
        ],
    }


def _question(ask: str) -> dict[str, str]:
    return {"ask": ask, "html": prose(ask)}
