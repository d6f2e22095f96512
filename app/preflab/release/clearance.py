"""Finds the pairs that a release must withhold for personal data, and lets the owner clear them."""

import hmac
from collections.abc import Collection, Iterable, Mapping, Sequence

from msgspec import Struct
from sqlalchemy import Connection

from preflab.audit.personal_data import Kind, matches, scanned_text
from preflab.model.account import Role
from preflab.model.dataset import Case, Dataset
from preflab.model.errors import NotFound, PreflabError
from preflab.model.progress import Progress, silent
from preflab.release.terms import checked_statement
from preflab.store import cases, clearances, datasets, events, standings
from preflab.store.workspace import Workspace


class Piece(Struct, frozen=True):
    """One email address, number or secret, with the words around it."""

    kind: Kind
    before: str
    text: str
    after: str
    mark: str


class Flag(Struct, frozen=True):
    """A pair in which the scan found something. It holds no text, so it can be kept."""

    pair_id: int
    marks: frozenset[str]

    def uncleared(self, cleared: Mapping[int, Collection[str]]) -> frozenset[str]:
        return self.marks.difference(cleared.get(self.pair_id, ()))


def pieces_in(case: Case, secret: bytes) -> list[Piece]:
    """A clearance names a piece by its `mark`, so a reason added later with another address flags the pair again."""
    text, found = scanned_text(case), {}
    for start, end, kind in matches(text):
        mark = f"{kind}:{hmac.digest(secret, text[start:end].encode(), 'sha256')[:8].hex()}"
        before, after = text[max(start - 60, 0) : start].rpartition("\n")[2], text[end : end + 60].partition("\n")[0]
        found.setdefault(mark, Piece(kind, before, text[start:end], after, mark))
    return list(found.values())


def kinds_of(marks: Iterable[str]) -> list[Kind]:
    return sorted({Kind(mark.partition(":")[0]) for mark in marks})


def flag(case: Case, secret: bytes) -> Flag:
    return Flag(case.id, frozenset(piece.mark for piece in pieces_in(case, secret)))


def scan(workspace: Workspace, dataset_name: str, progress: Progress = silent) -> list[Flag]:
    """Every pair with personal data, cleared or not."""
    dataset = datasets.find(workspace, dataset_name)
    flags = []
    with workspace.read() as connection:
        total = standings.totals(connection, dataset).pairs or 1
        for number, case in enumerate(cases.stream(connection, dataset)):
            if number % 2000 == 0:
                progress(min(number / total, 1), "Scanning for personal data")
            if (found := flag(case, workspace.secret)).marks:
                flags.append(found)
    return flags


def cleared(workspace: Workspace, dataset_name: str) -> dict[int, dict[str, clearances.Clearance]]:
    dataset = datasets.find(workspace, dataset_name)
    with workspace.read() as connection:
        return clearances.by_pair(connection, dataset.id)


def waiting(flags: Iterable[Flag], given: Mapping[int, Collection[str]], kind: Kind | None = None) -> list[Flag]:
    """What is still uncleared in `flags`, of one kind or of all."""
    left = (
        Flag(found.pair_id, frozenset(mark for mark in found.uncleared(given) if not kind or kind in kinds_of([mark])))
        for found in flags
    )
    return [found for found in left if found.marks]


def load_pairs(workspace: Workspace, dataset_name: str, pair_ids: Sequence[int]) -> list[Case]:
    dataset = datasets.find(workspace, dataset_name)
    with workspace.read() as connection:
        return existing(connection, dataset, pair_ids)


def existing(connection: Connection, dataset: Dataset, pair_ids: Sequence[int]) -> list[Case]:
    found = cases.load(connection, dataset, pair_ids)
    if missing := set(pair_ids) - {case.id for case in found}:
        raise NotFound(f"{dataset.name} has no pair {min(missing)}. `preflab scan` lists the flagged ones.")
    return found


def clear(workspace: Workspace, dataset_name: str, flags: Sequence[Flag], basis: str) -> None:
    """Let exactly these pieces be released. Pairs and pieces that arrive later are not covered."""
    dataset, actor = datasets.find(workspace, dataset_name), workspace.require(Role.OWNER)
    if not (basis := checked_statement(basis, "basis")):
        raise PreflabError("Give a basis, such as 'an invented address' or 'published with consent'.")
    if not flags:
        return
    pair_ids = [found.pair_id for found in flags]
    marks = [(found.pair_id, mark) for found in flags for mark in found.marks]
    load_pairs(workspace, dataset_name, pair_ids)
    with workspace.write() as connection:
        clearances.add(connection, actor, marks, basis)
        events.log(connection, actor, "clearance", dataset.id, pairs=pair_ids, kinds=kinds_of(m for _, m in marks))


def revoke(workspace: Workspace, dataset_name: str, pair_ids: Sequence[int]) -> None:
    """Take back these pairs' clearances, so that later releases withhold them again."""
    dataset = datasets.find(workspace, dataset_name)
    load_pairs(workspace, dataset_name, pair_ids)
    with workspace.write() as connection:
        clearances.remove(connection, pair_ids)
        events.log(connection, workspace.require(Role.OWNER), "clearance_revoked", dataset.id, pairs=list(pair_ids))
