import csv
import io

HEADER = ["prompt", "chosen_id", "rejected_id", "evaluator"]


def numbered_rows(text):
    reader = csv.reader(io.StringIO(text))
    rows, line = [], 1
    for cells in reader:
        rows.append((line, cells))
        line = reader.line_num + 1
    return rows


def reasons_against(cells):
    # With the wrong count, nobody knows which cell is which, so the other rules cannot be tried.
    if len(cells) != len(HEADER):
        return ["cell_count"]
    reasons = []
    if any(not cell.strip() for cell in cells):
        reasons.append("blank_cell")
    if cells[1] == cells[2]:
        reasons.append("same_id")
    return reasons


def reconcile(source, text):
    numbered = numbered_rows(text)
    if not numbered or numbered[0][1] != HEADER:
        raise ValueError(f"{source} must start with the header {','.join(HEADER)}")
    rows = [(line, cells) for line, cells in numbered[1:] if cells]

    accepted, duplicates, quarantined = [], [], []
    first_seen = {}
    for line, cells in rows:
        reasons = reasons_against(cells)
        key = tuple(cells)
        if reasons:
            quarantined.append({"line": line, "cells": cells, "reasons": reasons})
        elif key in first_seen:
            duplicates.append({"line": line, "repeats": first_seen[key]})
        else:
            first_seen[key] = line
            accepted.append({"line": line, "record": dict(zip(HEADER, cells, strict=True))})

    # The rows are counted apart from the three lists, so that a lost row would show.
    return {
        "source": source,
        "rows": len(rows),
        "accepted": accepted,
        "duplicates": duplicates,
        "quarantined": quarantined,
    }
