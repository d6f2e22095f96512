"""The outbox entries that have been carried out, so that a retry changes nothing."""

from collections.abc import Collection

from sqlalchemy import Connection, bindparam, select

from preflab.store.database import insert_rows
from preflab.store.tables import receipts

_KNOWN = select(receipts.c.uid).where(
    receipts.c.account_id == bindparam("account"), receipts.c.uid.in_(bindparam("uids", expanding=True))
)


def known(connection: Connection, account_id: int, uids: Collection[str]) -> set[str]:
    return set(connection.scalars(_KNOWN, {"account": account_id, "uids": list(uids)}))


def add(connection: Connection, account_id: int, uids: Collection[str]) -> None:
    insert_rows(connection, receipts, [(account_id, uid) for uid in uids])
