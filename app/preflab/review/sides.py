"""Verdicts as the screen has them. They name a candidate, never a side, before they are stored."""

from enum import StrEnum

from preflab.model.judgment import Verdict


class Answer(StrEnum):
    LEFT = "left"
    RIGHT = "right"
    TIE = "tie"
    NEEDS_REVIEW = "needs_review"
    ABSTAIN = "abstain"


def verdict_of(answer: Answer, left: Verdict) -> Verdict:
    if answer in (Answer.LEFT, Answer.RIGHT):
        return left if answer is Answer.LEFT else left.swapped()
    return Verdict(answer.value)


def answer_of(verdict: Verdict, left: Verdict) -> Answer:
    if verdict in (Verdict.A, Verdict.B):
        return Answer.LEFT if verdict is left else Answer.RIGHT
    return Answer(verdict.value)
