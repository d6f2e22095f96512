"""Excluding pairs from training, taking that back, and telling first what either would change."""

import hmac
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct, structs
from sqlalchemy import Connection

from preflab import jobs, policy, staging
from preflab.model.content import twin_key
from preflab.model.dataset import Dataset
from preflab.model.errors import NotFound, PreflabError
from preflab.model.progress import Progress, part_of, silent
from preflab.model.remedies import Remedy
from preflab.model.wording import counted
from preflab.policy import Permission
from preflab.store import (
    audits,
    cases,
    datasets,
    events,
    exclusions,
    guidelines,
    pair_lookups,
    selections,
    sources,
    splits,
)
from preflab.store.database import batches
from preflab.store.exclusions import Exclusion
from preflab.store.selections import FLAGS, Selection
from preflab.store.workspace import Workspace

DUPLICATE = "duplicate"
"""The one finding that cannot be excluded, since exclusion goes by content."""


class Change(Struct, kw_only=True):
    """The field names are the command's JSON keys."""

    dataset: str
    description: str
    undo: bool
    found: int  # by the search
    pairs: int = 0  # that become excluded or, for an undo, stop being so
    twins: int = 0  # of those: not found, but with the content of a pair that was
    outcome_changes: int = 0  # of those: the ones with a winner, which training loses or regains

    def in_words(self) -> list[str]:
        """True before the act and after it."""
        twins = f", of which {self.twins:,} only for having the same content as another" if self.twins else ""
        lines = [
            f"{'No longer excluded' if self.undo else 'Excluded from training'}: {counted(self.pairs, 'pair')}{twins}.",
            f"Of those, with a winner to train on: {self.outcome_changes:,}.",
        ]
        if unchanged := self.found - (self.pairs - self.twins):
            lines.append(f"{'Still excluded for another reason' if self.undo else 'Excluded already'}: {unchanged:,}.")
        return lines


class _Plan(NamedTuple):
    change: Change
    added: list[int]
    removed: dict[int, set[int]]  # by the exclusion's number


def listed(workspace: Workspace, dataset_name: str) -> list[Exclusion]:
    dataset = policy.dataset(workspace, dataset_name)
    with workspace.read() as connection:
        return exclusions.listed(connection, dataset.id)


def preview(
    workspace: Workspace, dataset_name: str, selection: Selection, undo: bool = False, progress: Progress = silent
) -> Change:
    """What `exclude` would change."""
    return _plan(workspace, dataset_name, selection, undo, progress).change


@jobs.job("exclusion", Permission.CONFIGURE)
def exclude(
    workspace: Workspace, dataset_name: str, selection: Selection, undo: bool = False, progress: Progress = silent
) -> Change:
    """Exclude the pairs that a search finds now. No judgment changes.

    `undo` takes back all that the same search has excluded. For any other search, or one pair, it takes the pairs
    that are found out of every exclusion.
    """
    change, added, removed = _plan(workspace, dataset_name, selection, undo, progress)
    dataset, digest = policy.dataset(workspace, dataset_name, Permission.CONFIGURE), _digest(workspace, selection)
    if added or removed:
        with workspace.write() as connection:
            numbers = list(removed)
            for number, pair_ids in removed.items():
                exclusions.remove(connection, number, sorted(pair_ids))
            if added:
                own = exclusions.with_digest(connection, dataset.id, digest)
                numbers = [own or exclusions.create(connection, dataset.id, change.description, digest)]
                exclusions.add(connection, numbers[0], added)
            detail = {"of": change.description, "pairs": change.pairs, "outcome_changes": change.outcome_changes}
            actor, kind = policy.require(workspace, Permission.CONFIGURE), "exclusion_undone" if undo else "exclusion"
            events.log(connection, actor, kind, dataset.id, exclusions=numbers, **detail)
            datasets.touch(connection, dataset.id)
    return change


def _plan(workspace: Workspace, dataset_name: str, selection: Selection, undo: bool, progress: Progress) -> _Plan:
    dataset = policy.dataset(workspace, dataset_name, Permission.CONFIGURE)
    selection = _normalised(selection)
    if selection == Selection():
        raise PreflabError("Say which pairs: those of a finding, of a tag or of a search.", code="search_needed")
    if selection.finding == DUPLICATE and not undo:
        message = "An export writes each content only once already. Excluding the copies would take the first too."
        raise PreflabError(message, code="duplicates_withheld")
    if selection.finding and selection.finding not in FLAGS and not undo:
        _audit_if_due(workspace, dataset, part_of(progress, 0, 0.5))
    with staging.settled_snapshot(workspace, dataset) as connection:
        dataset = datasets.current(connection, dataset.id)
        held = exclusions.by_number(connection, dataset.id)
        own = exclusions.with_digest(connection, dataset.id, _digest(workspace, selection))
        if undo and selection == Selection(exclusion=selection.exclusion):
            own = selection.exclusion
        if undo and own and not selection.pair:
            found = held.get(own, set())
            removed = {own: found} if found else {}
        else:
            found = _search(workspace, connection, dataset, selection, part_of(progress, 0.5, 0.7))
            removed = {number: ids & found for number, ids in held.items() if undo and ids & found}
        added = set() if undo else found - held.get(own or 0, set())
        before = set[int]().union(*held.values())
        after = added.union(*(ids - removed.get(number, set()) for number, ids in held.items()))
        if selection.exclusion and selection.exclusion not in exclusions.numbers(connection, dataset.id):
            raise NotFound(f"{dataset.name} has no exclusion {selection.exclusion}.")
        change = Change(
            dataset=dataset.name, description=_described(connection, dataset, selection), undo=undo, found=0
        )
        _count(connection, dataset, change, found & before if undo else found, before, after, part_of(progress, 0.7, 1))
    return _Plan(change, sorted(added), removed)


