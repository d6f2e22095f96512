"""Finds the programs that the tests drive."""

import shutil
from pathlib import Path


def postgres_folder():
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = shutil.which("initdb") or (installed and installed[-1])
    return Path(found).resolve().parent if found else None
