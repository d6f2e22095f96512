"""The one place that catches everything, since a learner's code may raise anything, `SystemExit` included."""

from typing import Self


class Caught:
    """`with Caught() as caught:` leaves what the block raised in `caught.error`. Ctrl-C still ends the run."""

    error: BaseException | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        self.error = error
        return not isinstance(error, KeyboardInterrupt)
