"""The course: its list of exercises, or one lesson. What a learner writes stays in the browser."""

from functools import cache
from typing import Any

import streamlit as st

from preflab.course.catalogue import served_course
from preflab.course.kit import SETUP_GUIDE
from preflab.course.lesson import lesson, listing, prose
from preflab.pages import session, widgets
from preflab.pages.text import plain
from preflab.routes import kit, runtime


def show() -> None:
    name = st.query_params.get("exercise")
    if any(name == exercise["name"] for exercise in listed_course()):
        data = {"lesson": _lesson(name), "course": listed_course(), "runtime": session.url(runtime.folder())}
        widgets.mount("practice", data)
        return
    if name:
        st.warning(f"There is no exercise called {plain(name)}. Choose one below.")
    widgets.mount("course", {"course": listed_course(), "setup": _setup_guide(), "kit": session.url(kit.PATH)})


@cache
def listed_course() -> list[dict[str, Any]]:
    return [listing(exercise) for exercise in served_course()]


@cache
def _lesson(name: str) -> dict[str, Any]:
    return lesson(next(exercise for exercise in served_course() if exercise.name == name))


@cache
def _setup_guide() -> str:
    return prose(SETUP_GUIDE.read_text(encoding="utf-8"))
