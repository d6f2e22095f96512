"""The rows that wait in a dataset's quarantine, as a file to mend elsewhere."""

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from preflab.importing import repair
from preflab.routes.calls import PRIVATE, get_route
from preflab.store.workspace import Workspace


def _download(workspace: Workspace, request: Request) -> Response:
    asked = request.query_params
    lines = repair.waiting_as_jsonl(workspace, asked.get("dataset", ""), asked.get("rule"))
    headers = PRIVATE | {"content-disposition": 'attachment; filename="quarantine.jsonl"'}
    return StreamingResponse(lines, headers=headers, media_type="application/jsonl")


ROUTES = [get_route("/api/quarantine", _download)]
