"""Folders that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from preflab.model.errors import PreflabError
from preflab.store.files import flush_folder


def check_free(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise PreflabError(f"{path} already exists, and is never written over. Name a new or an empty folder.")


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield a hidden folder to fill. It becomes `path`, flushed to disk, only if the block ends well.

    The caller holds the release lock, since every draft of one folder has the same name.
    """
    path = path.resolve()
    check_free(path)
    draft = path.with_name(f".{path.name}.part")
    try:
        shutil.rmtree(draft, ignore_errors=True)  # left by a process that was killed
        draft.mkdir(parents=True)
        yield draft
        for file in filter(Path.is_file, draft.rglob("*")):
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        if path.exists():
            path.rmdir()
        draft.rename(path)
        flush_folder(path.parent)
    except OSError as error:
        raise PreflabError(f"{path} could not be written: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
