"""Invented pairs of any shape, and what an export makes of them."""

import json

from preflab.exporting.exporter import Choice, export_file
from preflab.model.content import Candidate, Pair, Prompt
from preflab.model.judgment import Judgment, Verdict
from preflab.model.rows import Entry

CLOCK = [{"type": "function", "function": {"name": "clock", "parameters": {"type": "object", "properties": {}}}}]


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def calling(arguments):
    return {
        "role": "assistant",
        "tool_calls": [{"type": "function", "function": {"name": "clock", "arguments": arguments}}],
    }


def pair(prompt="Q", a="A", b="B", verdict=Verdict.A, *, id=None, judgments=None, **options):
    """An entry. The prompt and the candidates may be given as their content."""
    prompt = prompt if isinstance(prompt, Prompt) else Prompt(prompt)
    a, b = (side if isinstance(side, Candidate) else Candidate(side) for side in (a, b))
    return Entry(Pair(prompt, a, b, id), [Judgment(verdict)] if judgments is None else judgments, **options)


def exported(workspace, format, dataset="d", **choice):
    """The rows of a JSONL export, and the counts of the withheld."""
    out = workspace.folder.with_name("exported.jsonl")
    result = export_file(workspace, dataset, Choice(format, **choice), out)
    rows = [json.loads(line) for line in out.read_text(encoding="utf-8").splitlines()]
    assert len(rows) == result.rows
    return rows, result.withheld
