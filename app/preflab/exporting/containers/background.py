"""Compressing takes as long as all the rest of an export, and needs no interpreter, so it is given another thread."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Piece = TypeVar("Piece")

_CHUNK = 4 << 20


@contextmanager
def in_background(write: Callable[[Piece], object]) -> Iterator[Callable[[Piece], None]]:
    """Pieces are written in order, and only one waits in memory."""
    writing: list[Future[object]] = []

    def hand_over(piece: Piece) -> None:
        finish()
        writing.append(thread.submit(write, piece))

    def finish() -> None:
        if writing:
            writing.pop().result()

    with ThreadPoolExecutor(1) as thread:
        yield hand_over
        finish()


@contextmanager
def chunks_in_background(write: Callable[[bytes], object]) -> Iterator[Callable[[bytes], None]]:
    """For pieces too small to be worth a change of thread."""
    waiting = bytearray()

    def gather(data: bytes) -> None:
        waiting.extend(data)
        if len(waiting) >= _CHUNK:
            hand_over(bytes(waiting))
            waiting.clear()

    with in_background(write) as hand_over:
        yield gather
        hand_over(bytes(waiting))
