def prompt_key(prompt):
    """Return the prompt's words, in one spelling and one case."""
    # 1. Import unicodedata and re, and follow the task's three steps.
    raise NotImplementedError


def bucket(key, seed):
    """Return a number from 0 to 99, always the same for this key and seed."""
    # 2. Import hashlib. Hash the seed and the key, as the task says.
    raise NotImplementedError


def assign_splits(pairs, ratios, seed):
    """Return a dict from each pair's ID to its split."""
    # 3. Refuse bad ratios.
    # 4. For each pair, find the bucket of its prompt's key.
    # 5. Below the first ratio is train. Below the first two added
    #    together is validation. The rest is test.
    raise NotImplementedError


def find_leaks(pairs, splits):
    """Return a sorted list of the keys that are in more than one split."""
    # 6. For each key, collect the set of splits that its pairs are in.
    # 7. Return the keys whose set has more than one, sorted.
    raise NotImplementedError


if __name__ == "__main__":
    # Run and Trace start here. The checks skip this part.
    sample = [
        {"id": "p1", "prompt": "Name a fruit."},
        {"id": "p2", "prompt": "Why is ice wet?"},
        {"id": "p3", "prompt": "  Name a FRUIT!"},
    ]
    print(prompt_key("  Name a FRUIT!"))
    print(bucket("name a fruit", 0))
    print(assign_splits(sample, (50, 25, 25), 0))
    print(find_leaks(sample, {"p1": "train", "p2": "train", "p3": "test"}))
