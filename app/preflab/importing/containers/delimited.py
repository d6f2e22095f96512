"""CSV and TSV, with commas, semicolons, tabs or bars."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO

from dataset_tools.errors import ContractError
from preflab.importing import limits
from preflab.importing.containers import table
from preflab.importing.containers.raw import Hints, RawRow, refusal, undecodable
from preflab.importing.containers.table import Cells
from preflab.importing.containers.text import decoded, lines
from preflab.model.errors import PreflabError
from preflab.model.rows import Refusal

SAMPLE_SIZE = 200_000
_SEPARATORS = ",;\t|"
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("gb18030", "big5", "cp932", "cp949"),
)
_CLEAR_LEAD = 2  # how many times likelier than any other reading a code page must be


def rows(stream: BinaryIO, sample: bytes, hints: Hints) -> Iterator[RawRow | Refusal]:
    csv.field_size_limit(2 * limits.ROW_SIZE)
    with decoded(stream, hints.options.encoding or _encoding(sample), newline="") as text:
        start = text.read(SAMPLE_SIZE).removeprefix("\ufeff").splitlines(keepends=True)
        text.seek(0)
        separator = max(_SEPARATORS, key=lambda separator: _fitness(_top(start, separator), hints))
        titles = table.header_of(_top(start, separator), hints)[1]
        spaced = hints.options.header and len(titles) > 1 and all(title[:1] == " " for title in titles[1:])
        cells = _cells(lines(text), separator, spaced)
        top = list(islice(cells, table.TOP))
        header = table.header_of([row for row in top if not isinstance(row, Refusal)], hints)
        yield from table.rows_under(header, chain(top, cells))


def _encoding(sample: bytes) -> str:
    import chardet  # slow to load, and only tables need it

    best, *others = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS)
    if best["encoding"] is None:
        raise PreflabError("It is not JSON, CSV, TSV, xlsx or Parquet. If it is text, name its --encoding.")
    reading = sample.decode(best["encoding"], "replace")
    for other in others:
        close = _CLEAR_LEAD * other["confidence"] >= best["confidence"] and not best["encoding"].lower().startswith(
            "utf"
        )
        if close and other["encoding"] and sample.decode(other["encoding"], "replace") != reading:
            raise PreflabError(
                f"It is not valid UTF-8, and could be {best['encoding']} or {other['encoding']}. "
                f"Name its encoding, such as --encoding {best['encoding']}, or save it as UTF-8."
            )
    return best["encoding"]


def _top(start: list[str], separator: str) -> list[Cells]:
    return list(enumerate(islice(csv.reader(start, delimiter=separator), table.TOP), 1))


def _fitness(top: list[Cells], hints: Hints) -> tuple[bool, int]:
    """The right separator gives a known header, or at least many rows of the header's width."""
    width = len(table.header_of(top, hints)[1])
    known = hints.options.header and table.known_header(top, hints) is not None
    return known, sum(len(cells) == width > 1 for _, cells in top)


def _cells(text: Iterable[str], separator: str, spaced: bool) -> Iterator[Cells | Refusal]:
    taken: list[str] = []
    number, size = 1, 0

    def remembered() -> Iterator[str]:
        nonlocal size
        for line in text:
            taken.append(line)
            if (size := size + len(line)) > limits.ROW_SIZE:
                limit = limits.in_words(limits.ROW_SIZE)
                raise PreflabError(
                    f"The row on line {number:,} is over the limit of {limit}, or a quote in it is open."
                )
            yield line

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=spaced, strict=True)
    while True:
        try:
            cells = next(reader)
            fault = undecodable("".join(taken))
        except StopIteration:
            return
        except csv.Error as error:
            if len(taken) > 1:  # whole rows may have been taken for the inside of a cell
                raise PreflabError(
                    f"The row on line {number:,} opens a quote that is not properly closed ({error}). "
                    "Put the whole cell in quotes, and double each quote inside it."
                ) from None
            fault = ContractError("", "bad_quotes", f"The row's quotes do not pair up: {error}.")
        yield refusal(number, "".join(taken).rstrip("\r\n"), [fault]) if fault else (number, cells)
        number, size = number + len(taken), 0
        taken.clear()
