"""The checks of `csv-quarantine`. Every row here is invented."""

import csv
import io

from checker import call

HEADER = ["prompt", "chosen_id", "rejected_id", "evaluator"]
THINGS = ("kite", "moth", "raft", "fern", "drum", "loom")
NAMES = ("mira", "tomas", "imani", "kenji")


class File:
    """A CSV file written row by row, together with the result that it should give."""

    def __init__(self, rng, ending="\n"):
        self.rng, self.ending = rng, ending
        self.text = ",".join(HEADER) + ending
        self.numbers = rng.sample(range(2, 99), 12)
        source = f"batch_{rng.randrange(1000)}.csv"
        self.expected = {"source": source, "rows": 0, "accepted": [], "duplicates": [], "quarantined": []}

    def cells(self, **changes):
        """A valid row unlike any other in the file, until it is changed."""
        thing = self.rng.choice(THINGS)
        # Short, so that a failure can show the whole file.
        cells = [f"Draw {self.numbers.pop()} {thing}s", f"{thing[0]}1", f"{thing[0]}2", self.rng.choice(NAMES)]
        return [changes.get(name, cell) for name, cell in zip(HEADER, cells, strict=True)]

    def accepted(self, cells):
        return self._write(cells, "accepted", {"record": dict(zip(HEADER, cells, strict=True))})

    def duplicate(self, cells, repeats):
        self._write(cells, "duplicates", {"repeats": repeats})

    def quarantined(self, cells, *reasons):
        self._write(cells, "quarantined", {"cells": cells, "reasons": list(reasons)})

    def _write(self, cells, where, entry):
        line, written = self.text.count("\n") + 1, io.StringIO()
        csv.writer(written, lineterminator=self.ending).writerow(cells)
        self.text += written.getvalue()
        self.expected["rows"] += 1
        self.expected[where].append({"line": line, **entry})
        return line

    def check(self, practice, case):
        call(practice.reconcile, self.expected["source"], self.text).where(case).returns(self.expected)


def test_good_rows(practice, rng):
    """Good rows are accepted in order, each with its line, and the result names its source.

    The header is line 1 and is not a row, so the first row is on line 2. Return all five keys, and start with new,
    empty lists on every call.
    """
    for count in (1, 0, 3):
        file = File(rng)
        for _ in range(count):
            file.accepted(file.cells())
        file.check(practice, "no row is bad")


def test_header(practice, rng):
    """A wrong or missing header raises ValueError.

    With the columns in another order, every winner could become a loser. Compare the first row with the four names as
    a list, and remember that an empty text has no first row.
    """
    file = File(rng)
    row = ",".join(file.cells()) + "\n"
    texts = {
        "two columns have changed places": "prompt,rejected_id,chosen_id,evaluator\n" + row,
        "there is no header": row,
        "the text is empty": "",
    }
    for case, text in texts.items():
        call(practice.reconcile, file.expected["source"], text).where(case).refuses()


def test_quoted_cells(practice, rng):
    """A cell in quotes may hold commas, quotes and line breaks.

    `split(",")` and `splitlines()` know nothing of quotes. Give the whole text to `csv.reader(io.StringIO(text))`.
    """
    for ending in ("\n", "\r\n"):
        file = File(rng, ending)
        file.accepted(file.cells(prompt=f'Say "{rng.choice(THINGS)}", twice'))
        file.accepted(file.cells(prompt=f"Rhyme:{ending}{rng.choice(THINGS)}"))
        file.check(practice, "both prompts are in quotes")


def test_cells_kept_exactly(practice, rng):
    """Cells are kept exactly as read.

    Strip a cell to test whether it is blank, but store the cell itself.
    """
    file = File(rng)
    file.accepted(file.cells(prompt=f"  Café {rng.choice(THINGS)} "))
    file.check(practice, "the prompt has spaces at its edges")


