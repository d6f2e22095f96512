"""What the next audit is told: an evaluation set, a criterion and a length limit."""

from typing import Any

import streamlit as st

from preflab.audit.report import Report
from preflab.audit.survey import MAX_LENGTH
from preflab.model.dataset import Dataset
from preflab.store import datasets
from preflab.store.workspace import Workspace


def choose(workspace: Workspace, dataset: Dataset, last: Report | None) -> dict[str, Any]:
    """The keyword arguments of `audit`. They start as the last audit had them."""
    key = f"audit {dataset.id}"
    with st.popover("Options", icon=":material/tune:"):
        others = [other.name for other in datasets.listed(workspace) if other.id != dataset.id]
        against = st.selectbox(
            "Check against another dataset",
            others,
            others.index(last.against) if last and last.against in others else None,
            key=f"{key} against",
            placeholder="None",
            help="Pairs whose prompt is also in this evaluation set are reported as leakage.",
        )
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
