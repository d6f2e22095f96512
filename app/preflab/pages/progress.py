"""A learner's guidance, browser practice and local evidence, all of which are read from their own browser."""

import streamlit as st

from preflab.pages import hand_in, widgets
from preflab.pages.practice import listed_course


def show() -> None:
    st.title("Progress", anchor=False)
    hand_in.show()
    widgets.mount("progress", {"course": listed_course()})
