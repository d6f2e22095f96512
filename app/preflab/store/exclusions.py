"""The pairs that are excluded from training.

An exclusion holds the pairs that its search found at the time, so a later audit or verdict never changes it.
"""

from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, literal, select

from preflab.model import times
from preflab.model.content import decode_pair, twin_key
from preflab.store.database import as_struct, id_rows, upsert
from preflab.store.judgments import LIVE_SOURCES
from preflab.store.tables import contents, excluded_pairs, exclusions, pairs

_HOLDS = exclusions.c.source_id.is_(None) | exclusions.c.source_id.in_(LIVE_SOURCES)
_OF_PAIR = (excluded_pairs.c.pair_id == pairs.c.id, excluded_pairs.c.exclusion_id == exclusions.c.id, _HOLDS)
IS_EXCLUDED = exists().where(*_OF_PAIR)


def in_exclusion(number: int) -> ColumnElement[bool]:
    return exists().where(*_OF_PAIR, exclusions.c.id == number)


def excluded_contents(connection: Connection, dataset_id: int) -> set[bytes]:
    """The twin keys of the excluded pairs, including withdrawn ones. Their twins are kept from training too."""
    query = select(contents.c.body).where(exclusions.c.dataset_id == dataset_id, *_OF_PAIR)
    query = query.where(contents.c.pair_id == pairs.c.id)
    return {twin_key(decode_pair(body)) for body in connection.scalars(query)}


class Exclusion(Struct, frozen=True):
    number: int
    description: str
    created_at: str
    pairs: int


def create(
    connection: Connection, dataset_id: int, description: str, digest: str | None = None, source_id: int | None = None
) -> int:
    row = {"dataset_id": dataset_id, "source_id": source_id, "digest": digest, "description": description}
    added = insert(exclusions).returning(exclusions.c.id)
    number: int = connection.execute(added, row | {"created_at": times.now()}).scalar_one()
    return number


def add(connection: Connection, number: int, pair_ids: Sequence[int]) -> None:
    # SQLite needs a WHERE between an INSERT's SELECT and its ON CONFLICT.
    rows = id_rows(connection, pair_ids).add_columns(literal(number)).where(literal(True))
    added = upsert(connection, excluded_pairs).from_select(["pair_id", "exclusion_id"], rows)
    connection.execute(added.on_conflict_do_nothing())


def add_imported(connection: Connection, dataset_id: int, source_id: int, pair_ids: Sequence[int]) -> None:
    """The pairs that a file says are excluded. They are so while that import is live."""
    if pair_ids:
        number = connection.scalar(select(exclusions.c.id).filter_by(source_id=source_id))
        add(connection, number or create(connection, dataset_id, f"import {source_id}", source_id=source_id), pair_ids)


def remove(connection: Connection, number: int, pair_ids: Sequence[int]) -> None:
    """An exclusion's own row stays, so that its number in the log is never given to another."""
    chosen = excluded_pairs.c.pair_id.in_(id_rows(connection, pair_ids))
    connection.execute(delete(excluded_pairs).filter_by(exclusion_id=number).where(chosen))


def numbers(connection: Connection, dataset_id: int) -> Sequence[int]:
    return connection.scalars(select(exclusions.c.id).filter_by(dataset_id=dataset_id)).all()


def with_digest(connection: Connection, dataset_id: int, digest: str) -> int | None:
    return connection.scalars(select(exclusions.c.id).filter_by(dataset_id=dataset_id, digest=digest)).first()


def by_number(connection: Connection, dataset_id: int) -> dict[int, set[int]]:
    """The pairs of each exclusion that holds, including withdrawn and erased ones."""
    query = select(excluded_pairs).join(exclusions).where(exclusions.c.dataset_id == dataset_id, _HOLDS)
    found: dict[int, set[int]] = {}
    for number, pair_id in connection.execute(query):
        found.setdefault(number, set()).add(pair_id)
    return found


def ever_excluded(connection: Connection, dataset_id: int) -> list[tuple[int, int | None]]:
    """A pair's ID for each exclusion that has it, with the source that brought that exclusion, live or not."""
    query = select(excluded_pairs.c.pair_id, exclusions.c.source_id).join(exclusions)
    return [
        (pair_id, source) for pair_id, source in connection.execute(query.where(exclusions.c.dataset_id == dataset_id))
    ]


def listed(connection: Connection, dataset_id: int) -> list[Exclusion]:
    """Oldest first, each with its number of pairs in sight."""
    in_sight = func.count().filter(pairs.c.source_id.in_(LIVE_SOURCES), pairs.c.status != "erased")
    query = select(exclusions.c.id.label("number"), *exclusions.c["description", "created_at"], in_sight.label("pairs"))
    query = query.where(exclusions.c.dataset_id == dataset_id, *_OF_PAIR).group_by(exclusions.c.id)
    return [as_struct(row, Exclusion) for row in connection.execute(query.order_by(exclusions.c.id))]
