"""Brings a workspace's database to this version's schema."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from preflab.model.errors import PreflabError
from preflab.store.database import Database

MIGRATIONS = Path(__file__).with_name("migrations")
REVISIONS = sorted(path.name[:4] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def upgrade(database: Database) -> None:
    with database.read() as connection:
        revision = _revision(connection)
    if revision == REVISIONS[-1]:
        return
    if revision and revision not in REVISIONS:
        raise PreflabError("This workspace was written by a newer preflab, and is left untouched. Upgrade preflab.")

    from alembic import command, config  # a quarter of a second that an up-to-date workspace is spared

    with database.write() as connection:
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")
