"""Exports and releases, for owners. They stream from the disk, and a folder is zipped on its way out."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response, StreamingResponse

from preflab.exporting import downloads
from preflab.release import history
from preflab.routes.attachments import saved_as
from preflab.routes.calls import get_route
from preflab.store.workspace import Workspace

_CHUNK = 1 << 20


def _export(workspace: Workspace, request: Request) -> Response:
    path = downloads.prepared(workspace, request.path_params["token"])
    if path.is_dir():
        return _zip_response(path, path.name)
    # Streamlit's gzip would take longer than the export did, and hide the size that a browser shows progress by.
    headers = saved_as(path.name) | {"content-encoding": "identity"}
    return FileResponse(path, headers=headers, media_type="application/octet-stream")


def _release(workspace: Workspace, request: Request) -> Response:
    number = request.path_params["number"]
    folder, manifest = history.fit_to_leave(workspace, request.query_params.get("dataset", ""), number)
    return _zip_response(folder, downloads.file_stem(manifest.dataset, "release", number))


def _zip_response(folder: Path, name: str) -> Response:
    files = {f"{name}/{path.relative_to(folder).as_posix()}": path for path in folder.rglob("*") if path.is_file()}
    return StreamingResponse(_zipped(files), headers=saved_as(f"{name}.zip"), media_type="application/zip")


class _Pipe(io.BytesIO):
    """It cannot say where it is, so `zipfile` never goes back to what has been sent."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def drain(self) -> bytes:
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data


def _zipped(files: dict[str, Path]) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, path in sorted(files.items()):
            with path.open("rb") as file, archive.open(zipfile.ZipInfo.from_file(path, name), "w") as member:
                while chunk := file.read(_CHUNK):
                    member.write(chunk)
                    yield pipe.drain()
    yield pipe.drain()


ROUTES = [get_route("/api/exports/{token}", _export), get_route("/api/releases/{number:int}", _release)]
