import io
from datetime import UTC, datetime


def write_jsonl(records, stream):
    """Write one line for each record, and return the receipt."""
    # 1. Import hashlib and json. Start a hash, a count of rows and a
    #    count of bytes.
    # 2. For each record, make its JSON, add "\n", and encode that as
    #    UTF-8.
    # 3. Write those bytes, hash them and count them.
    # 4. After the loop, return the receipt.
    raise NotImplementedError


def read_jsonl(stream):
    """Yield the record on each line."""
    # 5. Loop over the stream itself, numbering its lines from 1. Skip
    #    blank ones.
    # 6. Yield what json.loads makes of the line. If that fails, raise
    #    ValueError with "line N".
    raise NotImplementedError


def provenance(name, receipt, source, when):
    """Return a new dict that says what the file is, what it was made from, and when."""
    # 7. Refuse a time with no zone.
    # 8. Move it to UTC with astimezone(UTC), and write it with
    #    strftime("%Y-%m-%dT%H:%M:%SZ").
    # 9. Return the six keys.
    raise NotImplementedError


if __name__ == "__main__":
    # Run and Trace start here. The checks skip this part.
    file = io.BytesIO()
    made = write_jsonl([{"prompt": "Name a café."}, {"prompt": "Name a tree."}], file)
    print(file.getvalue(), made)
    print(list(read_jsonl(io.BytesIO(file.getvalue()))))
    original = {"rows": 3, "bytes": 120, "sha256": "a09e" * 16}
    print(provenance("clean.jsonl", made, original, datetime(2025, 3, 14, 9, 15, tzinfo=UTC)))
