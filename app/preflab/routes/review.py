"""The desk's calls. They go past Streamlit, whose events coalesce and would lose verdicts."""

from starlette.requests import Request
from starlette.responses import Response

from preflab.review import cards, dealing, gold, guideline, recording
from preflab.routes.assets import asset_response
from preflab.routes.calls import get_route, json_route
from preflab.routes.gathering import gathering_route
from preflab.store.workspace import Workspace


def _asset(workspace: Workspace, request: Request) -> Response:
    return asset_response(workspace, cards.asset(workspace, **request.path_params))


ROUTES = [
    json_route("/api/review/deal", dealing.deal, dealing.Deal, threads=1),  # rendering in more would only slow saves
    json_route("/api/review/find", dealing.deal, dealing.Deal),  # for a selection, whose search may take seconds
    json_route("/api/review/leave", dealing.leave, dealing.Deal),
    gathering_route("/api/review/save", recording.admit, recording.save, recording.Outbox, limit=2**22),
    json_route("/api/review/redraw", cards.redraw, cards.Redraw),
    json_route("/api/review/calibrate", gold.calibrate, gold.Attempt),
    json_route("/api/review/briefing", guideline.briefing, guideline.Asked),
    get_route("/api/review/assets/{written}/{number:int}", _asset),
]
