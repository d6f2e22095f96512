"""The DPO loss as beta grows."""

from preflab.failures.demonstrations.chart import Frame, Frames
from preflab.failures.demonstrations.dpo import LOSS, MARGIN, curve, in_words

BETAS = (0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
FLIPPED = 0.1


def frames() -> Frames:
    lines = [curve(f"β = {beta}", beta, FLIPPED) for beta in BETAS]
    steps = [Frame(str(beta), in_words(line), [line, lines[0]]) for beta, line in zip(BETAS, lines, strict=True)]
    return Frames("Beta", MARGIN, LOSS, steps)
