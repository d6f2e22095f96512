def verdict_of(rank_a, rank_b):
    """Return "a", "b", "tie" or None."""
    # 1. Follow the task's first table, from the top.
    raise NotImplementedError


def implied_pairs(ranking_id, ranks):
    """Return a list with a dict for every possible pair."""
    # 2. Refuse fewer than two candidates.
    # 3. Refuse a rank that is neither None nor an int of 1 or more.
    # 4. For each two IDs from itertools.combinations(ranks, 2), make a
    #    dict with verdict_of their ranks.
    raise NotImplementedError


def training_pairs(pairs):
    """Return the pairs that have a winner, and a count of the others."""
    # 5. Start with an empty list, and with both counts at 0.
    # 6. Write a pair whose verdict is "a" or "b", with the winner as
    #    chosen.
    # 7. Count any other pair as "tie" or "unlabelled".
    raise NotImplementedError


if __name__ == "__main__":
    # Run and Trace start here. The checks skip this part.
    sample = implied_pairs("r7", {"oak": 2, "elm": 1, "yew": 2})
    for pair in sample:
        print(pair)
    print(training_pairs(sample))
