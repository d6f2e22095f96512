"""An owner's view of what went into a dataset, and the changes to the dataset itself."""

from preflab.model.account import Role
from preflab.model.dataset import Dataset, Source
from preflab.store import datasets, events, sources
from preflab.store.workspace import Workspace


def sources_of(workspace: Workspace, dataset_name: str) -> list[Source]:
    """Live and withdrawn, oldest first."""
    dataset = datasets.find(workspace, dataset_name)
    with workspace.read() as connection:
        return sources.listed(connection, dataset)


def events_of(workspace: Workspace, dataset_name: str, limit: int | None = None) -> list[events.Event]:
    """Newest first."""
    dataset = datasets.find(workspace, dataset_name)
    with workspace.read() as connection:
        return events.newest(connection, dataset.id, limit=limit)


def rename(workspace: Workspace, dataset_name: str, new_name: str) -> Dataset:
    return _change(workspace, dataset_name, "rename", name=new_name.strip())


def set_archived(workspace: Workspace, dataset_name: str, archived: bool) -> Dataset:
    """An archived dataset keeps everything, but is in no list and is closed to reviewers."""
    return _change(workspace, dataset_name, "archive", archived=archived)


def _change(workspace: Workspace, dataset_name: str, kind: str, **values: object) -> Dataset:
    dataset = datasets.find(workspace, dataset_name)
    with workspace.write() as connection:
        changed = datasets.change(connection, dataset, **values)
        if changed != dataset:
            events.log(connection, workspace.require(Role.OWNER), kind, dataset.id, **values)
    return changed
