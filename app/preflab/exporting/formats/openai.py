"""OpenAI's preference layout: text only, and exactly one assistant message on each side."""

import itertools
from typing import Any

from preflab.exporting.examples import Example, Shape
from preflab.exporting.format import Context, TrainingFormat
from preflab.exporting.ledger import Withheld
from preflab.exporting.messages import json_text, json_value, only_turn, plain_text, prompt_messages, tool_calls
from preflab.exporting.table import Row, Table
from preflab.model.content import Message

_ROLES = ("system", "developer", "user", "assistant", "tool")


def table(shape: Shape, context: Context) -> Table[Example]:
    return Table({}, _rows)


def _rows(example: Example) -> list[Row]:
    prompt = example.pair.prompt
    if prompt.images:
        raise Withheld("not_text")
    history = prompt_messages(prompt)
    *messages, preferred = _dialogue([*history, only_turn(example.chosen)])
    other = _dialogue([*history, only_turn(example.rejected)])[-1]
    given: dict[str, Any] = {"messages": messages}
    if prompt.tools:
        given["tools"] = json_value(prompt.tools)
    if prompt.options and "parallel_tool_calls" in prompt.options:
        given["parallel_tool_calls"] = prompt.options["parallel_tool_calls"]
    return [{"input": given, "preferred_output": [preferred], "non_preferred_output": [other]}]


def _dialogue(messages: list[Message]) -> list[Message]:
    """The layout links a tool's result to its call by ID. Where the source has none, they are linked in order."""
    numbers = itertools.count(1)
    unanswered: list[Any] = []
    result = []
    for message in messages:
        if message.get("role") not in _ROLES:
            raise Withheld("turn_order")
        plain_text(message)  # refuses other parts
        if calls := tool_calls(message):
            calls = [_call(call, next(numbers)) for call in calls]
            unanswered = [call["id"] for call in calls]
            message = message | {"tool_calls": calls}
        elif message["role"] == "tool" and not message.get("tool_call_id"):
            if not unanswered:
                raise Withheld("bad_tool_call")
            message = message | {"tool_call_id": unanswered.pop(0)}
        elif message.get("tool_call_id") in unanswered:
            unanswered.remove(message["tool_call_id"])
        result.append(message)
    return result


def _call(call: dict[str, Any], number: int) -> dict[str, Any]:
    function = call["function"] | {"arguments": json_text(call["function"].get("arguments", {}))}
    return call | {"id": call.get("id") or f"call_{number}", "type": call.get("type", "function"), "function": function}


FORMAT = TrainingFormat("Input, preferred and non-preferred output, in OpenAI's fine-tuning layout.", table)
