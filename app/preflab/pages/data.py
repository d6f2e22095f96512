"""Data in and out. Only the section that is chosen runs."""

import importlib
from typing import NamedTuple

import streamlit as st

from preflab.pages import data_import, session


class Section(NamedTuple):
    title: str
    module: str = ""  # has `show(workspace, dataset_name)`


_SECTIONS = {
    "import": Section("Import"),
    "quarantine": Section("Quarantine", "data_quarantine"),
    "sources": Section("Sources", "data_sources"),
    "export": Section("Export", "exports"),
    "personal-data": Section("Personal data", "personal_data"),
    "releases": Section("Release", "releases"),
    "log": Section("Log", "data_log"),
    "settings": Section("Settings", "data_settings"),
}


def show() -> None:
    workspace = session.workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Data", anchor=False, width="content")
        section = _chosen_section()
        st.space("stretch")
        dataset = session.choose_dataset(workspace) if section.module else None
    if not section.module:
        data_import.show(workspace)
    elif dataset is None:
        st.info("There is no dataset yet, or all are archived. Import a file to make one.")
        importlib.import_module("preflab.pages.data_settings").show_archived(workspace)
    else:
        importlib.import_module(f"preflab.pages.{section.module}").show(workspace, dataset.name)


def _chosen_section() -> Section:
    """The URL decides. Choosing another dataset empties the URL, and then the section stays as it was."""
    chosen = st.query_params.get("section") or st.session_state.get("data_section", "import")
    st.query_params["section"] = st.session_state["data_section"] = chosen = chosen if chosen in _SECTIONS else "import"
    st.segmented_control(
        "Section",
        list(_SECTIONS),
        format_func=lambda name: _SECTIONS[name].title,
        key="data_section",
        required=True,
        on_change=lambda: st.query_params.update(section=st.session_state["data_section"]),
        label_visibility="collapsed",
    )
    return _SECTIONS[chosen]
