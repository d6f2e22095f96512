"""What the next audit is told: an evaluation set, a criterion and a length limit."""

from typing import Any

import streamlit as st

from preflab.audit.evaluation import EvaluationFile
from preflab.audit.report import Report
from preflab.audit.survey import MAX_LENGTH
from preflab.model.dataset import Dataset
from preflab.pages import upload
from preflab.store import datasets
from preflab.store.workspace import Workspace


def choose(workspace: Workspace, dataset: Dataset, last: Report | None) -> dict[str, Any]:
    """The keyword arguments of `audit`. They start as the last audit had them."""
    key = f"audit {dataset.id}"
    with st.popover("Options", icon=":material/tune:"), st.container(width=440):
        against = _evaluation_set(workspace, dataset, last)
        criteria = list(dict.fromkeys(panel.criterion for panel in last.agreement.panels)) if last else []
        criterion = None
        if len(criteria) > 1:
            criterion = st.selectbox("Criterion", criteria, None, key=f"{key} criterion", placeholder="The most judged")
        max_length = st.number_input(
            "The trainer's length limit, in tokens",
            min_value=1,
            value=last.max_length if last else MAX_LENGTH,
            step=256,
            key=f"{key} length",
        )
    return {"against": against, "criterion": criterion, "max_length": max_length}


def _evaluation_set(workspace: Workspace, dataset: Dataset, last: Report | None) -> EvaluationFile | str | None:
    st.markdown("Pairs whose prompt is also in an **evaluation set** are reported as leakage.")
    hint = "Preference rows, a column of prompts, or a .txt with one to a line"
    if file := upload.receive(workspace, "against", "Choose an evaluation file", hint):
        column = st.text_input("Prompt column", placeholder="Found by its name", key=f"column {file.id}").strip()
        return EvaluationFile(file.path, [column] if column else [])
    others = [other.name for other in datasets.listed(workspace) if other.id != dataset.id]
    before = others.index(last.against) if last and last.against in others else None
    return st.selectbox("Or another dataset", others, before, key=f"audit {dataset.id} against", placeholder="None")
