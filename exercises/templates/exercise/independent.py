def majority(votes):
    """Return the vote that makes up more than half of votes, or None."""
    raise NotImplementedError
