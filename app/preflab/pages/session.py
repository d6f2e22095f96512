"""Who is looking at the page, and at which dataset."""

from urllib.parse import urlencode

import streamlit as st

from preflab.model.account import Role
from preflab.model.dataset import Dataset
from preflab.routes.calls import as_visitor, cookie_name
from preflab.store import datasets
from preflab.store.workspace import Workspace

_workspace: Workspace
_base_path: str


def serve(workspace: Workspace, base_path: str) -> None:
    """Name the one workspace that this process shows."""
    global _workspace, _base_path
    _workspace, _base_path = workspace.acting_as(None), base_path


def workspace() -> Workspace:
    """The workspace as the visitor, who is looked up afresh: never keep it between runs."""
    return as_visitor(_workspace, st.context.cookies, st.context.headers)


def has_cookie() -> bool:
    return cookie_name(_workspace) in st.context.cookies


def url(path: str, **query: object) -> str:
    """The address of a page or route, such as `url("/review", dataset=name)`, under any sub-path."""
    return _base_path + path + (f"?{urlencode(query, doseq=True)}" if query else "")


def choose_dataset(workspace: Workspace, role: Role = Role.OWNER, *, label: bool = False) -> Dataset | None:
    """A selector tied to `?dataset=`, which remembers the choice from page to page. None if there is no dataset."""
    names = [dataset.name for dataset in datasets.listed(workspace, role)]
    if asked := st.query_params.get("dataset"):
        name = datasets.find(workspace, asked, role).name
    elif names:
        name = st.session_state["dataset"] if st.session_state.get("dataset") in names else names[0]
    else:
        return None

    def switch() -> None:
        st.query_params.from_dict({"dataset": st.session_state["dataset_selector"]})

    st.session_state["dataset"] = st.session_state["dataset_selector"] = name
    if not asked:
        st.query_params["dataset"] = name
    st.selectbox(
        "Dataset",
        names if name in names else [name, *names],
        key="dataset_selector",
        on_change=switch,
        label_visibility="visible" if label else "collapsed",
        width=260,
    )
    return datasets.find(workspace, name, role)
