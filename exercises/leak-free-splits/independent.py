def prompt_key(prompt):
    """Return the prompt's words, in one spelling and one case."""
    raise NotImplementedError


def bucket(key, seed):
    """Return a number from 0 to 99, always the same for this key and seed."""
    raise NotImplementedError


def assign_splits(pairs, ratios, seed):
    """Return a dict from each pair's ID to its split."""
    raise NotImplementedError


def find_leaks(pairs, splits):
    """Return a sorted list of the keys that are in more than one split."""
    raise NotImplementedError
