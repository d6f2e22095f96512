import csv
import io

HEADER = ["prompt", "chosen_id", "rejected_id", "evaluator"]


def numbered_rows(text):
    """Return a list of (line, cells), header included."""
    # This one is finished. An empty line has the cells [].
    reader = csv.reader(io.StringIO(text))
    rows, line = [], 1
    for cells in reader:
        rows.append((line, cells))
        line = reader.line_num + 1
    return rows


def reasons_against(cells):
    """Return a list of the reasons to quarantine a row: empty if there is none."""
    # 1. Without four cells, the only reason is "cell_count".
    # 2. Otherwise collect "blank_cell", then "same_id", where they apply.
    raise NotImplementedError


def reconcile(source, text):
    """Return a dict with source, rows, accepted, duplicates and quarantined."""
    # 3. Get numbered_rows(text). Is there a first row, and are its cells
    #    the HEADER?
    # 4. Go through the other rows, skipping empty lines.
    # 5. A row with reasons against it is quarantined.
    # 6. A row that repeats an accepted one is a duplicate.
    # 7. Any other row is accepted. Remember its line, for step 6.
    raise NotImplementedError


if __name__ == "__main__":
    # Run and Trace start here. The checks skip this part.
    sample = """prompt,chosen_id,rejected_id,evaluator
A fruit?,pear,leek,mira
A fruit?,pear,pear,kenji
A fruit?,pear,leek,mira
"""
    for key, value in reconcile("fruit.csv", sample).items():
        print(key, value)
