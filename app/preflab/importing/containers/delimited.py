"""CSV and TSV, with commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO

from dataset_tools.errors import ContractError
from preflab.importing import limits
from preflab.importing.containers import table
from preflab.importing.containers.raw import Hints, RawRow, undecodable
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
_BEYOND_ASCII = re.compile(rb"[^\t-~]")
_AS_LIKELY = 0.75  # of the best encoding's confidence


def rows(stream: BinaryIO, sample: bytes, hints: Hints) -> Iterator[RawRow | Refusal]:
    csv.field_size_limit(2 * limits.ROW_SIZE)
    with decoded(stream, hints.options.encoding or _encoding(sample), newline="") as text:
        start = io.StringIO(text.read(SAMPLE_SIZE).removeprefix("\ufeff"), newline="").readlines()
        text.seek(0)
        separator = max(_SEPARATORS, key=lambda separator: _fitness(_top(start, separator), hints))
        titles = table.header_of(_top(start, separator), hints).cells
        spaced = hints.options.header and len(titles) > 1 and all(title[:1] == " " for title in titles[1:])
        cells = _cells(lines(text), separator, spaced)
        top = list(islice(cells, table.TOP))
        yield from table.rows_under(table.header_of(top, hints), chain(top, cells))


def _encoding(sample: bytes) -> str:
    import chardet  # slow to load, and only tables need it

    # Plain English lines read the same in every code page, and would outvote the few lines that do not.
    telling = b"".join(filter(_BEYOND_ASCII.search, sample.splitlines(keepends=True)))
    guesses = chardet.detect_all(telling, ignore_threshold=True, include_encodings=_ENCODINGS)
    likely = [
        g["encoding"] for g in guesses if g["encoding"] and g["confidence"] >= _AS_LIKELY * guesses[0]["confidence"]
    ]
    if len({sample.decode(encoding, "replace") for encoding in likely}) != 1:
        doubt = f"could be {' or '.join(likely[:3])}" if likely else "may not be text at all"
        raise PreflabError(f"It is not UTF-8, and {doubt}. Name its encoding with --encoding, or save it as UTF-8.")
    return likely[0]


def _top(start: list[str], separator: str) -> list[Cells]:
    return [Cells(*row) for row in enumerate(islice(csv.reader(start, delimiter=separator), table.TOP), 1)]


def _fitness(top: list[Cells], hints: Hints) -> tuple[bool, int]:
    """The right separator gives a known header, or at least many rows of the header's width."""
    width = len(table.header_of(top, hints).cells)
    known = hints.options.header and table.known_header(top, hints) is not None
    return known, sum(len(row.cells) == width > 1 for row in top)


def _cells(text: Iterable[str], separator: str, spaced: bool) -> Iterator[Cells]:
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
            cells = taken[0].rstrip("\r\n").split(separator)  # with every quote left in, for the quarantine
            fault = ContractError("", "bad_quotes", f"The row's quotes do not pair up: {error}.")
        yield Cells(number, cells, fault)
        number, size = number + len(taken), 0
        taken.clear()
