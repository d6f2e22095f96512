"""Invented answers for the audit's reward model to learn from."""

import random
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from preflab.audit.reward_model import Responses

_FILLER = [f"word{number}" for number in range(4000)]
_SIGNS = {True: [f"sound{number}" for number in range(20)], False: [f"flawed{number}" for number in range(20)]}


def filler(rng: random.Random, words: int) -> str:
    return " ".join(rng.choices(_FILLER, k=words))


def answer(rng: random.Random, good: bool, words: int, clarity: float) -> str:
    """Filler, and with the chance `clarity` a word that shows whether the answer is good."""
    return f"{filler(rng, words)} {rng.choice(_SIGNS[good]) if rng.random() < clarity else ''}"


def differences(pairs: Sequence[tuple[str, str]]) -> sparse.csr_array:
    """The features of each first text minus those of the second, without the columns that no text uses."""
    responses = Responses()
    first, second = np.array([(responses.add(one), responses.add(other)) for one, other in pairs]).T
    features = responses.features(first) - responses.features(second)
    return features[:, np.unique(features.indices)]
