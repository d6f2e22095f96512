"""What was done to a dataset, and by whom."""

import streamlit as st

from preflab.importing import upkeep
from preflab.model import times
from preflab.store.workspace import Workspace

_SHOWN = 1000


def show(workspace: Workspace, dataset_name: str) -> None:
    events = upkeep.events_of(workspace, dataset_name, _SHOWN)
    st.caption(f"The newest {_SHOWN:,} events." if len(events) == _SHOWN else "Events are never changed or removed.")
    rows = [
        {
            "When": times.readable(event.created_at),
            "Who": event.actor,
            "What": event.kind.replace("_", " "),
            "Details": ", ".join(f"{name}: {value}" for name, value in event.detail.items())[:500],
        }
        for event in events
    ]
    st.dataframe(rows, hide_index=True)
