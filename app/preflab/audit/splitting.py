"""Deal pairs into train, validation and test, keeping those with the same or nearly the same prompt together."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from preflab.audit.arrays import Ints
from preflab.audit.leakage import matches_across
from preflab.audit.prompts import PromptIndex, digest
from preflab.audit.similarity import NONE
from preflab.model.errors import PreflabError

SPLITS = ("train", "validation", "test")
RATIOS = (80.0, 10.0, 10.0)
_BAD_RATIOS = (
    "The ratios must be three numbers for train, validation and test, such as 80,10,10: "
    "none negative, and not all zero."
)


class Plan(Struct, frozen=True):
    """What becomes of the pairs that had no split."""

    assigned: dict[int, str]
    withheld: list[int]  # each resembles prompts of two splits, and would leak from one to the other wherever it went


def parse_ratios(text: str) -> list[float]:
    """Read `80,10,10`, `80/10/10`, `8:1:1` or `0.8 0.1 0.1`."""
    try:
        return [float(part.removesuffix("%")) for part in re.split(r"\s*[,/:;]\s*|\s+", text.strip())]
    except ValueError:
        raise PreflabError(_BAD_RATIOS) from None


def checked_ratios(ratios: Sequence[float]) -> dict[str, float]:
    """Each split's share of the whole."""
    if len(ratios) != len(SPLITS) or not 0 < sum(ratios) < math.inf or min(ratios) < 0:
        raise PreflabError(_BAD_RATIOS)
    return {split: ratio / sum(ratios) for split, ratio in zip(SPLITS, ratios, strict=True)}


def plan_among(
    index: PromptIndex, pairs: Sequence[tuple[int, str | None, int]], ratios: Sequence[float], seed: int
) -> Plan:
    """Place the pairs, each given as ID, split and prompt number, that have no split.

    The plan depends on the prompts and the seed, and not on the order of the pairs.
    """
    shares = checked_ratios(ratios)
    settled: dict[str, list[int]] = defaultdict(list)
    newcomers: dict[int, list[int]] = defaultdict(list)
    for pair, split, prompt in pairs:
        if split is None:
            newcomers[prompt].append(pair)
        else:
            settled[split].append(prompt)
    if not newcomers:
        return Plan({}, [])
    touched = _splits_touched(index, np.array(list(newcomers)), settled)

    # A prompt that itself touches two splits is set aside first, so that it does not take its neighbours with it.
    withheld = [pair for prompt in newcomers if len(touched[prompt]) > 1 for pair in newcomers[prompt]]
    free = [prompt for prompt in newcomers if len(touched[prompt]) <= 1]
    groups = defaultdict(list)
    for prompt, group in zip(free, index.groups(np.array(free, int)).tolist(), strict=True):
        groups[group].append(prompt)

    assigned: dict[int, str] = {}
    unattached, keys = [], index.keys
    for prompts in groups.values():
        members = [pair for prompt in prompts for pair in newcomers[prompt]]
        splits = {split for prompt in prompts for split in touched[prompt]}
        if len(splits) > 1:
            withheld += members
        elif splits:
            assigned.update(dict.fromkeys(members, splits.pop()))
        else:
            unattached.append((digest(f"{seed} {min(keys[prompt] for prompt in prompts)}".encode()), members))
    sizes = Counter({split: len(prompts) for split, prompts in settled.items()}) + Counter(assigned.values())
    assigned |= _deal([members for _, members in sorted(unattached)], sizes, shares)
    return Plan(assigned, sorted(withheld))


def _splits_touched(index: PromptIndex, new: Ints, settled: dict[str, list[int]]) -> dict[int, list[str]]:
    touched = defaultdict(list)
    for split, prompts in settled.items():
        sides = np.repeat([0, 1], [len(new), len(prompts)])
        matches = matches_across(index, np.concatenate((new, prompts)), sides)[: len(new)]
        for prompt in new[matches != NONE].tolist():
            touched[prompt].append(split)
    return touched


def _deal(groups: list[list[int]], sizes: Counter[str], shares: dict[str, float]) -> dict[int, str]:
    """Give each group, in the order given, to the split that is furthest short of its share."""
    total = sum(sizes[split] for split in shares) + sum(map(len, groups))
    targets = {split: total * share for split, share in shares.items() if share}
    # A group that would overfill the smallest split goes first, while the largest still has room for it.
    smallest = min(targets.values())
    groups = sorted(groups, key=lambda group: -len(group) if len(group) > smallest else 0)
    assigned: dict[int, str] = {}
    for dealt, group in enumerate(groups):
        empty = [split for split in targets if not sizes[split]]
        choices = empty if len(groups) - dealt <= len(empty) else targets  # the last groups leave no split empty
        split = max(choices, key=lambda name: targets[name] - sizes[name])
        sizes[split] += len(group)
        assigned.update(dict.fromkeys(group, split))
    return assigned
