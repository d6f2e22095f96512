"""An export appears whole or not at all, and what a killed one wrote does not stay hidden in its folder."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from preflab.store.files import whole_file

_PREFIX = ".preflab-export-"
_LOCK = "lock"


@contextmanager
def whole_export(out: Path) -> Iterator[Path]:
    """Yield a path to write to, which becomes `out`. The system frees its lock when its process dies."""
    out.parent.mkdir(parents=True, exist_ok=True)
    for draft in list(out.parent.glob(f"{_PREFIX}*/.*.part")):  # which is there only once its lock has been taken
        with suppress(OSError), FileLock(draft.with_name(_LOCK), timeout=0):  # unless in use, or somebody else's
            shutil.rmtree(draft.parent)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, dir=out.parent) as folder,
        FileLock(Path(folder, _LOCK)),
        whole_file(out, drafted_in=Path(folder)) as draft,
    ):
        yield draft
