"""A learner's guidance, browser practice and local evidence, all of which are read from their own browser."""

import streamlit as st

from preflab.course.syllabus import syllabus
from preflab.pages import hand_in, widgets


def show() -> None:
    st.title("Progress", anchor=False)
    hand_in.show()
    widgets.mount("progress", {"course": list(syllabus().values())})
