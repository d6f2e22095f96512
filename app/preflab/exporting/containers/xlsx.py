"""A workbook of one sheet. Every text is a text cell, written exactly or not at all.

The sheet's XML is written here, since XlsxWriter takes five times as long over it as all the rest of an export.
"""

import re
import string
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from preflab.exporting.containers.background import chunks_in_background
from preflab.exporting.containers.cells import cell_maker
from preflab.exporting.ledger import Withheld
from preflab.exporting.table import Columns, Container, Row, WriteRows
from preflab.model.errors import PreflabError

CELL_LIMIT = 32_767  # in UTF-16 code units
ROW_LIMIT = 1_048_576
SIZE_LIMIT = 2 * 10**9  # in bytes of XML. More needs Zip64 from the first byte on, which not every spreadsheet reads

_PARTS = {  # those that are the same in every workbook, each with its file in `workbook/`
    "[Content_Types].xml": "content_types.xml",
    "_rels/.rels": "package_relationships.xml",
    "xl/workbook.xml": "workbook.xml",
    "xl/_rels/workbook.xml.rels": "workbook_relationships.xml",
    "xl/styles.xml": "styles.xml",
}
_SHEET_START = """<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetViews><sheetView workbookViewId="0">\
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>\
<cols>{widths}</cols><sheetData>"""
_SHEET_END = b"</sheetData></worksheet>"
_BOLD = ' s="1"'
_WIDE = ("prompt", "chosen", "rejected", "a", "b", "reason")
_LETTERS = [first + second for first in ("", *string.ascii_uppercase) for second in string.ascii_uppercase]

# What XML cannot hold is spelled like _x0000_, and so is an underscore that would otherwise begin such a spelling.
_NOT_XML = r"\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff"
_TO_SPELL = re.compile(rf"[{_NOT_XML}]|_(?=x[0-9A-Fa-f]{{4}}[_{_NOT_XML}])")
_CONTROLS = bytes(code for code in range(32) if chr(code) not in "\t\n\r")


@contextmanager
def _open(path: Path, columns: Columns) -> Iterator[WriteRows]:
    cells_of = cell_maker(columns)
    count = size = 1

    def write(rows: list[Row]) -> None:
        nonlocal count, size
        xml = b"".join([_row(number, cells_of(row)) for number, row in enumerate(rows, count + 1)])
        count, size = count + len(rows), size + len(xml)
        if count > ROW_LIMIT or size > SIZE_LIMIT:
            limit = f"{ROW_LIMIT:,} rows" if count > ROW_LIMIT else f"{SIZE_LIMIT // 10**9} GB"
            raise PreflabError(f"A sheet holds {limit}, and this has more. Use Parquet or JSONL.")
        pack(xml)

    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name, source in _PARTS.items():
            with book.open(name, "w") as part:  # unlike `writestr`, it stamps no time
                part.write((files(__package__) / "workbook" / source).read_bytes())
        with book.open("xl/worksheets/sheet1.xml", "w") as sheet, chunks_in_background(sheet.write) as pack:
            pack(_heading(list(columns)))
            yield write
            pack(_SHEET_END)


def _heading(names: list[str]) -> bytes:
    widths = "".join(
        f'<col min="{place}" max="{place}" width="{60 if name in _WIDE else 16}" customWidth="1"/>'
        for place, name in enumerate(names, 1)
    )
    return _SHEET_START.format(widths=widths).encode() + _row(1, names, _BOLD)


def _row(number: int, cells: list[Any], style: str = "") -> bytes:
    filled = [
        f'<c r="{letter}{number}"{style}{_value(cell)}</c>'
        for letter, cell in zip(_LETTERS, cells, strict=False)
        if cell is not None
    ]
    text = f'<row r="{number}">{"".join(filled)}</row>'
    xml = text.encode()
    is_plain = len(xml.translate(None, _CONTROLS)) == len(xml) and "\ufffe" not in text and "\uffff" not in text
    if is_plain and "_x" not in text:  # far quicker to see than by the pattern
        return xml
    return _TO_SPELL.sub(lambda found: f"_x{ord(found[0]):04X}_", text).encode()


def _value(cell: Any) -> str:
    """The rest of a cell's opening tag, and its content."""
    if isinstance(cell, bool):
        return f' t="b"><v>{cell:d}</v>'
    if isinstance(cell, int) or (isinstance(cell, float) and float(f"{cell:.15g}") == cell):  # or it would be rounded
        return f"><v>{cell}</v>"
    text = str(cell)
    if len(text) > CELL_LIMIT // 2 and len(text.encode("utf-16-le")) > 2 * CELL_LIMIT:
        raise Withheld("too_long_for_cell")
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")
    return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'


XLSX = Container(_open, tabular=True)
