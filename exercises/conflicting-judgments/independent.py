def standing(judgments):
    """Return each voter's latest judgment, oldest first."""
    raise NotImplementedError


def outcome(judgments):
    """Return {"status": ..., "winner": ...} for one pair."""
    raise NotImplementedError
