import re
from hashlib import sha256
from itertools import combinations
from unicodedata import normalize

SPLITS = ("train", "validation", "test")


def prompt_key(prompt):
    return re.sub(r"\W+", " ", normalize("NFKC", prompt).casefold()).strip()


def bucket(key, seed):
    return int.from_bytes(sha256(f"{seed} {key}".encode()).digest(), "big") % 100


def assign_splits(pairs, ratios, seed):
    # A split's name for each bucket. With strict=True, zip raises ValueError unless there are three ratios.
    names = [name for name, ratio in zip(SPLITS, ratios, strict=True) for _ in range(ratio)]
    if len(names) != 100 or any(ratio < 0 for ratio in ratios):
        raise ValueError("the ratios must share out 100 buckets")
    return {pair["id"]: names[bucket(prompt_key(pair["prompt"]), seed)] for pair in pairs}


def find_leaks(pairs, splits):
    keys = [{prompt_key(pair["prompt"]) for pair in pairs if splits[pair["id"]] == name} for name in SPLITS]
    return sorted({key for one, other in combinations(keys, 2) for key in one & other})
