"""A case's record as HTML, with the change marked and nothing left invisible."""

import re
from difflib import ndiff
from html import escape

from dataset_tools.errors import ContractError
from dataset_tools.strict_json import loads
from preflab.failures.case import VALID_RECORD, Case, json_text, members_of
from preflab.rendering.raw import visible

_LONGEST_SHOWN = 80
_ESCAPE = re.compile(r"(\\u[0-9a-fA-F]{4}|\\.)")
_MEMBER = re.compile(r'(  "(?:[^"\\]|\\.)*": )(.*)')


def marked_record(case: Case) -> str:
    """The valid record's lines, with those that the change removes and adds."""
    before, after = (_lines(text) for text in (json_text(members_of(VALID_RECORD)), case.text()))
    if case.change == "wrap":
        return "".join([_line("ins", after[0]), *(_line("div", line) for line in after[1:-1]), _line("ins", after[-1])])
    tags = {" ": "div", "-": "del", "+": "ins"}
    return "".join(_line(tags[line[0]], line[2:]) for line in ndiff(before, after) if line[0] in tags)


def _lines(text: str) -> list[str]:
    """Without their commas, so that a new last member does not change the one before it."""
    return [line.removesuffix(",") for line in text.split("\n")]


def _line(tag: str, line: str) -> str:
    member = _MEMBER.fullmatch(line)
    html = escape(member[1]) + _value(member[2]) if member and tag == "ins" else escape(line)
    return f"<{tag}>{html}</{tag}>"


def _value(text: str) -> str:
    """JSON text as the file has it. A text that is long, or has escapes, is also described as it is once read."""
    try:
        value = loads(text)
    except ContractError:
        value = None
    if not isinstance(value, str):
        return visible(text[:_LONGEST_SHOWN])
    if (len(value) > _LONGEST_SHOWN // 2 and len(set(value)) == 1) or len(value) > _LONGEST_SHOWN:
        return f'"{visible(value[:8])}…{visible(value[-4:])}"<small>{len(value):,} code points</small>'
    written = f'"{visible(text[1:-1])}"'
    if not _ESCAPE.search(text):
        return written
    return f"{written}<small>reads as <q>{visible(value).replace(chr(10), '')}</q></small>"
