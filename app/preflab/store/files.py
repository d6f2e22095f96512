"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def whole_file(path: Path, drafted_in: Path | None = None) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path`, flushed to disk, only if the block ends well."""
    draft = (drafted_in or path.parent) / f".{secrets.token_hex(8)}.part"
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
        flush_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def flush_folder(folder: Path) -> None:
    """Make a rename outlast a power cut. Windows cannot open a folder, and journals renames itself."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
