"""Datasets, and who may see them. `find` is the gate that every function on a dataset goes through."""

from typing import Any

from sqlalchemy import Connection, bindparam, exists, insert, or_, select, update

from preflab.model import times
from preflab.model.account import Role
from preflab.model.dataset import Dataset
from preflab.model.errors import NotFound, PreflabError
from preflab.model.names import checked_name, is_name
from preflab.store.database import as_struct
from preflab.store.tables import datasets, grants
from preflab.store.workspace import Workspace

_GRANTED = exists().where(grants.c.dataset_id == datasets.c.id, grants.c.account_id == bindparam("account"))
_SEEN = select(datasets).where(or_(bindparam("is_owner", type_=datasets.c.blind.type), _GRANTED & ~datasets.c.archived))
_SEEN_BY_NAME = _SEEN.where(datasets.c.name == bindparam("name"))
_SEEN_BY_ID = _SEEN.where(datasets.c.id == bindparam("name"))
_BY_ID = select(datasets).where(datasets.c.id == bindparam("dataset"))
_TOUCH = update(datasets).where(datasets.c.id == bindparam("dataset")).values(revision=datasets.c.revision + 1)


def _viewer(workspace: Workspace, role: Role) -> dict[str, Any]:
    return {"account": workspace.require(role).id, "is_owner": workspace.allows(Role.OWNER)}


def find(workspace: Workspace, name: str | int, role: Role = Role.OWNER) -> Dataset:
    """A dataset by name or ID, if the acting person has `role`. A reviewer finds only those given to them."""
    viewer = _viewer(workspace, role)
    if isinstance(name, int) or is_name(name):
        with workspace.read() as connection:
            row = connection.execute(
                _SEEN_BY_ID if isinstance(name, int) else _SEEN_BY_NAME, viewer | {"name": name}
            ).first()
        if row:
            return Dataset(*row)
    names = ", ".join(dataset.name for dataset in listed(workspace, role)[:20]) or "none"
    raise NotFound(f"There is no dataset {name!r}. Those that you can open: {names}.")


def listed(workspace: Workspace, role: Role = Role.OWNER, *, archived: bool = False) -> list[Dataset]:
    """The datasets that the acting person may see, newest first."""
    viewer = _viewer(workspace, role)
    with workspace.read() as connection:
        found = [Dataset(*row) for row in connection.execute(_SEEN.order_by(datasets.c.id.desc()), viewer)]
    return [dataset for dataset in found if archived or not dataset.archived]


def current(connection: Connection, dataset_id: int) -> Dataset:
    """A dataset as it stands in this transaction."""
    return Dataset(*connection.execute(_BY_ID, {"dataset": dataset_id}).one())


def named(connection: Connection, name: str) -> Dataset | None:
    row = connection.execute(select(datasets).where(datasets.c.name == name)).first()
    return Dataset(*row) if row else None


def ensure(connection: Connection, name: str) -> Dataset:
    """The dataset with this name, created if there is none."""
    name = checked_name(name, "A dataset's name")
    created = insert(datasets).values(name=name, created_at=times.now()).returning(datasets)
    return named(connection, name) or as_struct(connection.execute(created).one(), Dataset)


def change(connection: Connection, dataset: Dataset, **values: Any) -> Dataset:
    """Set some of a dataset's columns."""
    if "name" in values:
        values["name"] = checked_name(values["name"], "A dataset's name")
        if values["name"] != dataset.name and named(connection, values["name"]):
            raise PreflabError(f"There is already a dataset {values['name']!r}.")
    connection.execute(update(datasets).where(datasets.c.id == dataset.id).values(values))
    return current(connection, dataset.id)


def touch(connection: Connection, dataset_id: int) -> None:
    """Note that the dataset's data has changed, so that results kept from before are out of date."""
    connection.execute(_TOUCH, {"dataset": dataset_id})
