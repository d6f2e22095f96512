"""Finding a dataset's pairs by their identity."""

from collections.abc import Collection
from operator import itemgetter

from sqlalchemy import Connection, bindparam, delete, exists, select

from preflab.store.database import batches, insert_rows
from preflab.store.tables import pair_keys
from preflab.store.workspace import Workspace

_MOST_WAITING = 200_000
_TURN = 10_000

_OF_DATASET = pair_keys.c.dataset_id == bindparam("dataset")
_FIND = select(pair_keys.c.pair_id, pair_keys.c.key).where(
    _OF_DATASET, pair_keys.c.key.in_(bindparam("keys", expanding=True))
)


class KeyIndex:
    """One import's view of the keys.

    Keys are random, so storing each batch's at once would rewrite most of the index every time. They wait in memory
    instead, and are stored in order.
    """

    def __init__(self, connection: Connection, dataset_id: int) -> None:
        self._dataset_id = dataset_id
        self._has_stored = connection.scalar(select(exists().where(_OF_DATASET)), {"dataset": dataset_id})
        self._waiting: dict[bytes, tuple[int, ...]] = {}  # several, where only their files differ

    def add(self, key: bytes, pair_id: int) -> None:
        self._waiting[key] = (*self._waiting.get(key, ()), pair_id)

    def find(self, connection: Connection, keys: Collection[bytes]) -> dict[int, bytes]:
        """The pairs that have any of these keys, each with its key."""
        found = {id: key for key in self._waiting.keys() & keys for id in self._waiting[key]}
        for some in batches(sorted(keys)) if self._has_stored else ():
            found.update(connection.execute(_FIND, {"dataset": self._dataset_id, "keys": some}).all())
        return found

    @property
    def is_full(self) -> bool:
        return len(self._waiting) >= _MOST_WAITING

    def store(self, workspace: Workspace) -> None:
        for some in batches(sorted(self._waiting.items(), key=itemgetter(0)), _TURN):
            with workspace.stage() as connection:
                insert_rows(connection, pair_keys, [(self._dataset_id, key, id) for key, ids in some for id in ids])
            self._has_stored = True
        self._waiting.clear()


def discard(workspace: Workspace, dataset_id: int, first_pair: int) -> None:
    """Forget the pairs from `first_pair` on, whose IDs will be given out again."""
    staged = _OF_DATASET & (pair_keys.c.pair_id >= first_pair)
    with workspace.read() as connection:
        keys = connection.scalars(select(pair_keys.c.key).where(staged), {"dataset": dataset_id}).all()
    for some in batches(keys):
        with workspace.write() as connection:
            connection.execute(delete(pair_keys).where(staged, pair_keys.c.key.in_(some)), {"dataset": dataset_id})
