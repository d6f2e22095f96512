"""A progress bar for work that goes on when the page is rerun, reloaded or left."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from preflab.jobs import Job
from preflab.pages.text import plain
from preflab.store.workspace import Workspace

_jobs: dict[tuple[object, str], Job[Any]] = {}


def start(workspace: Workspace, key: str, function: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
    """Begin `function(workspace, *args, progress=..., **kwargs)`, unless this person's job `key` is under way."""
    if not started(workspace, key):
        _jobs[workspace.account, key] = Job(workspace, function, *args, **kwargs)


def started(workspace: Workspace, key: str) -> bool:
    return (workspace.account, key) in _jobs


def follow(workspace: Workspace, key: str) -> Any:
    """Show the job's progress until it ends, then return its result or raise its error, once. None without a job."""
    # Its place is kept even without a job. A bar that moved would leave its last self on the page until the run ends.
    bar = st.empty()
    job = _jobs.get((workspace.account, key))
    if job is None:
        return None
    while not job.wait(0.1):
        bar.progress(min(max(job.done, 0.0), 1.0), plain(job.step))
    bar.empty()
    if _jobs.get((workspace.account, key)) is job:  # another tab may have followed it too, and started the next
        _jobs.pop((workspace.account, key), None)
    return job.result()
