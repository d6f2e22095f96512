"""The log of what was done to the data, and by whom."""

from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, insert, select

from preflab.model import times
from preflab.model.account import Account
from preflab.store.tables import events


class Event(Struct, frozen=True):
    id: int
    dataset_id: int | None
    kind: str
    actor: str
    detail: dict[str, Any]
    created_at: str


def log(connection: Connection, actor: Account, kind: str, dataset_id: int | None, **detail: Any) -> None:
    """Add an event. Events cannot be erased, so `detail` must hold no dataset text."""
    row = {"dataset_id": dataset_id, "kind": kind, "actor": actor.name, "detail": detail, "created_at": times.now()}
    connection.execute(insert(events), row)


def newest(
    connection: Connection, dataset_id: int | None, kind: str | None = None, limit: int | None = None
) -> list[Event]:
    """A dataset's events or, for None, those of the workspace as a whole."""
    query = select(events).where(events.c.dataset_id == dataset_id).order_by(events.c.id.desc()).limit(limit)
    if kind:
        query = query.where(events.c.kind == kind)
    return [Event(*row) for row in connection.execute(query)]
