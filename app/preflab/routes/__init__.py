"""HTTP routes beside the pages. Each module here that defines `ROUTES` is mounted."""

import importlib
import pkgutil

from starlette.routing import BaseRoute, Route
from starlette.types import Receive, Scope, Send

from preflab.store.workspace import Workspace


def declared() -> list[Route]:
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return [route for module in modules for route in getattr(module, "ROUTES", [])]


def mounted(workspace: Workspace, base_path: str) -> list[BaseRoute]:
    return [
        Route(base_path + route.path, _InWorkspace(route, workspace, base_path), methods=route.methods)
        for route in declared()
    ]


class _InWorkspace:
    def __init__(self, route: Route, workspace: Workspace, base_path: str) -> None:
        self.app = route.app
        self.context = {"workspace": workspace.acting_as(None), "base_path": base_path}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.app({**scope, **self.context}, receive, send)
