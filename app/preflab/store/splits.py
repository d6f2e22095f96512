"""Which split each pair is in."""

from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import Connection, select, update

from preflab.model.dataset import Dataset
from preflab.store.cases import IN_DATASET
from preflab.store.database import batches, upsert
from preflab.store.judgments import LIVE_SOURCES
from preflab.store.tables import facets, mentions, pairs


def assign(connection: Connection, assigned: Mapping[int, str]) -> None:
    """Put pairs into splits. One that already has a split keeps it."""
    members = defaultdict(list)
    for pair_id, split in assigned.items():
        members[split].append(pair_id)
    for split, pair_ids in members.items():
        sources: set[int] = set()
        for batch in batches(sorted(pair_ids)):
            unsplit = update(pairs).where(pairs.c.id.in_(batch), pairs.c.split.is_(None))
            sources.update(connection.scalars(unsplit.values(split=split).returning(pairs.c.source_id)))
        for source in sources:
            facet = {"source_id": source, "kind": "split", "value": split}
            connection.execute(upsert(connection, facets).on_conflict_do_nothing(), facet)


def mentioned(connection: Connection, dataset: Dataset) -> dict[int, list[str]]:
    """The other splits under which pairs were imported. A pair stays in its first."""
    query = (
        select(mentions.c.pair_id, mentions.c.split)
        .join(pairs)
        .where(IN_DATASET, mentions.c.source_id.in_(LIVE_SOURCES), mentions.c.split != pairs.c.split)
        .order_by(mentions.c.id)
    )
    found = defaultdict(list)
    for pair_id, split in connection.execute(query, {"dataset": dataset.id}):
        found[pair_id].append(split)
    return dict(found)
