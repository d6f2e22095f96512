"""Recognises an erased pair's text where it is not stored as that pair: in a refused row, or under a wrong mapping."""

import re
from collections.abc import Iterable

from preflab.audit.personal_data import matches, scanned_text
from preflab.model.content import Candidate, Pair, Prompt, message_text
from preflab.model.dataset import Case
from preflab.model.judgment import Judgment, Note, Verdict

TELLING_LENGTH = 16
"""A text with fewer letters and digits than this could be in any row by chance."""

_NO_PAIR = Pair(Prompt(""), Candidate(), Candidate())
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[bfnrt\\])")
_NOT_A_LETTER = re.compile(r"[\W_]+")


def texts_of(pair: Pair) -> list[str]:
    """The prompt's and the candidates' texts, turn by turn."""
    found: list[str] = []
    for content in (pair.prompt.content, pair.a.content, pair.b.content):
        found += [content] if isinstance(content, str) else map(message_text, content or [])
    return found


def telling_texts(pair: Pair) -> set[str]:
    """Those of its texts that another pair would not have by chance or as a matter of course."""
    turns = [] if isinstance(pair.prompt.content, str) else pair.prompt.content
    instructions = {message_text(turn) for turn in turns if turn.get("role") == "system"}
    return {text for text in texts_of(pair) if len(_letters(text)) >= TELLING_LENGTH} - instructions


def personal_data_in(pair: Pair) -> set[str]:
    return _personal_data(Case(0, pair, []))


def personal_data_noted(note: Note) -> set[str]:
    return _personal_data(Case(0, _NO_PAIR, [Judgment(Verdict.ABSTAIN, note=note)]))


def _personal_data(case: Case) -> set[str]:
    text = scanned_text(case)
    return {text[start:end] for start, end, _ in matches(text)}


def _letters(text: str) -> str:
    """What survives any quoting and escaping of a text."""
    return _NOT_A_LETTER.sub("", text)


class Traces:
    """A row holds a trace if it has an erased pair's personal data, one of its `own_texts`, or all of its texts."""

    def __init__(self, pairs: Iterable[Pair], personal_data: Iterable[str], own_texts: Iterable[str]) -> None:
        telling = {letters for letters in map(_letters, own_texts) if len(letters) >= TELLING_LENGTH}
        self._any_of = (telling | set(map(_letters, personal_data))) - {""}
        wholes = [list(map(_letters, texts_of(pair))) for pair in pairs]
        self._all_of = [texts for texts in wholes if sum(map(len, texts)) >= TELLING_LENGTH]

    def found_in(self, row: str) -> bool:
        unescaped = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else "", row)
        joined = unescaped.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # pairs of surrogates
        letters = f"{_letters(row)} {_letters(joined)}" if joined != row else _letters(row)
        return any(text in letters for text in self._any_of) or any(
            all(text in letters for text in texts) for texts in self._all_of
        )
