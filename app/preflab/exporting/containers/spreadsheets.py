"""CSV and xlsx. A text is written exactly or not at all: never cut, prefixed, or left to run as a formula."""

import itertools
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from typing import Any

from preflab.exporting.ledger import Withheld
from preflab.exporting.messages import json_text
from preflab.exporting.table import Columns, Container, Nested, Row
from preflab.model.errors import PreflabError

CELL_LIMIT = 32_767  # in UTF-16 code units
ROW_LIMIT = 1_048_576

# CSV cannot say that a cell is text. A leading +, - or @ is harmless, as in a list, unless a call or a link follows.
_FORMULA = re.compile(r"\s*(?:=|[-+@].*?(?:\w\(|\|.*!))", re.DOTALL)


def _fits_csv(text: str) -> bool:
    return "\0" not in text and not _FORMULA.match(text[:8192])  # no longer formula is accepted


def _fits_xlsx(text: str) -> bool:
    return not (text.startswith("<r>") and text.endswith("</r>"))  # XlsxWriter would take it for its own markup


def _cell_maker(columns: Columns, fits: Callable[[str], bool]) -> Callable[[Row], list[Any]]:
    in_order = itemgetter(*columns)
    nested = [place for place, kind in enumerate(columns.values()) if isinstance(kind, Nested)]

    def cells_of(row: Row) -> list[Any]:
        cells = list(in_order(row))
        for place in nested:
            cells[place] = cells[place] if cells[place] is None else json_text(cells[place])
        if not all(map(fits, _texts(cells))):
            raise Withheld("unfit_for_cell")
        return cells

    return cells_of


def _texts(cells: list[Any]) -> list[str]:
    return [cell for cell in cells if cell and isinstance(cell, str)]


@contextmanager
def _open_csv(path: Path, columns: Columns) -> Iterator[Callable[[list[Row]], object]]:
    cells_of = _cell_maker(columns, _fits_csv)
    with path.open("w", 1 << 20, "utf-8", newline="") as file:
        file.write(",".join(columns) + "\r\n")
        yield lambda rows: file.writelines([_csv_line(cells_of(row)) for row in rows])


def _csv_line(cells: list[Any]) -> str:
    """All text is quoted, so that a spreadsheet which splits at semicolons cannot start a cell inside one.

    The `csv` module would do the same a character at a time, which takes as long as all the rest of an export.
    """
    quoted = ['"' + c.replace('"', '""') + '"' if isinstance(c, str) else "" if c is None else str(c) for c in cells]
    return ",".join(quoted) + "\r\n"


@contextmanager
def _open_xlsx(path: Path, columns: Columns) -> Iterator[Callable[[list[Row]], object]]:
    import xlsxwriter

    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as spare, path.open("wb") as file:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": spare, "use_zip64": True})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for place, name in enumerate(columns):
            sheet.set_column(place, place, 60 if name in ("prompt", "chosen", "rejected", "a", "b", "reason") else 16)
        sheet.write_row(0, 0, columns, book.add_format({"bold": True}))
        numbers, cells_of = itertools.count(1), _cell_maker(columns, _fits_xlsx)

        def write(rows: list[Row]) -> None:
            table = [cells_of(row) for row in rows]
            if any(_too_long(text) for cells in table for text in _texts(cells)):
                raise Withheld("too_long_for_cell")
            for cells in table:
                if (number := next(numbers)) >= ROW_LIMIT:
                    raise PreflabError(f"A sheet holds {ROW_LIMIT:,} rows, and this has more. Use Parquet or JSONL.")
                for place, cell in enumerate(cells):
                    if cell is None:
                        continue
                    if isinstance(cell, str) or (isinstance(cell, float) and float(f"{cell:.15g}") != cell):
                        sheet.write_string(number, place, str(cell))  # as no formula, link or rounded number
                    else:
                        sheet.write(number, place, cell)

        yield write
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError behind it


def _too_long(text: str) -> bool:
    return len(text) > CELL_LIMIT // 2 and len(text.encode("utf-16-le")) > 2 * CELL_LIMIT


CSV = Container(_open_csv, tabular=True, can_hold=_fits_csv)
XLSX = Container(_open_xlsx, tabular=True, can_hold=_fits_xlsx)
