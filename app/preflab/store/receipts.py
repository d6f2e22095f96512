"""The outbox entries that have been carried out, so that a retry changes nothing."""

from collections.abc import Collection

from sqlalchemy import Connection, bindparam, select

from preflab.store.database import batches, insert_rows
from preflab.store.tables import receipts

Receipt = tuple[int, str]
"""An account's ID, and the ID that its browser gave an entry."""

_KNOWN = select(receipts).where(
    receipts.c.account_id.in_(bindparam("accounts", expanding=True)),
    receipts.c.uid.in_(bindparam("uids", expanding=True)),
)


def known(connection: Connection, wanted: set[Receipt]) -> set[Receipt]:
    found: set[Receipt] = set()
    for some in batches(sorted(wanted), 40):  # the index is probed for every account with every entry
        asked = {"accounts": list({account for account, _ in some}), "uids": [uid for _, uid in some]}
        found.update((account, uid) for account, uid in connection.execute(_KNOWN, asked))
    return found & wanted


def add(connection: Connection, earned: Collection[Receipt]) -> None:
    insert_rows(connection, receipts, list(earned))
