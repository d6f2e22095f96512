"""A small table whose cells are only ever text. Streamlit's own read Markdown, or load pandas and draw on a canvas."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

import streamlit as st


def show(rows: Sequence[Mapping[str, object]], label: str) -> None:
    """The keys of the first row are the headings. Whole numbers get separators, and None is left blank."""
    if rows:
        body = "".join(_row("td", row.values()) for row in rows)
        table = f'<table aria-label="{escape(label)}">{_row("th", rows[0])}{body}</table>'
        st.html(f'<div class="table" tabindex="0">{table}</div>')


def _row(tag: str, cells: Iterable[object]) -> str:
    texts = (f"{cell:,}" if type(cell) is int else "" if cell is None else str(cell) for cell in cells)
    shown = (escape(text.encode(errors="backslashreplace").decode()) for text in texts)
    return "<tr>" + "".join(f'<{tag} dir="auto">{text}</{tag}>' for text in shown) + "</tr>"
