"""Adding judgments, and reading the ones that can be seen."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, bindparam, exists, or_, select

from preflab.model import times
from preflab.model.dataset import SourceState
from preflab.model.judgment import NO_NOTE, Judgment, Note, Tier, Verdict, decode_note
from preflab.store.database import insert_rows, next_id, upsert
from preflab.store.tables import judgments, notes, rankings, retractions, sources

LIVE_SOURCES = select(sources.c.id).where(sources.c.state == SourceState.LIVE.value)
SEEN = or_(judgments.c.source_id.is_(None), judgments.c.source_id.in_(LIVE_SOURCES))
NOT_UNDONE = ~exists().where(retractions.c.judgment_id == judgments.c.id)

_HISTORIES = (
    select(judgments, notes.c.body, retractions.c.judgment_id)
    .select_from(judgments.outerjoin(notes).outerjoin(retractions))
    .where(judgments.c.pair_id.in_(bindparam("pairs", expanding=True)))
    .where(SEEN | (judgments.c.source_id == bindparam("staged")))
    .order_by(judgments.c.pair_id, judgments.c.id)
)
_VERDICTS: dict[str | None, Verdict] = {verdict.value: verdict for verdict in Verdict}
_TIERS = {tier.value: tier for tier in Tier}


def histories(connection: Connection, pair_ids: Sequence[int], staged: int | None = None) -> dict[int, list[Judgment]]:
    """Each pair's judgments in stored order. An import names itself as `staged` to see its own as well."""
    found: dict[int, list[Judgment]] = defaultdict(list)
    hidden: dict[int, list[Judgment]] = defaultdict(list)
    for row in connection.execute(_HISTORIES, {"pairs": pair_ids, "staged": staged}).all():
        id, pair_id, _, verdict, tier, annotator, criterion, time, confidence, guideline, left, blind = row[:12]
        uid, account, source, source_row, repeats, note, retraction = row[12:]
        judgment = Judgment(
            _VERDICTS[verdict], _TIERS[tier], annotator, criterion, decode_note(note) if note else NO_NOTE, time,
            confidence, guideline, _VERDICTS.get(left), blind, retraction is not None,
            id, uid, account, source, source_row,
        )  # fmt: skip
        is_hidden = repeats and _is_stated(judgment, found[pair_id], hidden[pair_id])
        (hidden if is_hidden else found)[pair_id].append(judgment)
    return found


def _is_stated(repeat: Judgment, shown: list[Judgment], hidden: list[Judgment]) -> bool:
    """Whether another source still states it. One source's nth copy of an unnamed vote repeats another's nth."""
    same = [judgment for judgment in shown if judgment.identity == repeat.identity]
    return len(same) > sum(j.source == repeat.source and j.identity == repeat.identity for j in same + hidden)


def add(
    connection: Connection,
    dataset_id: int,
    added: Sequence[tuple[int, Judgment, int | None, bool]],
    source_id: int | None = None,
) -> None:
    """Store judgments, each given as (pair ID, judgment, source row, whether it repeats another source's)."""
    rows: list[tuple[Any, ...]] = []
    written, undone = [], []
    for id, (pair_id, j, source_row, repeats) in enumerate(added, next_id(connection, judgments)):
        rows.append((
            id, pair_id, dataset_id, j.verdict.value, j.tier.value, j.annotator, j.criterion, j.time, j.confidence,
            j.guideline, j.left and j.left.value, j.blind, j.uid, j.account, source_id, source_row, repeats,
        ))  # fmt: skip
        if j.note != NO_NOTE:
            written.append((id, msgspec.json.encode(j.note).decode()))
        if j.retracted:
            undone.append((id, times.now()))
    insert_rows(connection, judgments, rows)
    insert_rows(connection, notes, written)
    insert_rows(connection, retractions, undone)


def retract(connection: Connection, undone: Sequence[Judgment]) -> None:
    insert_rows(connection, retractions, [(j.id, times.now()) for j in undone if not j.retracted])


def set_note(connection: Connection, judgment: Judgment, note: Note) -> None:
    body = msgspec.json.encode(note).decode()
    added = upsert(connection, notes).values(judgment_id=judgment.id, body=body)
    connection.execute(added.on_conflict_do_update(index_elements=["judgment_id"], set_={"body": body}))


def add_ranking(
    connection: Connection, uid: str, lineup: int, account_id: int, criterion: str, ranks: Sequence[int | None]
) -> None:
    row = {"uid": uid, "lineup": lineup, "account_id": account_id, "criterion": criterion, "ranks": list(ranks)}
    connection.execute(rankings.insert(), row | {"created_at": times.now()})
