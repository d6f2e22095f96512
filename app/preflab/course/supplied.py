"""The Python packages that go wherever a learner's code runs."""

from pathlib import Path

import dataset_tools
from preflab.course import checker
from preflab.model.errors import PreflabError


def supplied_files() -> dict[str, bytes]:
    """The sources of `checker` and `dataset_tools`, by their path in a kit."""
    folders = [Path(package.__path__[0]) for package in (checker, dataset_tools)]
    return {
        f"{folder.name}/{path.name}": path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py"))
    }


def write_file(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise PreflabError(f"Cannot write {path}: {error.strerror}.") from None
