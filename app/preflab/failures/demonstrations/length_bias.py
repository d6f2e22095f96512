"""A reward model fitted to raters who sometimes pick the longer answer unread."""

import random

import numpy as np
from scipy import sparse

from preflab.audit.reward_model import accuracy, fit
from preflab.audit.shares import Share
from preflab.failures.demonstrations.answers import answer, differences
from preflab.failures.demonstrations.chart import Frames, percentages, sweep

TRAIN, TEST = 600, 400


def frames() -> Frames:
    rng = random.Random(1)
    better_is_longer = np.arange(TRAIN + TEST) % 2 == 0
    lengths = [(rng.randint(16, 40), rng.randint(8, 15))[:: 1 if longer else -1] for longer in better_is_longer]
    pairs = differences([(answer(rng, True, good, 0.9), answer(rng, False, bad, 0.9)) for good, bad in lengths])
    attention, longer = np.array([rng.random() for _ in range(TRAIN)]), better_is_longer[TRAIN:]

    def measure(unread: float) -> tuple[dict[str, Share], str]:
        flipped = (attention < unread) & ~better_is_longer[:TRAIN]
        margins = pairs[TRAIN:] @ fit(sparse.diags_array(np.where(flipped, -1.0, 1.0)) @ pairs[:TRAIN])
        short, long = accuracy(margins[~longer]), accuracy(margins[longer])
        sentence = (
            f"The longer answer wins {np.mean(better_is_longer[:TRAIN] | flipped):.0%} of the labels. "
            f"On new pairs whose better answer is the shorter, the model is right in {short}."
        )
        return {"The better answer is shorter": short, "The better answer is longer": long}, sentence

    x = percentages("Pairs judged by length alone", 0, 0.2, 0.4, 0.6, 0.8)
    return sweep(x, percentages("Accuracy on new pairs"), [step / 10 for step in range(9)], measure)
