"""A code page is only ever a guess, so a person is told of it, with words to judge it by."""

import re
from itertools import islice

from msgspec import Struct

_STRETCH = re.compile(r"[^\0-\x7f][^\0-\x1f]{0,30}")
_LAST_WORD = re.compile(r"\w*\Z")
_COMPARED = 1_000


class CodePage(Struct, frozen=True):
    file: str
    encoding: str
    example: str

    def in_words(self) -> str:
        return (
            f"{self.file} is not Unicode, and was read as {self.encoding}, which gives {self.example!r}. "
            "If that is garbled, name the encoding with --encoding."
        )


def example_in(text: str) -> str:
    """The few words that depend most on the encoding."""
    stretches = islice(_STRETCH.finditer(text), _COMPARED)
    best = max(stretches, key=lambda found: sum(not letter.isascii() for letter in found[0]), default=None)
    if best is None:
        return ""
    before: str = _LAST_WORD.findall(text[max(0, best.start() - 20) : best.start()])[0]
    return before + best[0]
