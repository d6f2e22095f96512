def preference_record(row):
    """Return a new dict equal to row, or raise ValueError."""
    raise NotImplementedError
