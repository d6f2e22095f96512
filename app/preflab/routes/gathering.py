"""A route whose waiting requests are carried out together, so that a crowd shares one turn as the writer."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from preflab.model.errors import PreflabError, Unavailable
from preflab.routes.calls import acting, body_of, reply
from preflab.store.workspace import Workspace

Body = TypeVar("Body")
Admitted = TypeVar("Admitted")

_MOST_TOGETHER = 100


@dataclass
class _Call(Generic[Body]):
    request: Request
    body: Body
    result: Future[Any] = field(default_factory=Future)


def gathering_route(
    path: str,
    admit: Callable[[Workspace, Body], Admitted],
    carry_out: Callable[[Sequence[Admitted]], Sequence[Any]],
    kind: type[Body],
    limit: int,
) -> Route:
    """POST `path`. `admit` only reads, as the sender. `carry_out` does all or nothing, and has a result for each.

    Nothing waits for company: a group is whatever came in while the last one was being carried out.
    """
    waiting: deque[_Call[Body]] = deque()
    thread = ThreadPoolExecutor(1)

    def together(calls: list[_Call[Body]]) -> None:
        admitted: dict[Future[Any], Admitted] = {}
        with calls[0].request.scope["workspace"].database.one_snapshot():
            for call in calls:
                try:
                    admitted[call.result] = admit(acting(call.request), call.body)
                except PreflabError as refusal:
                    call.result.set_exception(refusal)
        for result, value in zip(admitted, carry_out([*admitted.values()]) if admitted else (), strict=True):
            result.set_result(value)

    def answer(calls: list[_Call[Body]]) -> None:
        try:
            together(calls)
        except Exception as error:  # noqa: BLE001 - raised again in each request
            for call in (call for call in calls if not call.result.done()):
                if len(calls) == 1 or isinstance(error, Unavailable):
                    call.result.set_exception(error)
                else:  # one sender's fault must not fail the others
                    answer([call])

    def answer_waiting() -> None:
        taken = (waiting.popleft() for _ in range(min(len(waiting), _MOST_TOGETHER)))
        if calls := [call for call in taken if call.result.set_running_or_notify_cancel()]:
            answer(calls)

    async def endpoint(request: Request) -> Response:
        waiting.append(call := _Call(request, await body_of(request, kind, limit)))
        thread.submit(answer_waiting)
        return reply(await asyncio.wrap_future(call.result))

    return Route(path, endpoint, methods=["POST"])
