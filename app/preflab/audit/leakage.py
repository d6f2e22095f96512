"""Prompts that are on both sides of a boundary: between two splits, or between a dataset and an evaluation file."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct

from preflab.audit.arrays import Ints
from preflab.audit.prompts import PromptIndex
from preflab.audit.similarity import NONE
from preflab.model.content import Prompt


class Leak(Struct, frozen=True, gc=False):
    """A pair whose prompt is also in another split. `other_pair` is the pair itself if it was imported under both."""

    pair: int
    split: str
    other_pair: int
    other_split: str
    exact: bool


class Evaluation(Struct, frozen=True):
    """Prompts that a model will be scored on, and so should not be trained on."""

    name: str
    prompts: list[tuple[int, Prompt]]  # each after its number
    unread: list[int] = []  # the rows that gave no prompt
    numbered_by: str = "row"


def leaks_among(
    index: PromptIndex, placed: Sequence[tuple[int, str, int]], mentions: Mapping[int, Sequence[str]]
) -> list[Leak]:
    """One leak for each pair that has any. Pairs are given as ID, split and prompt number.

    `mentions` has the other splits under which a pair's rows were imported.
    """
    codes: dict[str, int] = {}
    splits = np.array([codes.setdefault(split, len(codes)) for _, split, _ in placed], int)
    prompts = np.array([prompt for _, _, prompt in placed], int)
    found = []
    for (pair, split, prompt), match in zip(placed, matches_across(index, prompts, splits).tolist(), strict=True):
        if elsewhere := [other for other in mentions.get(pair, ()) if other != split]:
            found.append(Leak(pair, split, pair, elsewhere[0], exact=True))
        elif match != NONE:
            other_pair, other_split, other_prompt = placed[match]
            found.append(Leak(pair, split, other_pair, other_split, exact=prompt == other_prompt))
    return found


def matches_across(index: PromptIndex, prompts: Ints, sides: Ints) -> Ints:
    """For each prompt, the position of the same one on another side, or else of a near one, or else `NONE`."""
    if len(np.unique(sides)) < 2:
        return np.full(len(prompts), NONE)
    _, first, which = np.unique(prompts * (sides.max() + 1) + sides, return_index=True, return_inverse=True)
    distinct = prompts[first]
    found = index.sets.partners(distinct, sides[first])
    same = np.flatnonzero(distinct[1:] == distinct[:-1])  # sorted, so a prompt on two sides is its own neighbour
    found[same], found[same + 1] = same + 1, same
    return np.where(found == NONE, NONE, first[found])[which]
