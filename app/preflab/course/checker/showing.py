"""Values written out for a learner: short, and with nothing invisible."""

import re
import unicodedata

from .catching import Caught

_WIDTH = 72
_MOST_ITEMS = 30
_MOST_DEPTH = 6
_LONGEST_TEXT = 160
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"
_RUN = re.compile(r"(.)\1{19,}", re.DOTALL)
_BRACKETS: dict[type, tuple[str, str]] = {dict: ("{", "}"), list: ("[", "]"), tuple: ("(", ")"), set: ("{", "}")}


def visible(text: str) -> str:
    """Escape whatever has no shape of its own. `repr` misses combining marks, and a few blank letters."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(ascii(character)[1:-1] if _is_invisible(character) else character for character in text)


def _is_invisible(character: str) -> bool:
    return not character.isprintable() or character in _BLANK_LETTERS or unicodedata.category(character) == "Mn"


def show(value: object, depth: int = 0) -> str:
    """Like `repr`, but a long container has one item on each line, and a long text is abridged."""
    if type(value) is str:
        return _show_text(value)
    if isinstance(value, dict | list | tuple | set) and type(value) in _BRACKETS and value:
        return _show_container(value, depth)
    with Caught():  # a learner's __repr__ may be the very thing that is broken
        written = repr(value)
        return visible(written[: 3 * _LONGEST_TEXT]) + ("…" if len(written) > 3 * _LONGEST_TEXT else "")
    return f"<{type(value).__name__} whose repr() fails>"


def _show_text(text: str) -> str:
    if run := _RUN.fullmatch(text):
        return f"{visible(repr(run[1]))} * {len(text)}"
    if len(text) > _LONGEST_TEXT:
        return f"{visible(repr(text[:50]))} … {visible(repr(text[-20:]))} ({len(text):,} code points)"
    return visible(repr(text))


def _show_container(value: dict[object, object] | list[object] | tuple[object, ...] | set[object], depth: int) -> str:
    opening, closing = _BRACKETS[type(value)]
    if depth >= _MOST_DEPTH:
        return f"{opening}…{closing}"
    first = list(value)[: _MOST_ITEMS // (depth + 1) + 5]
    if isinstance(value, dict):
        items = [f"{show(key, depth + 1)}: {show(value[key], depth + 1)}" for key in first]
    else:
        items = [show(item, depth + 1) for item in first]
    if isinstance(value, set):
        items.sort()
    if len(value) > len(first):
        items.append(f"… {len(value) - len(first):,} more")
    return enclose(opening, items, ",)" if isinstance(value, tuple) and len(value) == 1 else closing)


def enclose(opening: str, items: list[str], closing: str) -> str:
    """The items on one line if they fit, else indented."""
    line = ", ".join(items)
    if len(items) == 1 or (len(line) <= _WIDTH and "\n" not in line):
        return opening + line + closing
    return opening + "".join("\n  " + item.replace("\n", "\n  ") + "," for item in items) + "\n" + closing
