"""How rows are kept in a file. A container yields every row once, read or refused, and knows nothing of layouts."""

from collections.abc import Generator
from typing import BinaryIO

from preflab.importing.containers import delimited, json_rows, parquet, workbook
from preflab.importing.containers.packed import GZIP_MAGIC, unpacked
from preflab.importing.containers.raw import Hints, RawRow
from preflab.model.errors import PreflabError
from preflab.model.rows import Refusal

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".parquet")
_SAMPLE = 2**16
_OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"


def read(file: BinaryIO, name: str, hints: Hints) -> Generator[RawRow | Refusal, None, None]:
    """The rows of a file. Its first bytes say more than its name does."""
    head = file.read(4)
    file.seek(0)
    if head == parquet.MAGIC:
        yield from parquet.rows(file)
    elif head == workbook.MAGIC:
        yield from workbook.rows(file, hints)
    elif head == _OLD_EXCEL_MAGIC:
        raise PreflabError("It is an old or password-protected Excel file. Save it as .xlsx, without a password.")
    else:
        stream = unpacked(file) if head.startswith(GZIP_MAGIC) else file
        sample = stream.read(_SAMPLE)
        stream.seek(0)
        if _is_json(name.lower().removesuffix(".gz"), sample):
            yield from json_rows.rows(stream, sample, hints)
        else:
            yield from delimited.rows(stream, name, hints)


def _is_json(name: str, sample: bytes) -> bool:
    start = sample.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
    if name.endswith((".csv", ".tsv")):
        return start.startswith((b'{"', b'[{"'))
    return name.endswith((".json", ".jsonl", ".ndjson")) or start.startswith((b"{", b"["))
