"""Parquet, a few rows at a time."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from preflab.importing import limits
from preflab.importing.containers.raw import RawRow, too_large
from preflab.model.errors import PreflabError
from preflab.model.rows import Refusal

MAGIC = b"PAR1"
_BATCH = 64


def rows(file: BinaryIO) -> Iterator[RawRow | Refusal]:
    import pyarrow.parquet  # slow to load

    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=limits.MB, pre_buffer=False)
        _check_size(table)
        nested = [field.name for field in table.schema_arrow if field.type.num_fields]
        number = 0
        for batch in table.iter_batches(_BATCH, use_threads=False):
            for part in (
                [batch] if batch.nbytes <= limits.ROW_SIZE else map(batch.slice, range(len(batch)), [1] * _BATCH)
            ):
                if (size := part.nbytes) > limits.ROW_SIZE:
                    yield too_large(number := number + 1, "")
                    continue
                for values in part.to_pylist(maps_as_pydicts="strict"):
                    for name in nested:
                        values[name] = _without_padding(values[name])
                    yield RawRow(number := number + 1, values, size // len(part))
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise PreflabError(f"Its Parquet data cannot be read: {str(error).strip()[:200]}") from None


def _check_size(table: Any) -> None:
    for group in map(table.metadata.row_group, range(table.num_row_groups)):
        if group.total_byte_size > min(limits.ROW_GROUP_SIZE, max(1, group.num_rows) * limits.ROW_SIZE):
            raise PreflabError(
                f"A row group unpacks to {limits.in_words(group.total_byte_size)}. The limits are "
                f"{limits.in_words(limits.ROW_SIZE)} a row and {limits.in_words(limits.ROW_GROUP_SIZE)} a group."
            )


def _without_padding(value: Any) -> Any:
    """Parquet gives each object every key that any of them has, as null."""
    if isinstance(value, list):
        return [_without_padding(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _without_padding(item) for key, item in value.items() if item is not None}
    return value
