"""Looking inside releases and workspaces."""

import json

import pyarrow.parquet as pq


def rows(folder, name):
    path = folder / name
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def manifest(folder):
    return json.loads((folder / "manifest.json").read_bytes())


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def holding(folder, text):
    """The files that have `text` among their bytes or, for Parquet, which is compressed, among their values."""
    return sorted(
        name
        for name, data in files(folder).items()
        if text.encode() in data or (name.endswith(".parquet") and text in repr(rows(folder, name)))
    )
