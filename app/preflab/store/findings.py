"""Named sets of pairs from the last audit, which Browse and Review open as filters and queues."""

from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, delete, func, select

from preflab.store.database import insert_rows
from preflab.store.tables import findings


def replace(connection: Connection, dataset_id: int, flagged: Mapping[str, Iterable[int]]) -> None:
    """Set the pairs of each kind named. Other kinds stay as they are."""
    for kind, pair_ids in flagged.items():
        connection.execute(delete(findings).where(findings.c.dataset_id == dataset_id, findings.c.kind == kind))
        insert_rows(connection, findings, [(dataset_id, kind, int(id)) for id in sorted(set(pair_ids))])


def count(connection: Connection, dataset_id: int, kind: str) -> int:
    return (
        connection.scalar(select(func.count()).where(findings.c.dataset_id == dataset_id, findings.c.kind == kind)) or 0
    )
