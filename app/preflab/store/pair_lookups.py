"""Quick questions about pairs: which are erased, restricted, corrected or ranked together, and the splits in use."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import msgspec
from sqlalchemy import Connection, Select, bindparam, func, select

from preflab.model.content import decode_pair, twin_key
from preflab.model.dataset import Dataset, SourceState
from preflab.store.cases import ERASED, IN_DATASET, contents_of, first_id
from preflab.store.database import batches, unindexed
from preflab.store.judgments import LIVE_SOURCES
from preflab.store.tables import contents, pairs, sources, statements

_SAMPLED = 1000
_IDS = bindparam("ids", expanding=True, type_=pairs.c.id.type)
_ERASED = select(pairs.c.id).where(pairs.c.id.in_(_IDS), pairs.c.status == ERASED)
_CORRECTIONS = select(pairs.c.id).where(pairs.c.corrects.in_(_IDS)).order_by(pairs.c.id)
_MEMBERS = select(pairs.c.lineup, pairs.c.id).where(pairs.c.lineup.in_(_IDS)).order_by(pairs.c.id)


class _Named(msgspec.Struct, gc=False):
    id: str | None = None


def source_ids(connection: Connection, dataset: Dataset) -> dict[int, str | None]:
    """Each pair's number, with the ID that its source gave it."""
    query = select(pairs.c.id, contents.c.body).join(contents).where(IN_DATASET).order_by(pairs.c.id).limit(500)
    decode, after = msgspec.json.Decoder(_Named).decode, first_id(connection, dataset) - 1
    found: dict[int, str | None] = {}
    while rows := connection.execute(query.where(pairs.c.id > after), {"dataset": dataset.id}).all():
        found |= {id: decode(body).id for id, body in rows}
        after = rows[-1][0]
    return found


def swapped_in_their_source(connection: Connection, dataset: Dataset) -> set[int]:
    """The pairs that a withdrawn source stored first, and that their own source has in the other order."""
    own = (statements.c.pair_id == pairs.c.id) & (statements.c.source_id == pairs.c.source_id)
    query = select(pairs.c.id).join(statements, own).where(IN_DATASET, statements.c.swapped)
    return set(connection.scalars(query, {"dataset": dataset.id}))


def metadata_names(connection: Connection, dataset: Dataset) -> list[str]:
    """The further columns of the first pairs of each live source."""
    first = select(contents.c.body).join(pairs).order_by(pairs.c.id).limit(_SAMPLED)
    live = select(sources.c.first_pair).filter_by(dataset_id=dataset.id, state=SourceState.LIVE.value)
    names: dict[str, object] = {}
    for start in connection.scalars(live.where(sources.c.pairs > 0).order_by(sources.c.id)).all():
        for body in connection.scalars(first.where(IN_DATASET, pairs.c.id >= start), {"dataset": dataset.id}):
            names |= decode_pair(body).metadata or {}
    return list(names)


def erased_among(connection: Connection, pair_ids: Collection[int]) -> set[int]:
    return {id for batch in batches(list(pair_ids)) for id in connection.scalars(_ERASED, {"ids": batch})}


def lineups(connection: Connection, first_ids: Sequence[int]) -> dict[int, list[int]]:
    """The pairs of each lineup that begins at one of these."""
    members: dict[int, list[int]] = defaultdict(list)
    for lineup, id in connection.execute(_MEMBERS, {"ids": first_ids}):
        members[lineup].append(id)
    return members


def splits_in_use(connection: Connection, dataset: Dataset) -> list[str | None]:
    """None stands for the pairs that are in no split. It takes one look-up for each, however many pairs there are."""
    shown = (unindexed(pairs.c.source_id).in_(LIVE_SOURCES), pairs.c.status != ERASED)
    first = select(pairs.c.split).where(pairs.c.dataset_id == dataset.id, *shown).order_by(pairs.c.split).limit(1)
    found: list[str | None] = list(connection.scalars(first.where(pairs.c.split.is_(None))))
    split = ""
    while split := connection.scalar(first.where(pairs.c.split > split)):
        found.append(split)
    return found


def restricted_twin_keys(connection: Connection, dataset: Dataset) -> set[bytes]:
    """A person's mark outlasts a withdrawal, so that the same content under new IDs does not leave."""
    holds = pairs.c.source_id.in_(LIVE_SOURCES) | pairs.c.marked_restricted
    restricted = select(pairs.c.id).where(unindexed(pairs.c.dataset_id) == dataset.id, pairs.c.restricted, holds)
    bodies = select(contents.c.body).where(contents.c.pair_id.in_(restricted))
    keys = {twin_key(decode_pair(body)) for body in connection.scalars(bodies)}
    return with_corrections(connection, dataset, keys)


def with_corrections(connection: Connection, dataset: Dataset, twin_keys: set[bytes]) -> set[bytes]:
    """These keys, and those of the corrections whose originals have one."""
    found, links = set(twin_keys), originals(connection, dataset) if twin_keys else {}
    for batch in batches(list(links), 200):
        keys = {
            id: twin_key(pair) for id, pair in contents_of(connection, [*batch, *(links[id] for id in batch)]).items()
        }
        for id in batch:
            if id in keys and keys.get(links[id]) in found:
                found.add(keys[id])
    return found


def corrections_in(dataset: Dataset) -> Select[int]:
    """A query for the IDs of a dataset's corrections, in sight or not."""
    return select(pairs.c.id).where(pairs.c.corrects > 0, unindexed(pairs.c.dataset_id) == dataset.id)


def originals(connection: Connection, dataset: Dataset | None = None) -> dict[int, int]:
    """The pair that each correction corrects, oldest first. Without a dataset, in the whole workspace."""
    query = corrections_in(dataset) if dataset else select(pairs.c.id).where(pairs.c.corrects > 0)
    return {
        id: original for id, original in sorted(connection.execute(query.add_columns(pairs.c.corrects))) if original
    }


def corrections_of(connection: Connection, pair_ids: Sequence[int]) -> list[int]:
    """The corrections of these pairs, and the corrections of those."""
    found = [id for batch in batches(pair_ids) for id in connection.scalars(_CORRECTIONS, {"ids": batch})]
    return found and [*found, *corrections_of(connection, found)]


def erased_ids(connection: Connection, dataset_id: int) -> set[int]:
    return set(connection.scalars(select(pairs.c.id).where(pairs.c.dataset_id == dataset_id, pairs.c.status == ERASED)))


def restricted_ids(connection: Connection, dataset_id: int) -> set[int]:
    """The IDs of restricted pairs, including those whose import was withdrawn."""
    query = select(pairs.c.id).where(unindexed(pairs.c.dataset_id) == dataset_id, pairs.c.restricted)
    return set(connection.scalars(query))


def shown_among(connection: Connection, dataset: Dataset, pair_ids: Sequence[int]) -> set[int]:
    """Those of `pair_ids` that the dataset has, without reading them."""
    query, named = select(pairs.c.id).where(IN_DATASET, pairs.c.status != ERASED), {"dataset": dataset.id}
    return {id for batch in batches(pair_ids) for id in connection.scalars(query.where(pairs.c.id.in_(batch)), named)}


def drawn(connection: Connection, dataset: Dataset, count: int, status: str | None = None) -> list[int]:
    """Pairs at random, of one status or of any. Those that are marked as restricted are passed over."""
    query = select(pairs.c.id).where(IN_DATASET, ~pairs.c.restricted, pairs.c.status != ERASED)
    query = query.where(pairs.c.status == status) if status else query
    return list(connection.scalars(query.order_by(func.random()).limit(count), {"dataset": dataset.id}))
