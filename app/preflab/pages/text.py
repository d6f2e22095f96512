"""Streamlit reads labels and messages as Markdown. These keep users' words from being read that way."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from preflab.model.errors import PreflabError, Unavailable

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def plain(text: object) -> str:
    """Markdown that shows `text` as it is."""
    escaped = _PUNCTUATION.sub(r"\\\g<0>", str(text).encode(errors="backslashreplace").decode())
    return escaped.replace("\n", "  \n")


@contextmanager
def errors_shown() -> Iterator[None]:
    """Show a refusal where it happens, and go on with the page. Fragments, dialogs and callbacks need their own."""
    try:
        yield
    except PreflabError as error:
        st.error(plain(error))
    except OSError as error:
        st.error(plain(Unavailable.from_os(error)))
