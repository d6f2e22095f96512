"""The rows that wait in a dataset's quarantine, as a file to mend elsewhere."""

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from preflab.importing import repair
from preflab.routes.attachments import saved_as
from preflab.routes.calls import get_route
from preflab.store.workspace import Workspace


def _download(workspace: Workspace, request: Request) -> Response:
    asked = request.query_params
    lines = repair.waiting_as_jsonl(workspace, asked.get("dataset", ""), asked.get("rule"))
    return StreamingResponse(lines, headers=saved_as("quarantine.jsonl"), media_type="application/jsonl")


ROUTES = [get_route("/api/quarantine", _download)]
