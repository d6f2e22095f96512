"""Who is in the class, and what has arrived from them."""

from msgspec import Struct
from sqlalchemy import Connection, delete, func, select

from preflab.model.account import Role
from preflab.store.tables import accounts, hand_ins, questions

_LEARNERS = select(func.count()).select_from(accounts).where(accounts.c.role == Role.LEARNER.value)


class Counts(Struct, frozen=True):
    learners: int
    handed_in: int


def joined_since(connection: Connection, time: str) -> int:
    return connection.execute(_LEARNERS.where(accounts.c.created_at >= time)).scalar_one()


def counts(connection: Connection) -> Counts:
    handed_in = select(func.count(hand_ins.c.account_id.distinct()))
    return Counts(connection.execute(_LEARNERS).scalar_one(), connection.execute(handed_in).scalar_one())


def clear(connection: Connection) -> None:
    connection.execute(delete(hand_ins))
    connection.execute(delete(questions))
