"""Text exactly as it is, with what cannot be seen made visible, and two texts with their differences marked."""

import re
import unicodedata
from html import escape

from rapidfuzz.distance import LCSseq

# Spaces at a line's edge or in a run, and every other character that is not plain visible ASCII.
_CANDIDATES = re.compile(r"^ +| +$| {2,}|[^ -~]", re.MULTILINE)
_MARKS = {"\n": "↵", "\t": "→", "\r": "␍"}
_CJK = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
_WORDS = re.compile(rf"(?:[{_CJK}]|[^\W{_CJK}]+|[^\w\s]) ?|\s+", re.DOTALL)
_MOST_COMPARISONS = 400_000_000  # a bit of memory each


def _mark(found: re.Match[str]) -> str:
    text = found[0]
    if text[0] == " ":
        return f'<span class="spaces">{text}</span>'
    if text in _MARKS:
        return f'<span class="mark" data-mark="{_MARKS[text]}"></span>{text if text != chr(13) else ""}'
    if unicodedata.category(text) in ("Cc", "Cf", "Cs", "Zs", "Zl", "Zp"):
        return f'<span class="code-point">U+{ord(text):04X}</span>'
    return text


def visible(text: str) -> str:
    """Escaped `text`, with line ends, tabs, odd spaces and control characters shown."""
    return _CANDIDATES.sub(_mark, escape(text, quote=False))


def raw(text: str) -> str:
    return f'<div class="raw" dir="auto">{visible(text)}</div>'


def differences(left: str, right: str) -> tuple[str, str]:
    """Both texts, each with the words that the other lacks marked. Each CJK character counts as a word."""
    sides = [_WORDS.findall(left), _WORDS.findall(right)]
    for coarser in ([text.splitlines(keepends=True) for text in (left, right)], [[left], [right]]):
        if len(sides[0]) * len(sides[1]) > _MOST_COMPARISONS:
            sides = coarser
    shown: tuple[list[str], list[str]] = ([], [])
    for tag, *bounds in LCSseq.opcodes(sides[0], sides[1]).as_list():
        for words, parts, start, end in zip(sides, shown, bounds[::2], bounds[1::2], strict=True):
            if text := "".join(words[start:end]):
                html = visible(f"x{text}x")[1:-1] if text.strip() else visible(text)  # a cut is not a line's edge
                parts.append(html if tag == "equal" else f"<mark>{html}</mark>")
    first, second = (f'<div class="raw" dir="auto">{"".join(parts)}</div>' for parts in shown)
    return first, second
