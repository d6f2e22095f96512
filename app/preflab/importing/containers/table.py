"""What CSV files and workbooks share: a header somewhere near the top, and cells that are text."""

from collections import Counter
from collections.abc import Iterable, Iterator

from dataset_tools.errors import ContractError
from preflab.importing import limits
from preflab.importing.containers.raw import Hints, RawRow, too_large
from preflab.model.errors import PreflabError
from preflab.model.rows import Refusal

TOP = 30
"""How many rows a header is looked for in."""

Cells = tuple[int, list[str]]
"""A row's number and its cells."""


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def known_header(top: list[Cells], hints: Hints) -> Cells | None:
    return next((row for row in top if filled(row[1]) > 1 and hints.is_header(row[1])), None)


def header_of(top: list[Cells], hints: Hints) -> Cells:
    """The row whose names a layout knows, or else the first that is about as wide as the table."""
    if not hints.options.header or not top:
        return 0, [str(place + 1) for place in range(max((len(cells) for _, cells in top), default=0))]
    width = max(filled(cells) for _, cells in top)
    return known_header(top, hints) or next(row for row in top if 3 * filled(row[1]) > 2 * width or not width)


def rows_under(header: Cells, table: Iterable[Cells | Refusal]) -> Iterator[RawRow | Refusal]:
    start, titles = header
    names = [title.strip() or f"column {place}" for place, title in enumerate(titles, 1)]
    unnamed = [name for name, title in zip(names, titles, strict=True) if not title.strip()]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise PreflabError(
            f"Two columns in row {start} are called {repeated[0][:40]!r}. Rename one, "
            "or give --no-header if that row is not a header."
        )
    for row in table:
        if isinstance(row, Refusal):
            if row.number > start:
                yield row
            continue
        number, cells = row
        text = "".join(cells)
        if number <= start or not text or text.isspace():
            continue
        raw = RawRow(number, dict(zip(names, cells, strict=False)), len(text), untyped=True)
        for name in unnamed:
            if not raw.values.get(name, "").strip():
                raw.values.pop(name, None)
        if len(text) > limits.ROW_SIZE:
            yield too_large(number, text)
        elif len(cells) > len(names) and filled(extra := cells[len(names) :]):
            raw.values |= {f"column {place}": cell for place, cell in enumerate(extra, len(names) + 1)}
            message = f"The row has {len(cells)} cells, but the header has {len(names)}. Are quotes missing?"
            yield raw.refused([ContractError(f"column {len(names) + 1}", "extra_cells", message)])
        elif cells == titles and start:
            yield raw.refused([ContractError("", "repeated_header", "The row repeats the header.")])
        else:
            yield raw
