"""The database itself, whatever program talks to it, keeps judgments and events as they were."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import exc, insert, select

from preflab.model.account import Role
from preflab.model.judgment import Judgment, Verdict
from preflab.model.rows import Row
from preflab.store import accounts, tables
from preflab.store.intake import Origin
from tests.factories import entry, store, stored, take_rows

APPEND_ONLY = {"judgments": "verdict", "retractions": "created_at", "rankings": "ranks", "events": "actor"}


@pytest.fixture
def filled(workspace):
    store(workspace, "d", [entry(0, judgments=[Judgment(Verdict.A, retracted=True)]), entry(1)])
    with workspace.write() as connection:
        ada = accounts.create(connection, "Ada", Role.REVIEWER)
        ranking = {"uid": "u", "lineup": 1, "account_id": ada.id, "criterion": "c", "ranks": [1], "created_at": "t"}
        connection.execute(insert(tables.rankings), ranking)
    return workspace


def rows(workspace):
    with workspace.read() as connection:
        return [connection.execute(select(tables.metadata.tables[name])).all() for name in APPEND_ONLY]


@pytest.mark.both_databases
def test_no_row_is_changed_or_deleted(filled):
    before = rows(filled)
    statements = [f"UPDATE {table} SET {column} = 'b'" for table, column in APPEND_ONLY.items()]
    statements += [f"DELETE FROM {table}" for table in APPEND_ONLY]
    if filled.database.is_sqlite:
        statements += [f"INSERT OR REPLACE INTO {table} SELECT * FROM {table}" for table in APPEND_ONLY]
    else:
        statements += [f"TRUNCATE {table} CASCADE" for table in (*APPEND_ONLY, "datasets")]
    for statement in statements:
        with pytest.raises(exc.IntegrityError, match="only ever added"), filled.write() as connection:
            connection.exec_driver_sql(statement)
    assert all(before)
    assert rows(filled) == before


@pytest.mark.both_databases
def test_a_published_source_cannot_be_staged_again_to_free_its_judgments(filled):
    with pytest.raises(exc.IntegrityError, match="staged only once"), filled.write() as connection:
        connection.exec_driver_sql("UPDATE sources SET state = 'staging'")


@pytest.mark.both_databases
def test_only_an_import_that_was_never_published_loses_its_judgments(filled):
    def batches():
        yield [Row(1, [entry(7, judgments=[Judgment(Verdict.B, retracted=True)])])]
        raise KeyboardInterrupt

    before = rows(filled)
    with pytest.raises(KeyboardInterrupt):
        take_rows(filled, "d", Origin("cut.jsonl", 0, "0", "trl", {}), batches())
    assert rows(filled) == before
    assert len(stored(filled, "d")) == 2


def test_another_program_cannot_replace_a_judgment(filled):
    with (
        closing(sqlite3.connect(filled.folder / "preflab.db")) as connection,
        pytest.raises(sqlite3.IntegrityError, match="only ever added"),
    ):
        connection.execute("INSERT OR REPLACE INTO judgments SELECT * FROM judgments")
