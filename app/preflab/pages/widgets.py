"""Puts one of the browser widgets in static/src/ on a page."""

from functools import cache
from typing import Any

import msgspec
import streamlit as st

from preflab.pages import session
from preflab.routes import runtime


@cache
def _loader() -> Any:
    # Streamlit takes a script of one line for a file's path.
    return st.components.v2.component("preflab_widget", js="// preflab\n" + runtime.read("loader.js").decode())


def mount(name: str, data: object, key: str | None = None) -> Any:
    """Show the widget built from static/src/NAME/main.ts, and return what it passed to `trigger`, once.

    The widget lives as long as its key: give another key for a fresh one.
    """
    envelope = {
        "base": session.url(""),
        "script": session.url(f"{runtime.folder()}/{name}.js"),
        "data": msgspec.json.encode(data).decode(),
    }
    key = (key or name).replace("_", "-")  # Streamlit reserves double underscores in a component's key
    return _loader()(key=key, data=envelope, on_event_change=lambda: None).event
