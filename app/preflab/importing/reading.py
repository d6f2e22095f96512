"""A file or a folder as one stream of rows, each understood or refused. Validation, preview and import all use it."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from msgspec import structs

from dataset_tools.errors import ContractError
from preflab.importing import cells, containers, folders, limits, recognition, survey
from preflab.importing.assets import AssetSupply
from preflab.importing.containers.raw import Hints, RawRow
from preflab.importing.layout import Layout
from preflab.importing.options import Options
from preflab.model.errors import PreflabError
from preflab.model.judgment import Tier
from preflab.model.names import checked_name
from preflab.model.progress import Progress, silent
from preflab.model.rows import Entry, Refusal, Row

_SAMPLE_ROWS = 200
_MOST_SKIPPED = 10_000  # unreadable rows before the first readable one
_BATCH_ROWS = 2_000
_BATCH_SIZE = 4 * limits.MB


@dataclass(frozen=True)
class File:
    name: str
    path: Path
    in_folder: bool = False


class Reading:
    """`name` is what the source is called, where that is not the name on the disk."""

    def __init__(self, path: Path, options: Options, assets: AssetSupply, name: str | None = None) -> None:
        self.name = _printable(name or path.resolve().name)
        self.options = options
        self.layouts: list[Layout] = []
        self.columns: list[str] = []
        self._assets = assets
        if path.is_dir():
            self.files = [File(_printable(name), file, True) for name, file in folders.data_files(path)]
        elif path.is_file():
            self.files = [File(self.name, path)]
        else:
            raise PreflabError(
                f"{_printable(str(path))} {'is not an ordinary file' if path.exists() else 'does not exist'}."
            )
        self.size = sum(file.path.stat().st_size for file in self.files)

    @property
    def format(self) -> str:
        """The layouts met so far. A folder may have several."""
        return "+".join(dict.fromkeys(layout.name for layout in self.layouts))

    def sha256(self) -> str:
        """A file's digest. A folder's is that of its files' digests and names, as `sha256sum` lists them."""
        digests = []
        for file in self.files:
            with _opened(file) as stream:
                digests.append(hashlib.file_digest(stream, "sha256").hexdigest())  # type: ignore[arg-type]
        if not self.files[0].in_folder:
            return digests[0]
        listing = "".join(f"{digest}  {file.name}\n" for digest, file in zip(digests, self.files, strict=True))
        return hashlib.sha256(listing.encode()).hexdigest()

    def sample(self) -> list[RawRow]:
        """The first rows that can be read, whatever their layout."""
        with _opened(self.files[0]) as stream, closing(self._raw_rows(self.files[0], stream)) as rows:
            return [row for row in _head(rows) if isinstance(row, RawRow)]

    def batches(
        self, progress: Progress = silent, most: int = _BATCH_ROWS
    ) -> Generator[list[Row | Refusal], None, None]:
        """Every row, in batches of a bounded size. Raises `PreflabError` where the file as a whole cannot be read."""
        done = count = 0
        for file in self.files:
            with _opened(file) as stream, closing(self._raw_rows(file, stream)) as rows:
                head = _head(rows)
                read = self._reader(file, [row for row in head if isinstance(row, RawRow)])
                for batch in _batched(chain(head, rows), read, most):
                    for row in batch if file.in_folder else ():
                        if isinstance(row, Refusal):
                            row.file = file.name
                    count += len(batch)
                    progress(min(1.0, (done + stream.tell()) / self.size), f"{count:,} rows read")
                    yield batch
            done += file.path.stat().st_size

    def _raw_rows(self, file: File, stream: BinaryIO) -> Generator[RawRow | Refusal, None, None]:
        return containers.read(
            stream, file.name, Hints(self.options, partial(recognition.is_header, options=self.options))
        )

    def _reader(self, file: File, sample: list[RawRow]) -> Callable[[RawRow], Row | Refusal]:
        self.columns = recognition.columns_of(raw.values for raw in sample)
        self.layouts.append(recognition.recognise([raw.values for raw in sample], self.options))
        split = folders.split_in(file.name) if file.in_folder and not self.options.split else None
        return row_reader(sample, self.layouts[-1], self.options, self._assets, split)


def row_reader(
    sample: list[RawRow], layout: Layout, options: Options, assets: AssetSupply, file_split: str | None
) -> Callable[[RawRow], Row | Refusal]:
    """`--split` beats a row's own split, and that beats the one in its file's name."""
    if layout.entries and (options.roles or options.labels):
        raise PreflabError(f"The format {layout.name} has fixed columns, so --map and --label do not apply to it.")
    entries_of: Callable[[RawRow], list[Entry]] = (
        partial(layout.entries, assets=assets)
        if layout.entries
        else survey.mapper_for(sample, layout, options, assets).entries
    )
    split = options.split and cells.split(checked_name(options.split, "--split"), "--split")
    by_model = options.model_labelled and layout.entries is not None

    def read(raw: RawRow) -> Row | Refusal:
        try:
            entries = entries_of(raw)
        except ContractError as error:
            return raw.refused([error])
        except ExceptionGroup as group:
            return raw.refused(error for error in group.exceptions if isinstance(error, ContractError))
        if split or file_split or by_model:
            for entry in entries:
                entry.split = split or entry.split or file_split
                if by_model:
                    entry.judgments = [structs.replace(judgment, tier=Tier.MODEL) for judgment in entry.judgments]
        return Row(raw.number, entries)

    return read


@contextmanager
def _opened(file: File) -> Iterator[BinaryIO]:
    """Whatever goes wrong inside is told with the file's name."""
    try:
        with file.path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise PreflabError(f"{file.name} cannot be read: {error.strerror or error}.") from None
    except UnicodeError as error:
        raise PreflabError(f"{file.name} cannot be decoded: {error}. Name its encoding with --encoding.") from None
    except PreflabError as error:
        raise PreflabError(f"{file.name}: {_printable(str(error))}") from None


def _head(rows: Iterator[RawRow | Refusal]) -> list[RawRow | Refusal]:
    """Enough rows to recognise a layout by."""
    head: list[RawRow | Refusal] = []
    readable = size = 0
    for row in rows:
        head.append(row)
        readable += isinstance(row, RawRow)
        size += _size(row)
        if readable >= _SAMPLE_ROWS or len(head) >= _MOST_SKIPPED or size > (1 if readable else 8) * _BATCH_SIZE:
            break
    if not head:
        raise PreflabError("It has no rows.")
    if not readable and isinstance(first := head[0], Refusal):
        raise PreflabError(
            f"No row can be read, so no columns were found. Row {first.number}: {first.problems[0].message}"
        )
    return head


def _batched(
    rows: Iterable[RawRow | Refusal], read: Callable[[RawRow], Row | Refusal], most: int
) -> Iterator[list[Row | Refusal]]:
    batch: list[Row | Refusal] = []
    size = count = 0
    for raw in rows:
        row = raw if isinstance(raw, Refusal) else read(raw)
        pairs = len(row.entries) if isinstance(row, Row) else 1
        batch.append(row)
        size, count = size + _size(raw) * pairs, count + pairs
        if count >= most or size > _BATCH_SIZE:
            yield batch
            batch, size, count = [], 0, 0
    if batch:
        yield batch


def _size(row: RawRow | Refusal) -> int:
    return len(row.content) if isinstance(row, Refusal) else row.size


def _printable(text: str) -> str:
    """A file's name need not be valid text."""
    return text.encode(errors="replace").decode()
