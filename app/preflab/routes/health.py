"""Tells a monitor, which is not signed in, whether this process can do its work."""

import shutil

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from preflab.model.errors import Unavailable
from preflab.routes.calls import reply
from preflab.store import settings

LEAST_FREE_BYTES = 16 * 2**20


def health(request: Request) -> Response:
    workspace = request.scope["workspace"]
    try:
        settings.address(workspace)
    except Unavailable:
        return reply({"status": "database unavailable"}, 503)
    if shutil.disk_usage(workspace.folder).free < LEAST_FREE_BYTES:
        return reply({"status": "disk full"}, 503)
    return reply({"status": "ok"})


ROUTES = [Route("/api/health", health)]
