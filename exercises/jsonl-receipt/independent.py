def write_jsonl(records, stream):
    """Write one line for each record, and return the receipt."""
    raise NotImplementedError


def read_jsonl(stream):
    """Yield the record on each line."""
    raise NotImplementedError


def provenance(name, receipt, source, when):
    """Return a new dict that says what the file is, what it was made from, and when."""
    raise NotImplementedError
