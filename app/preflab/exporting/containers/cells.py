"""A row as a spreadsheet's cells."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

from preflab.exporting.messages import json_text
from preflab.exporting.table import Columns, Nested, Row


def cell_maker(columns: Columns) -> Callable[[Row], list[Any]]:
    """The cells are in the columns' order, and what is nested becomes JSON."""
    in_order = itemgetter(*columns)
    nested = [place for place, kind in enumerate(columns.values()) if isinstance(kind, Nested)]

    def cells_of(row: Row) -> list[Any]:
        cells = list(in_order(row))
        for place in nested:
            if cells[place] is not None:
                cells[place] = json_text(cells[place])
        return cells

    return cells_of
