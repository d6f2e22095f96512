"""Keeps long work from crowding reviewers out of their turns as the writer."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from preflab.store import claims
from preflab.store.database import batches
from preflab.store.workspace import Workspace

Item = TypeVar("Item")

_CROWD = 5  # open desks. Fewer get all the turns that they need between whole batches
_PIECE = 250


def giving_way(workspace: Workspace, work: Iterable[Sequence[Item]]) -> Iterator[Sequence[Item]]:
    """The batches of `work`. While a crowd is reviewing they come in pieces, each followed by as long a rest."""
    for batch in work:
        with workspace.read() as connection:
            is_crowded = claims.open_desks(connection) >= _CROWD
        if not is_crowded:
            yield batch
            continue
        for piece in batches(batch, _PIECE):
            started = time.monotonic()
            yield piece
            time.sleep(min(time.monotonic() - started, 1))
