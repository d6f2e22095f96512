"""The Failure lab. Python works out every slide once; the widget turns them without asking the server."""

from typing import Any

import streamlit as st

from preflab.course.catalogue import served_folder
from preflab.failures.catalogue import Catalogue, built_in, read_catalogue
from preflab.failures.quarantined import quarantined_row
from preflab.failures.slides import deck
from preflab.pages import session, widgets
from preflab.pages.text import errors_shown


def show() -> None:
    catalogue = built_in()
    with errors_shown():  # a slip in the instructor's own file must not cost them the lesson
        catalogue = read_catalogue(served_folder())
    widgets.mount("failures", {"deck": deck(catalogue), "start": _start(catalogue)})


def _start(catalogue: Catalogue) -> dict[str, Any]:
    """What the address asks for. Whatever it cannot have is said, and left out."""
    asked = st.query_params
    start: dict[str, Any] = {"view": asked.get("view"), "present": asked.get("present") == "1"}
    with errors_shown():
        start["sequence"] = catalogue.sequence(asked.get("sequence", ""))
    if case := asked.get("case"):
        with errors_shown():
            catalogue.check_known([case])
            start["case"] = case
    if row_id := asked.get("quarantined"):
        with errors_shown():
            start["quarantined"] = quarantined_row(session.workspace(), asked.get("dataset", ""), row_id)
    return start
