from hashlib import sha256
from json import JSONDecodeError, JSONEncoder, loads

ENCODER = JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


class Meter:
    """Stands in front of a stream, and measures whatever passes through."""

    def __init__(self, stream):
        self.stream, self.hash, self.size, self.lines = stream, sha256(), 0, 0

    def write(self, data):
        self.size += self.stream.write(data)
        self.lines += data.count(b"\n")
        self.hash.update(data)


def write_jsonl(records, stream):
    meter = Meter(stream)
    for record in records:
        meter.write(ENCODER.encode(record).encode())
        meter.write(b"\n")
    return {"rows": meter.lines, "bytes": meter.size, "sha256": meter.hash.hexdigest()}


def read_jsonl(stream):
    number = 0
    while line := stream.readline():
        number += 1
        try:
            if not line.isspace():
                yield loads(line.decode())
        except JSONDecodeError as error:
            raise ValueError(f"Line {number}: {error.msg}") from error


def provenance(name, receipt, source, when):
    offset = when.utcoffset()
    if offset is None:
        raise ValueError("the time needs a time zone")
    in_utc = when.replace(tzinfo=None) - offset
    return dict(receipt, name=name, made_from=source["sha256"], created_at=in_utc.isoformat(timespec="seconds") + "Z")
