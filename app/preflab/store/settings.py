"""The address at which the workspace was last served, so that commands can print whole links."""

from sqlalchemy import select

from preflab.store.database import upsert
from preflab.store.tables import settings
from preflab.store.workspace import Workspace


def address(workspace: Workspace) -> str:
    with workspace.read() as connection:
        return (
            connection.scalar(select(settings.c.value).where(settings.c.name == "address")) or "http://localhost:8501"
        )


def set_address(workspace: Workspace, url: str) -> None:
    with workspace.write() as connection:
        insert = upsert(connection, settings).values(name="address", value=url)
        connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"value": url}))
