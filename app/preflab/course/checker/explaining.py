"""Exceptions as a beginner needs them: their own lines only, and plain words for the usual surprises."""

from collections.abc import Mapping
from traceback import walk_tb
from typing import TypedDict

from .catching import Caught
from .showing import visible

_MOST_FRAMES = 8


class NoKeyboard(RuntimeError):
    """The code called `input()`."""


class FinishedFunction(ImportError):
    """The code imported the answer."""


class NotDefined(AttributeError):
    """The checks need a name that the learner's file lacks."""


_EXPLANATIONS: dict[type[BaseException], str] = {
    NotImplementedError: "This part is not written yet. Replace `raise NotImplementedError` with your own code.",
    IndentationError: "Python could not read the file, so nothing ran. Indent each block by four spaces, with no tabs.",
    SyntaxError: "Python could not read the file, so nothing ran. Look for a missing colon, bracket or quote on this "
    "line or the one before.",
    NoKeyboard: "Nobody can type an answer to `input()` here. Take values as arguments, or write them into the code.",
    RecursionError: "A function kept calling itself and never reached a case that stops. In `__getattr__`, "
    "`__setattr__` or a property, using the same attribute is such a call.",
    FinishedFunction: "That is the finished function, so importing it shows nothing of your own. You may import from "
    "`dataset_tools.model`; that use is disclosed with your result.",
    NotDefined: "The checks look for this name at the top level of your file. Spell it as the task does.",
    ModuleNotFoundError: "Only Python's standard library and `dataset_tools` can be imported here.",
    SystemExit: "The code asked Python to quit. Return a value or raise an exception instead.",
    MemoryError: "The code ran out of memory. Look for a list or a text that grows without end.",
}


class Frame(TypedDict):
    file: str
    line: int
    function: str
    code: str


class Problem(TypedDict):
    headline: str
    explanation: str
    frames: list[Frame]


def headline(error: BaseException) -> str:
    """The last line of a traceback."""
    message = ""
    with Caught():
        message = error.msg if isinstance(error, SyntaxError) else str(error)
    kind = next(kind for kind in type(error).__mro__ if kind.__module__ != __name__)
    return visible(f"{kind.__name__}: {message[:400]}" if message else kind.__name__)


def explain(error: BaseException, files: Mapping[str, str]) -> Problem:
    """`files` holds the learner's sources by name; frames in any other file are left out."""
    places = [(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 1, "<module>"))
    own = [place for place in dict.fromkeys(places) if place[0] in files]  # a recursion's repeats are shown once
    frames = [
        Frame(file=file, line=line, function=function, code="".join(files[file].split("\n")[line - 1 : line]).strip())
        for file, line, function in own[-_MOST_FRAMES:]
    ]
    explanation = next((words for kind, words in _EXPLANATIONS.items() if isinstance(error, kind)), "")
    return Problem(headline=headline(error), explanation=explanation, frames=frames)