def _audit_if_due(workspace: Workspace, dataset: Dataset, progress: Progress) -> None:
    """A finding comes from the last audit, which knows nothing of the pairs that have come since."""
    from preflab.audit.dataset import audit  # NumPy and SciPy are slow to load

    with workspace.read() as connection:
        last, imported = audits.last(connection, dataset), sources.listed(connection, dataset)
        returned = events.newest(connection, dataset.id, "withdrawal_undone", 1)
        criteria = guidelines.criteria_in_use(connection, dataset.id)
    arrivals = [source.created_at for source in imported if source.pairs] + [event.created_at for event in returned]
    if last is None or any(time > last.created_at for time in arrivals):
        options = {"max_length": last.report["max_length"]} if last else {}
        if last and len(criteria) > 1 and last.report["criterion"] in criteria:
            options["criterion"] = last.report["criterion"]
        with jobs.unrecorded():
            audit(workspace, dataset.name, progress=progress, **options)


def _search(
    workspace: Workspace, connection: Connection, dataset: Dataset, selection: Selection, progress: Progress
) -> set[int]:
    if selection.finding:
        last = audits.last(connection, dataset)
        kinds = sorted({*(last.report["findings"] if last else ()), *audits.finding_kinds(connection, dataset.id)})
        if selection.finding not in (*kinds, *FLAGS):
            remedy = Remedy("finding", "Choose one with {}.", tuple(kinds)) if kinds else Remedy("finding")
            raise PreflabError(f"The audit has no finding {selection.finding!r}.", remedy, code="unknown_finding")
    where = selections.conditions(dataset, selection, policy.require(workspace, Permission.CONFIGURE).id)
    found: set[int] = set()
    for status in selection.outcome or [None]:
        for ids, done in selections.scan(connection, dataset, where, status, selection, 0):
            found.update(ids)
            progress(done, "Searching")
    return found


def _count(
    connection: Connection,
    dataset: Dataset,
    change: Change,
    found: set[int],
    before: set[int],
    after: set[int],
    progress: Progress,
) -> None:
    """Fill in the figures of `change`. Exclusion goes by content, so any pair of the dataset may be affected."""

    def contents(pair_ids: Iterable[int]) -> set[bytes]:
        loaded = (cases.contents_of(connection, batch) for batch in batches(sorted(pair_ids)))
        return {twin_key(pair) for some in loaded for pair in some.values()}

    change.found = len(pair_lookups.shown_among(connection, dataset, sorted(found)))
    if before == after or not (affected := contents(before ^ after) - contents(before & after)):
        return
    changed = [id for id, _, pair in splits.with_content(connection, dataset, progress) if twin_key(pair) in affected]
    change.pairs, change.twins = len(changed), len(set(changed) - found)
    for batch in batches(changed):
        for case in cases.load(connection, dataset, batch):
            change.outcome_changes += any(case.outcome(name).winner for name in {j.criterion for j in case.judgments})


def _normalised(selection: Selection) -> Selection:
    text, outcomes = " ".join(selection.text.lower().split()), tuple(sorted({*selection.outcome}))
    return structs.replace(selection, text=text, outcome=outcomes, sort="")


def _digest(workspace: Workspace, selection: Selection) -> str:
    """By which the same search is known again. Its words are not stored, since they may be someone's data."""
    whose = policy.require(workspace, Permission.CONFIGURE).id if selection.mine else None
    return hmac.new(
        workspace.secret, msgspec.json.encode((_normalised(selection), whose), order="sorted"), "sha256"
    ).hexdigest()[:32]


def _described(connection: Connection, dataset: Dataset, selection: Selection) -> str:
    """For the log and the dataset card, which an erasure cannot reach: it quotes nothing that came with the data."""
    own_tags = {tag for version in guidelines.versions(connection, dataset.id) for tag in version.tags}
    words = {
        "text": "a search of the text",
        "outcome": f"outcome {' or '.join(selection.outcome)}",
        "annotator": "one annotator's pairs",
        "model": "one model's pairs",
        "split": f"split {selection.split}",
        "finding": f"finding {selection.finding}",
        "mine": "the owner's own verdicts",
        "pair": f"pair {selection.pair}",
        "overturned": "overturned",
        "judge_disagrees": "a judge disagrees",
        "tag": f"tag {selection.tag}" if selection.tag in own_tags else "an imported tag",
        "metadata": "a search of the metadata",
        "exclusion": f"exclusion {selection.exclusion}",
    }
    return ", ".join(words.get(name, name) for name in msgspec.to_builtins(selection))
