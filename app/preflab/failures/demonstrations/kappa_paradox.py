"""Two equally careful raters, on data that grows more and more one-sided."""

import numpy as np

from preflab.audit.coefficients import Estimate, coefficients, cohen_kappas, confusions, tally
from preflab.failures.demonstrations.chart import Axis, Frames, percentages, sweep

PAIRS = 2000
SLIPS = 0.05


def frames() -> Frames:
    rng = np.random.default_rng(1)
    order = rng.permutation(PAIRS) / PAIRS
    slips = np.stack([rng.permutation(PAIRS) < SLIPS * PAIRS for _ in range(2)])
    pairs, raters = np.tile(np.arange(PAIRS), 2), np.repeat([0, 1], PAIRS)

    def measure(first_is_better: float) -> tuple[dict[str, Estimate], str]:
        votes = ((order >= first_is_better) ^ slips).astype(int).ravel()
        raw = coefficients(tally(pairs, votes)).raw
        [kappa] = cohen_kappas(confusions(pairs, raters, votes)[1])
        sentence = (
            f"On {PAIRS:,} pairs, with {np.mean(votes == 0):.0%} of votes for the first answer, "
            f"raw agreement is {raw} and kappa is {kappa}."
        )
        return {"Cohen's kappa": kappa, "Raw agreement": raw}, sentence

    x = percentages("Pairs whose first answer is better", 0.5, 0.6, 0.7, 0.8, 0.9, 1)
    y = Axis("Agreement", (0, 0.25, 0.5, 0.75, 1))
    return sweep(x, y, [0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.99], measure)
