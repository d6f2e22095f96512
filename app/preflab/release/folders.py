"""Folders that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from preflab.model.errors import PreflabError
from preflab.store.files import flush_folder


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield a hidden folder to fill. It becomes `path`, flushed to disk, only if the block ends well.

    An empty folder that is there already is kept: it may be private, a mounted volume or a shell's working folder.
    The caller holds the release lock, since every draft of one folder has the same name.
    """
    path = path.resolve()
    is_there = path.exists()
    draft = (path if is_there else path.parent) / f".{path.name}.part"
    if is_there and (not path.is_dir() or any(entry != draft for entry in path.iterdir())):
        raise PreflabError(f"{path} already exists, and is never written over. Name a new or an empty folder.")
    try:
        shutil.rmtree(draft, ignore_errors=True)  # left by a process that was killed
        draft.mkdir(parents=True)
        yield draft
        for file in filter(Path.is_file, draft.rglob("*")):
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        if is_there:
            for entry in list(draft.iterdir()):
                entry.rename(path / entry.name)
        else:
            draft.rename(path)
        flush_folder(draft.parent)
    except OSError as error:
        raise PreflabError(f"{path} could not be written: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
