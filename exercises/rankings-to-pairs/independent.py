def implied_pairs(ranking_id, ranks):
    """Return a list with a dict for every possible pair."""
    raise NotImplementedError


def training_pairs(pairs):
    """Return the pairs that have a winner, and a count of the others."""
    raise NotImplementedError
