"""The Progress page's Hand in button. The widget reads the work from the browser, and sends it only once confirmed."""

from contextlib import suppress

import streamlit as st

from preflab.classroom import handing_in
from preflab.course.syllabus import syllabus
from preflab.model.errors import Unavailable
from preflab.pages import session, widgets


def show() -> None:
    with suppress(Unavailable):  # the rest of the page needs no database
        workspace = session.workspace()
        if workspace.account is None:
            st.caption("In a class? Open your instructor's join link, and you can hand your work in from here.")
            return
        data = {"name": workspace.account.name, "last": handing_in.last_handed_in(workspace)}
        widgets.mount("hand-in", data | {"course": list(syllabus().values())})
