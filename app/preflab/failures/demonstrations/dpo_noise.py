"""The DPO loss as more labels are flipped."""

from preflab.failures.demonstrations.chart import Frame, Frames
from preflab.failures.demonstrations.dpo import LOSS, MARGIN, curve, in_words

BETA = 0.1
FLIPPED = (0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)


def frames() -> Frames:
    lines = [curve(f"{share:.0%} flipped", BETA, share) for share in FLIPPED]
    steps = [
        Frame(f"{share:.0%}", in_words(line), [line, lines[0]]) for share, line in zip(FLIPPED, lines, strict=True)
    ]
    return Frames("Labels flipped", MARGIN, LOSS, steps)
