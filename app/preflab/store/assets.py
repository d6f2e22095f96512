"""Images, audio and video, kept as files named by their SHA-256."""

import hashlib
import mimetypes
from collections.abc import Container
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import Semaphore

from preflab.model.content import Asset
from preflab.store.files import whole_file

_AT_ONCE, _SMALL = 24, 4 * 2**20


def describe(name: str, data: bytes, media_type: str | None = None) -> Asset:
    """The asset that `data` would be, without storing it. The media type defaults to that of the name's ending."""
    media_type = media_type or mimetypes.guess_type(name)[0] or "application/octet-stream"
    return Asset(name, hashlib.sha256(data).hexdigest(), media_type)


class Assets:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, sha256: str) -> Path:
        name = bytes.fromhex(sha256).hex()  # nothing but a digest can become a path
        return self.folder / name[:2] / name

    def has(self, sha256: str) -> bool:
        return self.path(sha256).exists()

    def add(self, name: str, data: bytes, media_type: str | None = None) -> Asset:
        asset = describe(name, data, media_type)
        assert asset.sha256
        if not self.has(asset.sha256):
            self._write(self.path(asset.sha256), data)
        return asset

    def _write(self, path: Path, data: bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(path) as draft:
            draft.write_bytes(data)


class ManyAssets(Assets):
    """Writes small files side by side, since each waits twice for the disk. They are sure to be there after `wait`."""

    def __init__(self, folder: Path, tombstones: Container[bytes]) -> None:
        super().__init__(folder)
        self._tombstones = tombstones
        self._threads, self._room = ThreadPoolExecutor(_AT_ONCE), Semaphore(_AT_ONCE)
        self._begun: dict[Path, Future[None]] = {}

    def has(self, sha256: str) -> bool:
        return self.path(sha256) in self._begun or super().has(sha256)

    def _write(self, path: Path, data: bytes) -> None:
        if bytes.fromhex(path.name) in self._tombstones:
            return
        if len(data) > _SMALL:
            super()._write(path, data)
            return
        self._room.acquire()
        self._begun[path] = self._threads.submit(super()._write, path, data)
        self._begun[path].add_done_callback(lambda _: self._room.release())

    def wait(self) -> None:
        while self._begun:
            self._begun.popitem()[1].result()

    def close(self) -> None:
        self._threads.shutdown()
