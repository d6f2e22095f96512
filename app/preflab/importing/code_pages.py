"""A code page is only ever a guess, so a person is told of it, with words to judge it by."""

import re
from itertools import islice

from msgspec import Struct

SCRIPTS = {
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1254": "Turkish",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
"""The code pages in which Windows saves a table."""

_STRETCH = re.compile(r"[^\0-\x7f][^\0-\x1f]{0,30}")
_LAST_WORD = re.compile(r"\w*\Z")
_COMPARED = 1_000


class CodePage(Struct, frozen=True):
    file: str
    encoding: str
    example: str

    def in_words(self) -> str:
        return (
            f"{self.file} is not Unicode, and was read as {title_of(self.encoding)}, which gives {self.example!r}. "
            "If that is garbled, name the encoding with --encoding."
        )


def title_of(encoding: str) -> str:
    return f"{encoding} ({SCRIPTS[encoding]})" if encoding in SCRIPTS else encoding


def example_in(text: str) -> str:
    """The few words that depend most on the encoding."""
    stretches = islice(_STRETCH.finditer(text), _COMPARED)
    best = max(stretches, key=lambda found: sum(not letter.isascii() for letter in found[0]), default=None)
    if best is None:
        return ""
    before: str = _LAST_WORD.findall(text[max(0, best.start() - 20) : best.start()])[0]
    return before + best[0]
