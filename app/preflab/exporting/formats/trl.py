"""TRL's preference layout with an explicit prompt: all strings or, if any pair has turns, all messages."""

import re
from typing import Any

from preflab.exporting.examples import Example, Shape
from preflab.exporting.format import Context, TrainingFormat
from preflab.exporting.ledger import Withheld
from preflab.exporting.messages import as_messages, json_text, json_value, prompt_messages, tool_calls
from preflab.exporting.table import Columns, Nested, Row, Table
from preflab.model.content import Asset, Message

# A spreadsheet holds messages as JSON, so a text that is such JSON would be read as messages.
_LIKE_MESSAGES = re.compile(r'[\s\[]*\{.*"(?:role|from)"', re.DOTALL)


def table(shape: Shape, context: Context) -> Table[Example]:
    text = str if not shape.messages else Nested.JSON_LIST if shape.uneven else Nested.TURNS
    columns: Columns = {"prompt": text, "chosen": text, "rejected": text}
    tools_as_text = shape.tools_as_text or context.container.tabular
    in_cells = context.container.tabular and not context.container.holds_bytes
    # A trainer wants each of these on every row or on none: even an empty `images` makes DPO refuse a text model.
    if shape.tools:
        columns["tools"] = str if tools_as_text else Nested.JSON
    if shape.template_options:
        columns["chat_template_kwargs"] = Nested.JSON
    if shape.images:
        columns["images"] = Nested.IMAGES

    def image(asset: Asset) -> Any:
        name = context.files.name(asset)
        return (
            {"bytes": context.files.path(asset).read_bytes(), "path": name} if context.container.holds_bytes else name
        )

    def rows_of(example: Example) -> list[Row]:
        prompt = example.pair.prompt
        row: dict[str, Any] = {"prompt": prompt.content, "chosen": example.chosen, "rejected": example.rejected}
        if shape.messages:
            row = _conversation(example, shape)
        elif in_cells and any(map(_LIKE_MESSAGES.match, row.values())):
            raise Withheld("unfit_for_cell")
        if shape.tools:
            row["tools"] = (json_text(prompt.tools) if tools_as_text else prompt.tools) if prompt.tools else None
        if shape.template_options:
            row["chat_template_kwargs"] = (prompt.options or {}).get("chat_template_kwargs") or {}
        if shape.images:
            row["images"] = [image(asset) for asset in prompt.images]
        return [row]

    return Table(columns, rows_of)


def _conversation(example: Example, shape: Shape) -> dict[str, Any]:
    row = {
        "prompt": prompt_messages(example.pair.prompt),
        "chosen": as_messages(example.chosen, "assistant"),
        "rejected": as_messages(example.rejected, "assistant"),
    }
    if shape.uneven:
        row = {column: [_with_argument_objects(message) for message in messages] for column, messages in row.items()}
    if shape.parts:
        unplaced = len(example.pair.prompt.images) if all(_is_text(message) for message in row["prompt"]) else 0
        row = {column: _in_parts(messages, unplaced * (column == "prompt")) for column, messages in row.items()}
    return row


def _with_argument_objects(message: Message) -> Message:
    """OpenAI's layout has a call's arguments as JSON text, which a chat template would quote a second time."""
    calls = tool_calls(message)
    if not any(isinstance(call["function"].get("arguments"), str) for call in calls):
        return message
    functions = [call["function"] | {"arguments": json_value(call["function"].get("arguments", {}))} for call in calls]
    return message | {"tool_calls": [call | {"function": f} for call, f in zip(calls, functions, strict=True)]}


def _is_text(message: Message) -> bool:
    return isinstance(message.get("content"), str)


def _in_parts(messages: list[Message], images: int) -> list[Message]:
    """Every text as a list of parts. `images` that have no place yet open the first user turn, as in TRL."""
    result = []
    for message in messages:
        if _is_text(message):
            marks, images = (images, 0) if message.get("role") == "user" else (0, images)
            message = message | {
                "content": [*[{"type": "image"}] * marks, {"type": "text", "text": message["content"]}]
            }
        result.append(message)
    return result


FORMAT = TrainingFormat("Prompt, chosen and rejected, for TRL's DPO and reward trainers.", table, tabular=True)
