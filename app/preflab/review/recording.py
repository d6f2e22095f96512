"""Carrying out a browser's outbox: each entry exactly once, however often it is sent."""

from collections import defaultdict
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct, structs
from sqlalchemy import Connection

from preflab.model.account import Role
from preflab.model.dataset import Dataset
from preflab.model.errors import NotAllowed, NotFound, PreflabError
from preflab.model.judgment import Judgment
from preflab.review import dealing, restriction, subject, tickets, verdicts
from preflab.review.entries import Entry, Explain, Judge, Restrict, Skip, Uid, Undo
from preflab.review.tickets import Purpose, Ticket
from preflab.store import claims, datasets, judgments, marks, receipts, standings
from preflab.store.selections import Id
from preflab.store.workspace import Workspace

_decode = msgspec.json.Decoder(Entry).decode


class Outbox(Struct):
    entries: Annotated[dict[Uid, Raw], Meta(max_length=100)]  # oldest first; read singly, so that one cannot block all
    dataset: Id | None = None  # whose progress is on the screen


class Saved(Struct):
    refused: dict[str, str]  # the rest is committed
    tally: dealing.Tally | None


def save(workspace: Workspace, outbox: Outbox) -> Saved:
    workspace.require(Role.REVIEWER)
    refused: dict[str, str] = {}
    admitted: dict[str, tuple[Entry, Ticket]] = {}
    allowed: dict[tuple[int, Purpose], Dataset] = {}
    for uid, text in outbox.entries.items():
        try:
            entry = _decode(text)
            ticket = tickets.read(workspace, entry.ticket)
            if (ticket.dataset, ticket.purpose) not in allowed:
                allowed[ticket.dataset, ticket.purpose] = tickets.dataset_of(workspace, ticket)
            admitted[uid] = entry, ticket
        except (msgspec.DecodeError, UnicodeError, NotAllowed, NotFound) as error:
            refused[uid] = str(error)
    with workspace.write() as connection:
        refused |= _Recorder(workspace, connection).carry_out(admitted)
    on_screen = next((dataset for dataset in allowed.values() if dataset.id == outbox.dataset), None)
    return Saved(refused, dealing.tally(workspace, on_screen) if on_screen else None)


class _Recorder:
    """Gathers verdicts, so that a run of them costs as many statements as one."""

    def __init__(self, workspace: Workspace, connection: Connection) -> None:
        self.workspace, self.connection = workspace, connection
        self.account = workspace.require(Role.REVIEWER)
        self.gathered: dict[int, list[tuple[int, Judgment]]] = defaultdict(list)
        self.finished: list[int] = []
        self.changed: dict[int, set[int]] = defaultdict(set)

    def carry_out(self, entries: dict[str, tuple[Entry, Ticket]]) -> dict[str, str]:
        targets = [entry.target for entry, _ in entries.values() if isinstance(entry, Undo)]
        before = receipts.known(self.connection, self.account.id, [*entries, *targets])
        erased = marks.erased(self.connection, {t.pair for _, t in entries.values() if t.purpose is not Purpose.RANK})
        done, refused = set(before), {}
        for uid, (entry, ticket) in entries.items():
            try:
                if uid not in done:
                    if ticket.pair in erased:
                        raise NotFound(subject.GONE)
                    self._one(uid, entry, ticket)
                    # What has been undone must stay so, even if it arrives only now.
                    done |= {uid, entry.target} if isinstance(entry, Undo) else {uid}
            except PreflabError as error:
                refused[uid] = str(error)
        self._store_gathered()
        receipts.add(self.connection, self.account.id, done - before)
        for dataset_id, pair_ids in self.changed.items():
            standings.refresh(self.connection, self._dataset(dataset_id), sorted(pair_ids))
            datasets.touch(self.connection, dataset_id)
        return refused

    def _dataset(self, dataset_id: int) -> Dataset:
        return datasets.current(self.connection, dataset_id)

    def _one(self, uid: str, entry: Entry, ticket: Ticket) -> None:
        if isinstance(entry, Judge):
            return self._judge(uid, entry, ticket)
        self._store_gathered()
        match entry:
            case Undo():
                for pair_id, made in self._made_by(entry.target, ticket).items():
                    judgments.retract(self.connection, made)
                    self.changed[ticket.dataset].add(pair_id)
            case Explain():
                self._explain(entry, ticket)
            case Skip():
                seat = claims.Seat(self.connection, self._dataset(ticket.dataset), self.account.id)
                seat.skip(ticket.pair, verdicts.time_of(entry.time, ticket))
            case Restrict():
                restriction.mark(self.workspace, self.connection, ticket.dataset, self._pairs(ticket), entry.restricted)
        return None

    def _judge(self, uid: str, entry: Judge, ticket: Ticket) -> None:
        is_ranked = ticket.purpose is Purpose.RANK
        lineup = subject.of_ticket(self.connection, self._dataset(ticket.dataset), ticket) if is_ranked else None
        made = verdicts.judgments_of(self.workspace, ticket, uid, entry, lineup)
        for criterion, answer in entry.answers.items():
            if isinstance(answer, list):
                ranks = verdicts.in_stored_order(self.workspace, ticket, answer)
                judgments.add_ranking(self.connection, uid, ticket.pair, self.account.id, criterion, ranks)
        self.gathered[ticket.dataset] += made
        self.finished.append(ticket.pair)
        self.changed[ticket.dataset].update(pair_id for pair_id, _ in made)

    def _store_gathered(self) -> None:
        for dataset_id, made in self.gathered.items():
            judgments.add(self.connection, dataset_id, [(pair_id, judgment, None, False) for pair_id, judgment in made])
        if self.finished:
            claims.finish(self.connection, self.account.id, self.finished)
        self.gathered.clear()
        self.finished = []

    def _explain(self, entry: Explain, ticket: Ticket) -> None:
        found = self._made_by(entry.target, ticket)
        if not found:
            raise NotFound("The verdict that this reason belongs to has not been saved.")
        reason = entry.reason if entry.reason.strip() else None
        for pair_id in found.keys() - marks.erased(self.connection, found):
            for judgment in found[pair_id]:
                judgments.set_note(self.connection, judgment, structs.replace(judgment.note, reason=reason))
            self.changed[ticket.dataset].add(pair_id)

    def _pairs(self, ticket: Ticket) -> list[int]:
        is_ranked = ticket.purpose is Purpose.RANK
        return marks.lineups(self.connection, [ticket.pair])[ticket.pair] if is_ranked else [ticket.pair]

    def _made_by(self, uid: str, ticket: Ticket) -> dict[int, list[Judgment]]:
        found: dict[int, list[Judgment]] = defaultdict(list)
        for pair_id, history in judgments.histories(self.connection, self._pairs(ticket)).items():
            for judgment in history:
                if judgment.account == self.account.id and (judgment.uid or "").startswith(uid):
                    found[pair_id].append(judgment)
        return found
