"""What an export must know about a dataset before it reads the pairs."""

from sqlalchemy import Connection, func, select

from preflab.model.content import twin_key
from preflab.model.dataset import Dataset
from preflab.store.cases import ERASED, IN_DATASET, decode_pair
from preflab.store.tables import contents, pairs


def split_sizes(connection: Connection, dataset: Dataset) -> dict[str | None, int]:
    """How many pairs each split has. None stands for those that are in no split."""
    query = select(pairs.c.split, func.count()).where(IN_DATASET, pairs.c.status != ERASED).group_by(pairs.c.split)
    return {split: size for split, size in connection.execute(query, {"dataset": dataset.id})}


def restricted_twin_keys(connection: Connection, dataset: Dataset) -> set[bytes]:
    restricted = select(pairs.c.id).where(IN_DATASET, pairs.c.restricted)
    bodies = select(contents.c.body).where(contents.c.pair_id.in_(restricted))
    return {twin_key(decode_pair(body)) for body in connection.scalars(bodies, {"dataset": dataset.id})}
