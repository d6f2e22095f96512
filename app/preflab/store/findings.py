"""Named sets of pairs from the last audit, which Browse and Review open as filters and queues."""

from collections.abc import Iterable, Mapping

import msgspec
from sqlalchemy import Connection, Text, cast, delete, func, insert, literal, select

from preflab.store.id_lists import listed
from preflab.store.tables import findings


def replace(connection: Connection, dataset_id: int, flagged: Mapping[str, Iterable[int]]) -> None:
    """Set the pairs of each kind named. Other kinds stay as they are.

    Only the difference is written: reviewers wait meanwhile, and one audit mostly finds what the last one did.
    """
    for kind, pair_ids in flagged.items():
        of_kind = (findings.c.dataset_id == dataset_id, findings.c.kind == kind)
        joined = connection.scalar(select(func.aggregate_strings(cast(findings.c.pair_id, Text), ",")).where(*of_kind))
        old, new = msgspec.json.decode(f"[{joined or ''}]", type=set[int]), set(pair_ids)
        if gone := sorted(old - new):
            connection.execute(delete(findings).where(*of_kind, findings.c.pair_id.in_(listed(connection, gone))))
        if added := sorted(new - old):
            rows = listed(connection, added).add_columns(literal(dataset_id), literal(kind))
            connection.execute(insert(findings).from_select(["pair_id", "dataset_id", "kind"], rows))


def count(connection: Connection, dataset_id: int, kind: str) -> int:
    return (
        connection.scalar(select(func.count()).where(findings.c.dataset_id == dataset_id, findings.c.kind == kind)) or 0
    )
