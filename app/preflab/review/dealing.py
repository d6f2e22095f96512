"""Filling a browser's hand of pairs, from the work queue or from a search."""

import time
from itertools import islice
from typing import Annotated

from msgspec import Meta, Struct

from preflab.model.account import Role
from preflab.model.dataset import Dataset
from preflab.review import cards, queue, search, subject
from preflab.review.cards import Card
from preflab.review.search import Place
from preflab.review.tickets import Purpose
from preflab.store import datasets, guidelines, standings
from preflab.store.selections import Id, Selection
from preflab.store.workspace import Workspace

_RENDERING_SECONDS = 0.1  # after this, long texts wait for the next request instead of holding up the first
_WHILE_SOMEONE_WAITS = 0.025
_LOADED_TOGETHER = 16

Ids = Annotated[list[Id], Meta(max_length=2000)]


class Deal(Struct):
    dataset: Id
    selection: Selection | None = None  # instead of the work queue
    adjudicate: bool = False
    holding: Ids = []
    unsaved: Ids = []
    after: Place = Place()


class Tally(Struct):
    pairs: int
    done: int  # pairs that ask for no more reviewers
    contested: int | None  # for an owner only


class Hand(Struct):
    kept: list[int]
    cards: list[Card]
    after: Place
    more: bool  # asking again now would bring more
    scarce: bool
    awaited: bool
    tally: Tally
    edition: str  # changes when cards that were dealt before are out of date
    now: int


def deal(workspace: Workspace, request: Deal) -> Hand:
    dataset = datasets.find(workspace, request.dataset, Role.OWNER if request.adjudicate else Role.REVIEWER)
    if request.selection is None:
        turns = queue.claim(workspace, dataset, request.holding, request.unsaved, request.after.id)
        places = {id: Place(0, min(id, turns.after)) for id in turns.ids if id not in request.holding}
        end = Place(0, turns.after)
    else:
        turns, room = queue.Turns(request.holding, 0), max(0, queue.HAND - len(request.holding))
        with workspace.read() as connection:
            found = list(islice(search.find(workspace, connection, dataset, request.selection, request.after), room))
        places = {place.id: place for place in found}
        end = search.END if len(found) < room else (found or [request.after])[-1]
    dealt, tried = _cards(workspace, dataset, request, list(places), turns)
    with workspace.read() as connection:
        version = guidelines.current(connection, dataset.id).version
    return Hand(
        kept=[id for id in request.holding if id in turns.ids],
        cards=dealt,
        after=end if len(tried) == len(places) else places[tried[-1]],
        more=len(tried) < len(places),
        scarce=turns.scarce,
        awaited=turns.awaited,
        tally=tally(workspace, dataset),
        edition=f"{version} {dataset.blind}",
        now=time.time_ns() // 10**6,
    )


def _cards(
    workspace: Workspace, dataset: Dataset, request: Deal, ids: list[int], turns: queue.Turns
) -> tuple[list[Card], list[int]]:
    """Cards for as many of `ids` as can be made quickly, and the IDs that were got through."""
    dealt: list[Card] = []
    deadline = time.thread_time() + (_RENDERING_SECONDS if request.holding else _WHILE_SOMEONE_WAITS)
    for start in range(0, len(ids), _LOADED_TOGETHER):
        with workspace.read() as connection:
            guideline = guidelines.current(connection, dataset.id)
            some = ids[start : start + _LOADED_TOGETHER]
            found = subject.load(connection, dataset, some, lineups=request.selection is None)
        for about in found:
            purpose = Purpose.ADJUDICATE if request.adjudicate else Purpose.REVIEW
            if about.id in turns.calibration:
                purpose = Purpose.CALIBRATE
            blind = purpose is Purpose.CALIBRATE or (purpose is Purpose.REVIEW and about.is_blind(dataset))
            dealt.append(cards.card(workspace, dataset, guideline, about, purpose, blind=blind))
            dealt[-1].skipped = about.id in turns.skipped
            if time.thread_time() > deadline:
                return dealt, ids[: ids.index(about.id) + 1]
    return dealt, ids


def tally(workspace: Workspace, dataset: Dataset) -> Tally:
    with workspace.read() as connection:
        totals = standings.totals(connection, dataset)
    contested = sum(totals.by_status[status] for status in search.CONTESTED.outcome)
    return Tally(totals.pairs, totals.pairs - totals.open, contested if workspace.allows(Role.OWNER) else None)


def leave(workspace: Workspace, request: Deal) -> None:
    queue.leave(workspace, datasets.find(workspace, request.dataset, Role.REVIEWER), request.unsaved)