def test_cell_count(practice, rng):
    """A row with too few or too many cells is quarantined, and the rows after it are still read.

    Test `len(cells) != 4` first, and try no other rule on such a row. Add it to the quarantine, count it, and carry on.
    """
    file = File(rng)
    file.quarantined(file.cells()[: rng.randrange(1, 4)], "cell_count")
    file.quarantined([*file.cells(), ""], "cell_count")
    file.accepted(file.cells())
    file.check(practice, "line 2 is too short and line 3 too long")


def test_blank_cell(practice, rng):
    """A row with a blank cell in any column is quarantined.

    A cell of spaces is not empty, but it is blank: test `cell.strip()`, for all four. Keep the cells as they came.
    """
    for name in HEADER:
        file = File(rng)
        file.quarantined(file.cells(**{name: ""}), "blank_cell")
        file.quarantined(file.cells(**{name: " " * rng.randrange(1, 4)}), "blank_cell")
        file.check(practice, f"{name} is blank in both rows")


def test_same_id(practice, rng):
    """A row that prefers an asset to itself is quarantined.

    Compare the second and third cells as they are: IDs that differ only in case are two IDs.
    """
    file, thing = File(rng), rng.choice(THINGS)
    file.quarantined(file.cells(chosen_id=thing, rejected_id=thing), "same_id")
    file.accepted(file.cells(chosen_id=thing, rejected_id=thing.upper()))
    file.check(practice, "only line 2 has the same ID twice")


def test_every_reason(practice, rng):
    """A row is quarantined once, with each reason that applies listed once.

    Whoever mends the row should learn of all its faults at one go. Use two `if`s rather than `elif`, and `any(...)` so
    that two blank cells give one reason.
    """
    file, thing = File(rng), rng.choice(THINGS)
    file.quarantined(["", thing, thing, ""], "blank_cell", "same_id")
    file.check(practice, "the row has two blank cells, and the same ID twice")


def test_duplicates(practice, rng):
    """A repeat of an accepted row is a duplicate, and points to that row's line.

    Keep a dict from `tuple(cells)` to the line, and write to it only when you accept a row. A duplicate still counts
    towards `rows`.
    """
    file = File(rng)
    cells = file.cells()
    first = file.accepted(cells)
    file.accepted(file.cells())
    file.duplicate(cells, first)
    file.duplicate(cells, first)
    file.check(practice, "lines 4 and 5 repeat line 2")


def test_second_opinions(practice, rng):
    """A row that differs in any cell is not a duplicate.

    Another evaluator, or the opposite choice, is new information. Compare all four cells, in order.
    """
    file = File(rng)
    prompt, chosen, rejected, evaluator = file.cells()
    file.accepted([prompt, chosen, rejected, evaluator])
    file.accepted([prompt, chosen, rejected, "noor"])
    file.accepted([prompt, rejected, chosen, evaluator])
    file.check(practice, "line 3 has another evaluator, and line 4 the opposite choice")


def test_repeated_bad_row(practice, rng):
    """A bad row that appears twice is quarantined twice.

    Only an accepted row can have duplicates. Look for reasons first, and remember a row only once it is accepted.
    """
    file = File(rng)
    cells = file.cells(evaluator="")
    file.quarantined(cells, "blank_cell")
    file.quarantined(cells, "blank_cell")
    file.check(practice, "the same bad row is there twice")


def test_empty_lines(practice, rng):
    """An empty line is not a row, but it does count as a line.

    `csv.reader` gives `[]` for an empty line. Skip it, without counting it in `rows`.
    """
    file = File(rng)
    file.text += "\n" * rng.randrange(1, 4)
    file.accepted(file.cells())
    file.text += "\n"
    file.check(practice, "there are empty lines before and after the row")


def test_lines_after_a_long_row(practice, rng):
    """Line numbers stay right after a row that takes several lines.

    `enumerate` counts rows, not lines. `reader.line_num` is the line on which the last row ended, so the next row
    starts at `reader.line_num + 1`.
    """
    file = File(rng)
    file.accepted(file.cells(prompt="\n".join(rng.sample(THINGS, rng.randrange(2, 5)))))
    file.accepted(file.cells())
    file.check(practice, "the first row takes several lines")
