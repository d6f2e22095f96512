"""The images, audio, video and text files that go with an export."""

import mimetypes
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from preflab.model.content import Asset
from preflab.model.errors import PreflabError
from preflab.store.assets import Assets
from preflab.store.files import whole_file

_PLAIN_NAME = re.compile(r"\w[\w .-]{0,59}(?<![ .])|[A-Za-z0-9_-]{1,64}\.\w{1,8}")


class AssetFiles:
    """Gives each asset a file name and, if there is a `folder`, copies it there.

    An asset keeps its own name where that is plain and free. Otherwise it is named by its SHA-256.
    """

    def __init__(self, store: Assets, folder: Path | None) -> None:
        self._store, self._folder = store, folder
        self._owners: dict[str, str | None] = {}
        self._copied: set[str] = set()

    def name(self, asset: Asset) -> str:
        ending = Path(asset.name).suffix or mimetypes.guess_extension(asset.media_type or "") or ""
        own = asset.name if Path(asset.name).suffix else asset.name + ending
        # Folded, since many file systems take A.png and a.png for one file.
        if _PLAIN_NAME.fullmatch(own) and self._owners.setdefault(own.casefold(), asset.sha256) == asset.sha256:
            return own
        return f"{asset.sha256}{ending if re.fullmatch(r'[.][A-Za-z0-9]{1,8}', ending) else ''}"

    def path(self, asset: Asset) -> Path:
        path = self._store.path(asset.sha256 or "")
        if not path.is_file():
            raise PreflabError(f"The workspace has lost its copy of {asset.name!r}. Import it again with --assets.")
        return path

    def copy(self, assets: Iterable[Asset]) -> None:
        if self._folder is None:
            return
        for asset in assets:
            if asset.sha256 and (name := self.name(asset)) not in self._copied:
                self._folder.mkdir(parents=True, exist_ok=True)
                with whole_file(self._folder / name) as draft:
                    shutil.copyfile(self.path(asset), draft)
                self._copied.add(name)
