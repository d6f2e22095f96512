"""Runs an exercise's checks on a learner's code, and explains what failed.

Standard library and relative imports only: these files are copied, as the package `checker`, into the browser's Python
and into the kit. A test file needs only `call`, and perhaps `show`.
"""

from .calls import Call, call
from .showing import show

__all__ = ["Call", "call", "show"]
