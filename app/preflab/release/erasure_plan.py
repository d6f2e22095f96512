"""Finds everything in the workspace that must go with some pairs, and what stays that resembles them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, product, starmap

import msgspec
from msgspec import structs
from sqlalchemy import Connection

from preflab.model.content import Asset, Candidate, Pair, twin_key
from preflab.model.dataset import Case
from preflab.model.progress import Progress
from preflab.release.traces import Traces, personal_data_in, personal_data_noted, telling_texts, texts_of
from preflab.store import erasure, tables
from preflab.store.database import next_id
from preflab.store.erasure import Stored


@dataclass
class Plan:
    tombstones: set[bytes]
    doomed: list[Stored] = field(default_factory=list)
    quarantined: list[int] = field(default_factory=list)
    assets: set[str] = field(default_factory=set)
    also_in: set[tuple[int, int]] = field(default_factory=set)  # dataset ID and pair ID


def plan_for(connection: Connection, asked: Sequence[Case], progress: Progress) -> Plan:
    plan = Plan({twin_key(pair) for case in asked for pair in _with_and_without_files(case.pair)})
    if not asked:
        return plan
    withdrawn = False
    for stored in _watched(connection, lambda done: progress(0.2 * done, "Looking for twins")):
        withdrawn |= not stored.is_live
        if twin_key(stored.pair) in plan.tombstones:
            plan.doomed.append(stored)

    ids, pairs = {stored.id for stored in plan.doomed}, [stored.pair for stored in plan.doomed]
    notes = erasure.notes_on(connection, sorted(ids))
    personal_data = {*chain(*map(personal_data_in, pairs), *map(personal_data_noted, notes))}
    telling = {text for pair in pairs for text in telling_texts(pair)}
    own_texts = {text for pair in pairs for text in texts_of(pair)}
    in_use: set[str | None] = {None}
    for stored in _watched(connection, lambda done: progress(0.2 + 0.5 * done, "Looking for other copies")):
        if stored.is_live and stored.id not in ids:
            texts = texts_of(stored.pair)
            own_texts.difference_update(texts)  # such as a system prompt that all pairs share
            in_use.update(asset.sha256 for asset in stored.pair.assets)
            if not telling.isdisjoint(texts) or (personal_data and personal_data & personal_data_in(stored.pair)):
                plan.also_in.add((stored.dataset_id, stored.id))
    for dataset_id, pair_id, note in erasure.every_note(connection) if personal_data else ():
        if pair_id not in ids and personal_data & personal_data_noted(note):
            plan.also_in.add((dataset_id, pair_id))

    traces = Traces(pairs, personal_data, own_texts)
    plan.quarantined = [id for id, content in erasure.quarantined(connection) if traces.found_in(content)]
    for stored in erasure.every_pair(connection) if withdrawn else ():
        if not stored.is_live and stored.id not in ids:  # no page shows it, so nobody could erase it later
            if traces.found_in(msgspec.json.encode(stored.pair).decode()):
                plan.doomed.append(stored)
            else:
                in_use.update(asset.sha256 for asset in stored.pair.assets)
    digests = (asset.sha256 for stored in plan.doomed for asset in stored.pair.assets)
    plan.assets = {digest for digest in digests if digest and digest not in in_use}
    return plan


def _watched(connection: Connection, tell: Callable[[float], None]) -> Iterator[Stored]:
    end = next_id(connection, tables.pairs)
    for number, stored in enumerate(erasure.every_pair(connection)):
        if number % 2000 == 0:
            tell(stored.id / end)
        yield stored


def _with_and_without_files(pair: Pair) -> Iterator[Pair]:
    """The pair as it could be imported again, with some or none of its files supplied."""

    def either(side: Candidate) -> list[Candidate]:
        return [side, Candidate(asset=Asset(side.asset.name))] if side.asset else [side]

    bare = structs.replace(pair.prompt, images=tuple(Asset(image.name) for image in pair.prompt.images))
    return starmap(Pair, product([pair.prompt, bare], either(pair.a), either(pair.b)))
