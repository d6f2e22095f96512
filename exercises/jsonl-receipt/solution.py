import hashlib
import json
from datetime import UTC


def write_jsonl(records, stream):
    digest = hashlib.sha256()
    rows = size = 0
    for record in records:
        line = json.dumps(record, ensure_ascii=False, allow_nan=False) + "\n"
        # The same bytes are written, hashed and counted, so the receipt cannot disagree with the file.
        data = line.encode("utf-8")
        stream.write(data)
        digest.update(data)
        size += len(data)
        rows += 1
    return {"rows": rows, "bytes": size, "sha256": digest.hexdigest()}


def read_jsonl(stream):
    for number, line in enumerate(stream, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except ValueError:
            # json's own message always says "line 1", since it sees one line at a time.
            raise ValueError(f"line {number} is not JSON") from None
        yield record


def provenance(name, receipt, source, when):
    if when.tzinfo is None:
        raise ValueError("the time needs a time zone")
    created_at = when.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return {"name": name, **receipt, "made_from": source["sha256"], "created_at": created_at}
