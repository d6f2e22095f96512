import csv
from io import StringIO

FIELDS = ("prompt", "chosen_id", "rejected_id", "evaluator")
RULES = {
    "blank_cell": lambda record: "" in map(str.strip, record.values()),
    "same_id": lambda record: record["chosen_id"] == record["rejected_id"],
}


def place(cells, accepted):
    """The name of the list that a row belongs in, and its entry there."""
    if len(cells) != len(FIELDS):
        return "quarantined", {"cells": cells, "reasons": ["cell_count"]}
    record = dict(zip(FIELDS, cells, strict=True))
    if reasons := [reason for reason, applies in RULES.items() if applies(record)]:
        return "quarantined", {"cells": cells, "reasons": reasons}
    for earlier in accepted:
        if earlier["record"] == record:
            return "duplicates", {"repeats": earlier["line"]}
    return "accepted", {"record": record}


def reconcile(source, text):
    reader = csv.reader(StringIO(text, newline=""))
    if tuple(next(reader, ())) != FIELDS:
        raise ValueError("the header is missing or wrong")
    result = {"source": source, "rows": 0, "accepted": [], "duplicates": [], "quarantined": []}
    for cells in filter(None, reader):
        # line_num is where the row ends, so step back over the line breaks inside it.
        line = reader.line_num - "".join(cells).count("\n")
        name, entry = place(cells, result["accepted"])
        result[name].append({"line": line, **entry})
        result["rows"] += 1
    return result
