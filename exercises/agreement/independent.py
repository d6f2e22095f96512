def shared_votes(first, second):
    """Return a tuple of two votes for each pair on which both annotators voted."""
    raise NotImplementedError


def raw_agreement(votes):
    """Return the share of tuples whose two votes are the same, or None if there are none."""
    raise NotImplementedError


def chance_agreement(votes):
    """Return the agreement that luck would give, or None if there are no votes."""
    raise NotImplementedError


def cohen_kappa(votes):
    """Return kappa, or None where it is undefined."""
    raise NotImplementedError


def report(first, second):
    """Return a dict with n, balance, raw and kappa."""
    raise NotImplementedError
