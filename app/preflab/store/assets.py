"""Images, audio and video, kept as files named by their SHA-256."""

import hashlib
import mimetypes
from pathlib import Path

from preflab.model.content import Asset
from preflab.store.files import whole_file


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

    def add(self, name: str, data: bytes, media_type: str | None = None) -> Asset:
        asset = describe(name, data, media_type)
        assert asset.sha256
        path = self.path(asset.sha256)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(path) as draft:
                draft.write_bytes(data)
        return asset
