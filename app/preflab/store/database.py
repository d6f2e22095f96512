"""Connections and transactions, and the few places where SQLite and PostgreSQL differ."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
from sqlalchemy import URL, Connection, Engine, Row, Table, create_engine, event, exc, func, select
from sqlalchemy.dialects import sqlite

from preflab.model.errors import PreflabError, Unavailable

T = TypeVar("T")

_WRITER_LOCK = 0x707265666C6162  # any number that no other program uses


class Database:
    """Many readers, each on a snapshot, and one writer at a time.

    PostgreSQL is given SQLite's single writer, so that claims, counts and IDs need no second way of being right.
    """

    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgres_engine(url)
        self._turn = threading.Lock()  # threads queue here, instead of polling SQLite's lock

    @contextmanager
    def read(self) -> Iterator[Connection]:
        begin = "BEGIN" if self.is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        with self._transaction(begin) as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        # A plain BEGIN would fail on SQLite, without waiting, when it later needs the lock.
        begin = "BEGIN IMMEDIATE" if self.is_sqlite else f"BEGIN; SELECT pg_advisory_xact_lock({_WRITER_LOCK})"
        with self._turn, self._transaction(begin) as connection:
            yield connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except exc.OperationalError as error:
            cause = str(error.orig).partition("\n")[0]
            raise Unavailable(f"The database is not available: {cause}. What was saved before is safe.") from error


_POOL: dict[str, Any] = {"pool_size": 8, "max_overflow": 32, "hide_parameters": True}  # no dataset text in errors


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(url, connect_args={"timeout": 120, "isolation_level": None}, **_POOL)

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, record: object) -> None:
        connection.executescript(
            """
            PRAGMA page_size = 16384;
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL;
            PRAGMA foreign_keys = ON;
            PRAGMA cache_size = -32000;
            PRAGMA recursive_triggers = ON; -- or INSERT OR REPLACE would get past the append-only triggers
            """
        )

    return engine


def _postgres_engine(url: URL) -> Engine:
    try:
        url = url.set(drivername="postgresql+psycopg")
        return create_engine(url, connect_args={"autocommit": True}, pool_pre_ping=True, **_POOL)
    except ImportError:
        raise PreflabError('PostgreSQL needs its extra: run pip install ".[postgres]" in the checkout.') from None


def insert_rows(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Insert tuples of plain values, in the table's column order: nearly twice as fast as Core's own way."""
    if rows:
        mark = "?" if connection.dialect.paramstyle == "qmark" else "%s"
        names = ", ".join(f'"{column.name}"' for column in table.columns)
        marks = ", ".join([mark] * len(table.columns))
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({names}) VALUES ({marks})", list(rows))


def upsert(connection: Connection, table: Table) -> sqlite.Insert:
    """An INSERT with `on_conflict_do_update` and `on_conflict_do_nothing`, which both dialects spell alike."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)  # type: ignore[return-value]


def next_id(connection: Connection, table: Table) -> int:
    """The first free ID of a table whose rows are numbered by their writer."""
    return int(connection.scalar(select(func.max(table.c.id))) or 0) + 1


def as_struct(row: Row[*tuple[Any, ...]], kind: type[T]) -> T:
    """A row as the `Struct` whose fields are named like its columns."""
    return msgspec.convert(row, kind, from_attributes=True)


def batches(items: Sequence[Any], size: int = 1000) -> Iterator[Sequence[Any]]:
    """Slices small enough for one IN list, or for one short turn as the writer."""
    return (items[start : start + size] for start in range(0, len(items), size))
