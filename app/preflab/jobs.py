"""Runs long work in a child process, where it neither holds the server's interpreter lock nor ends with a page."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, Any, Generic, TypeVar

from preflab import logs, process
from preflab.model.errors import PreflabError, Unavailable
from preflab.store.workspace import Workspace

Result = TypeVar("Result")


class Job(Generic[Result]):
    """Calls `function(workspace, *args, progress=..., **kwargs)`. All of these, and the result, must pickle."""

    def __init__(self, workspace: Workspace, function: Callable[..., Result], *args: Any, **kwargs: Any) -> None:
        self.done, self.step = 0.0, "Starting"
        self._end: Result | PreflabError = PreflabError(
            "The work stopped unexpectedly. The server's log has the cause."
        )
        call = pickle.dumps((workspace.folder, workspace.database_url, workspace.account, function, args, kwargs))
        self._watcher = threading.Thread(target=self._watch, args=[call], daemon=True)
        self._watcher.start()

    def _watch(self, call: bytes) -> None:
        command = [sys.executable, "-P", "-m", __name__]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            assert child.stdin and child.stdout
            child.stdin.write(call)
            child.stdin.close()
            try:
                while (message := pickle.load(child.stdout))[0] == "progress":
                    _, self.done, self.step = message
                self._end = message[1]
            except (EOFError, pickle.UnpicklingError):
                return

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the work has ended."""
        self._watcher.join(seconds)
        return not self._watcher.is_alive()

    def result(self) -> Result:
        self.wait()
        if isinstance(self._end, PreflabError):
            raise self._end
        return self._end


def _work(calls: IO[bytes], replies: IO[bytes]) -> None:
    def send(*message: object) -> None:
        replies.write(pickle.dumps(message))
        replies.flush()

    folder, database_url, account, function, args, kwargs = pickle.load(calls)
    try:
        workspace = Workspace.open(folder, database_url).acting_as(account)
        send("end", function(workspace, *args, progress=lambda done, step: send("progress", done, step), **kwargs))
    except PreflabError as error:
        send("end", error)
    except OSError as error:
        send("end", Unavailable.from_os(error))


if __name__ == "__main__":
    logs.start()
    process.work_in_bulk()
    replies, sys.stdout = sys.stdout.buffer, sys.stderr  # a library that prints must not write into the replies
    _work(sys.stdin.buffer, replies)
