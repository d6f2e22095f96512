"""Keeps dataset text out of logs. An exception's message may quote anything, so only its kind and place are logged."""

import logging
import os
import sys
import threading
import time
import traceback
from functools import lru_cache
from typing import Any

_log = logging.getLogger("preflab")


def start() -> None:
    """From now on, log to standard error, and leave out the message of every exception in this process.

    `PREFLAB_DEBUG=1` keeps the messages in.
    """
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    if os.environ.get("PREFLAB_DEBUG") == "1":
        return
    logging.setLogRecordFactory(_record)  # Streamlit and uvicorn bring handlers of their own, so no formatter would do
    sys.excepthook = lambda kind, error, trace: _log.error("Uncaught exception", exc_info=error)
    threading.excepthook = lambda thread: _log.error("Uncaught exception", exc_info=thread.exc_value)


def outage(words: str) -> None:
    """Logged once a minute at most, since every open desk keeps retrying."""
    _warn_once(words, time.monotonic() // 60)


@lru_cache(maxsize=16)
def _warn_once(words: str, minute: float) -> None:
    _log.warning("%s", words)


def _record(*args: Any, **kwargs: Any) -> logging.LogRecord:
    record = logging.LogRecord(*args, **kwargs)
    if record.exc_info and (error := record.exc_info[1]):
        record.exc_info, record.exc_text = None, _without_messages(error, set()).rstrip()
    return record


def _without_messages(error: BaseException, seen: set[int]) -> str:
    seen.add(id(error))
    earlier = [error.__cause__ or error.__context__, *getattr(error, "exceptions", ())]
    before = "".join(_without_messages(cause, seen) for cause in earlier if cause and id(cause) not in seen)
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{before}Traceback (most recent call last):\n{frames}{type(error).__module__}.{type(error).__qualname__}\n"
