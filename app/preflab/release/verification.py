"""Checks a release against its manifest. It needs no workspace."""

from pathlib import Path

from msgspec import Struct

from preflab.model.errors import CheckFailed, PreflabError
from preflab.model.progress import Progress, silent
from preflab.release import manifest as manifests
from preflab.release.manifest import Manifest


class Verification(Struct, frozen=True):
    manifest: Manifest | None
    changed: list[str] = []
    missing: list[str] = []
    extra: list[str] = []

    @property
    def faults(self) -> list[str]:
        kinds = {"changed": self.changed, "missing": self.missing, "extra": self.extra}
        return [f"{kind}: {name}" for kind, names in kinds.items() for name in names]


def verify(folder: Path, progress: Progress = silent) -> Verification:
    """Only files that are found in the folder are opened, whatever paths the manifest names."""
    if not folder.is_dir():
        raise PreflabError(f"{folder} is not a folder. Give the folder of a release, unpacked.")
    try:
        if not (folder / manifests.NAME).is_file():
            return Verification(None, missing=[manifests.NAME])
        if (manifest := manifests.read(folder)) is None:
            return Verification(None, changed=[manifests.NAME])
        found, listed = manifests.files_in(folder), manifest.files
        same_size = {
            name: path
            for name, path in found.items()
            if name in listed and path.is_file() and path.stat().st_size == listed[name].bytes
        }
        measured = manifests.measure(same_size, progress)
        return Verification(
            manifest,
            changed=[name for name in listed if name in found and measured.get(name) != listed[name]],
            missing=[name for name in listed if name not in found],
            extra=[name.encode(errors="replace").decode() for name in found if name not in listed],
        )
    except OSError as error:
        raise PreflabError(f"{error.filename} cannot be read: {error.strerror}.") from error


def intact(folder: Path, progress: Progress = silent) -> Manifest:
    """The manifest of a release that is exactly as it was written."""
    result = verify(folder, progress)
    if result.faults or result.manifest is None:
        raise CheckFailed(f"{folder} is not as it was released ({'; '.join(result.faults[:5])}).")
    return result.manifest
