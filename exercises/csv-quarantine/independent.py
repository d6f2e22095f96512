def reconcile(source, text):
    """Return a dict with source, rows, accepted, duplicates and quarantined."""
    raise NotImplementedError
