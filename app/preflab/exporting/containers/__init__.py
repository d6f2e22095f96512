"""Kinds of file, by the ending of their name. A new one is a module here and a line in `CONTAINERS`."""

from preflab.exporting.containers import csv_text, json_text, parquet, xlsx
from preflab.exporting.table import Container

CONTAINERS: dict[str, Container] = {
    ".jsonl": json_text.LINES,
    ".jsonl.gz": json_text.GZIPPED_LINES,
    ".json": json_text.ARRAY,
    ".parquet": parquet.PARQUET,
    ".csv": csv_text.CSV,
    ".xlsx": xlsx.XLSX,
}
