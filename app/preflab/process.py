"""Settings for a process that does one long piece of work: a command, or a page's job. Never a caller's own."""

import atexit
import gc
import signal
import sys


def work_in_bulk() -> None:
    gc.set_threshold(50_000)  # rows make many objects and few cycles, and looking for those took a tenth of the time
    atexit.register(gc.freeze)  # or a last search for them would add a tenth of a second to every command
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # so that drafts are cleared away
