"""JSON Lines, plain or gzipped, and a JSON array. All have one row to a line."""

import gzip
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from preflab.exporting.table import Columns, Container, Row

_BUFFER = 1 << 20
_encoder = msgspec.json.Encoder()


def _lines(rows: list[Row]) -> bytes:
    text = _encoder.encode_lines(rows)
    if not text.isascii():  # JSON allows these raw, but readers that split lines as Python does would cut a row there
        for character in "\x85\u2028\u2029":
            text = text.replace(character.encode(), b"\\u%04x" % ord(character))
    return text


@contextmanager
def _open_lines(path: Path, columns: Columns) -> Iterator[Callable[[list[Row]], object]]:
    with path.open("wb", _BUFFER) as file:
        yield lambda rows: file.write(_lines(rows))


@contextmanager
def _open_gzipped_lines(path: Path, columns: Columns) -> Iterator[Callable[[list[Row]], object]]:
    with path.open("wb", _BUFFER) as file, gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
        yield lambda rows: packed.write(_lines(rows))


@contextmanager
def _open_array(path: Path, columns: Columns) -> Iterator[Callable[[list[Row]], object]]:
    with path.open("wb", _BUFFER) as file:
        file.write(b"[")

        def write(rows: list[Row]) -> None:
            for row in rows:
                file.write((b",\n" if file.tell() > 1 else b"\n") + _encoder.encode(row))

        yield write
        file.write(b"\n]\n")


LINES = Container(_open_lines)
GZIPPED_LINES = Container(_open_gzipped_lines)
ARRAY = Container(_open_array)
