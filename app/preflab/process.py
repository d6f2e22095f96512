"""Settings for a process that does one long piece of work: a command, or a page's job. Never a caller's own."""

import gc
import signal
import sys


def work_in_bulk() -> None:
    gc.set_threshold(50_000)  # rows make many objects and few cycles, and looking for those took a tenth of the time
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # so that drafts are cleared away
