"""Runs long work in a child process, where it neither holds the server's interpreter lock nor ends with a page."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import Any, Generic, TypeVar

from preflab import children
from preflab.model.account import Account
from preflab.model.errors import Unavailable
from preflab.store.workspace import Workspace

Result = TypeVar("Result")


class Job(Generic[Result]):
    """Calls `function(workspace, *args, progress=..., **kwargs)`. All of these, and the result, must pickle."""

    def __init__(self, workspace: Workspace, function: Callable[..., Result], *args: Any, **kwargs: Any) -> None:
        self.done, self.step = 0.0, "Starting"
        self._end: Future[Result] = Future()
        opener = partial(Workspace.open, workspace.folder, workspace.database_url)
        call = (opener, workspace.account, partial(function, **kwargs), *args)
        threading.Thread(target=self._watch, args=call, daemon=True).start()

    def _watch(self, *call: Any) -> None:
        try:
            with children.sent_by(_work, *call) as messages:
                while (message := next(messages))[0] == "progress":
                    _, self.done, self.step = message
            self._end.set_result(message[1])
        except Exception as error:  # noqa: BLE001 - raised again by `result`
            self._end.set_exception(Unavailable.from_os(error) if isinstance(error, OSError) else error)

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the work has ended."""
        return bool(wait([self._end], seconds).done)

    def result(self) -> Result:
        return self._end.result()


def _work(
    send: children.Send, opener: Callable[[], Workspace], account: Account | None, work: Callable[..., Any], *args: Any
) -> None:
    send(("end", work(opener().acting_as(account), *args, progress=lambda done, step: send(("progress", done, step)))))
