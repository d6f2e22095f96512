"""Verdicts stored by screen side, when the sides were shuffled."""

import random

from preflab.audit.coefficients import Estimate, agreement_of
from preflab.failures.demonstrations.chart import Axis, Frames, percentages, sweep
from preflab.model.judgment import Verdict

PAIRS = 600
SLIPS = 0.04


def frames() -> Frames:
    rng = random.Random(1)
    better = rng.choices([Verdict.A, Verdict.B], k=PAIRS)
    verdicts = [[truth.swapped() if rng.random() < SLIPS else truth for _ in range(2)] for truth in better]
    by_answer = agreement_of(verdicts).alpha

    def measure(swapped: float) -> tuple[dict[str, Estimate], str]:
        sides = [(one, other.swapped() if n < swapped * PAIRS else other) for n, (one, other) in enumerate(verdicts)]
        by_side = agreement_of(sides).alpha
        sentence = f"On the same {PAIRS} pairs, alpha is {by_side} by side and {by_answer} by answer."
        return {"Stored as left or right": by_side, "Stored by answer": by_answer}, sentence

    x = percentages("Pairs that the second rater saw swapped")
    y = Axis("Krippendorff's alpha", (-1, -0.5, 0, 0.5, 1))
    return sweep(x, y, [step / 10 for step in range(11)], measure)._replace(telling=5)
