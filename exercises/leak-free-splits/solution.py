import hashlib
import re
import unicodedata


def prompt_key(prompt):
    plain = unicodedata.normalize("NFKC", prompt).casefold()
    return " ".join(re.findall(r"\w+", plain))


def bucket(key, seed):
    digest = hashlib.sha256(f"{seed} {key}".encode()).hexdigest()
    return int(digest, 16) % 100


def assign_splits(pairs, ratios, seed):
    if len(ratios) != 3 or min(ratios) < 0 or sum(ratios) != 100:
        raise ValueError(f"the ratios must be three percentages that add up to 100, not {ratios}")
    train, validation, _ = ratios
    splits = {}
    for pair in pairs:
        # Only the key and the seed go in, so pairs with one key cannot be parted, now or later.
        number = bucket(prompt_key(pair["prompt"]), seed)
        if number < train:
            splits[pair["id"]] = "train"
        elif number < train + validation:
            splits[pair["id"]] = "validation"
        else:
            splits[pair["id"]] = "test"
    return splits


def find_leaks(pairs, splits):
    found_in = {}
    for pair in pairs:
        key = prompt_key(pair["prompt"])
        found_in.setdefault(key, set()).add(splits[pair["id"]])
    return sorted(key for key, names in found_in.items() if len(names) > 1)
