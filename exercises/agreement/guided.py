VOTES = ("a", "b", "tie")
NOT_VOTES = ("abstain", "needs_review")


def shared_votes(first, second):
    """Return a tuple of two votes for each pair on which both annotators voted."""
    # 1. Refuse lists of different lengths, and any verdict that is not
    #    one of the five.
    # 2. Walk through both with zip, keeping the pairs where both verdicts
    #    are in VOTES.
    raise NotImplementedError


def raw_agreement(votes):
    """Return the share of tuples whose two votes are the same, or None if there are none."""
    # 3. Count the matches, and divide by the number of tuples.
    raise NotImplementedError


def chance_agreement(votes):
    """Return the agreement that luck would give, or None if there are no votes."""
    # 4. Make a list of the first annotator's votes, and one of the
    #    second's.
    # 5. For each of the VOTES, multiply its two shares. Add up the
    #    products.
    raise NotImplementedError


def cohen_kappa(votes):
    """Return kappa, or None where it is undefined."""
    # 6. No votes, or a chance of 1, gives None. Otherwise use the
    #    formula.
    raise NotImplementedError


def report(first, second):
    """Return a dict with n, balance, raw and kappa."""
    # 7. Work out all four from shared_votes(first, second).
    raise NotImplementedError


if __name__ == "__main__":
    # Run and Trace start here. The checks skip this part.
    mira = ["a", "a", "b", "b", "a"]
    kenji = ["a", "b", "b", "b", "abstain"]
    shared = shared_votes(mira, kenji)
    print(shared)
    print(raw_agreement(shared))
    print(chance_agreement(shared))
    print(cohen_kappa(shared))
    print(report(mira, kenji))
