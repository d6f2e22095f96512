"""Withdrawing an import, taking that back, and telling first what either would change."""

from collections.abc import Mapping

from msgspec import Struct
from sqlalchemy import Connection

from preflab import policy, staging
from preflab.jobs import job
from preflab.model.content import twin_key
from preflab.model.dataset import CORRECTIONS_FORMAT, Dataset, Source, SourceState
from preflab.model.errors import NotFound, PreflabError
from preflab.model.judgment import Verdict
from preflab.model.outcome import Status, outcome
from preflab.model.progress import Progress, part_of, silent
from preflab.model.statements import Fields, PairRecord, fields_of
from preflab.model.wording import counted
from preflab.policy import Permission
from preflab.store import (
    cases,
    datasets,
    events,
    exclusions,
    guidelines,
    judge_runs,
    judgments,
    pair_lookups,
    quarantine,
    sources,
    splits,
    statements,
    statuses,
)
from preflab.store.database import batches
from preflab.store.workspace import Workspace

_LISTED = 10


class SplitChange(Struct, frozen=True):
    pair_id: int
    before: str | None
    after: str | None


class Withdrawal(Struct, kw_only=True):
    """What it changes. The field names are the command's JSON keys, and the lists are of pairs that stay in sight."""

    dataset: str
    source: int
    undo: bool
    repairs: list[int]  # the sources that repair its rows, which go and come back with it
    pairs: int = 0  # that go out of sight or, for an undo, come back
    advice: int = 0  # the judgments that do so, if it is a model judge's run
    split_changes: list[SplitChange] = []
    outcome_changes: list[int] = []
    exportable: list[int] = []  # that were restricted or excluded, or had no winner, and can then leave
    settings: dict[str, object] = {}  # those that change, with their new values

    def in_words(self) -> list[str]:
        """A line for each kind of change, true before the act and after it."""
        moved = counted(self.advice, "judgment") if self.advice else counted(self.pairs, "pair")
        lines = [f"{'Back in sight' if self.undo else 'Out of sight'}: {moved}."]
        if self.repairs:
            lines.append(f"With it: {counted(len(self.repairs), 'repair')} of its quarantined rows.")
        moves: dict[str, list[int]] = {}
        for change in self.split_changes:
            moves.setdefault(f"From {change.before or 'no split'} to {change.after or 'no split'}", []).append(
                change.pair_id
            )
        listed = moves | {"With another outcome": self.outcome_changes, "Newly exportable": self.exportable}
        lines += [f"{title}: {_named(pair_ids)}." for title, pair_ids in listed.items() if pair_ids]
        if isinstance(criteria := self.settings.get("criteria"), tuple):
            lines.append(f"Criteria afterwards: {', '.join(criteria)}.")
        if "ask_reason" in self.settings:
            lines.append(f"Reviewers are then {'' if self.settings['ask_reason'] else 'not '}asked for a reason.")
        return lines


def _named(pair_ids: list[int]) -> str:
    more = ", ..." if len(pair_ids) > _LISTED else ""
    return f"{counted(len(pair_ids), 'pair')} ({', '.join(map(str, pair_ids[:_LISTED]))}{more})"


def preview(
    workspace: Workspace, dataset_name: str, source_id: int, undo: bool = False, progress: Progress = silent
) -> Withdrawal:
    """What `withdraw` would change."""
    dataset = policy.dataset(workspace, dataset_name, Permission.IMPORT)
    with staging.settled_snapshot(workspace, dataset) as connection:
        return _plan(connection, datasets.current(connection, dataset.id), source_id, undo, progress)


@job("withdrawal", Permission.IMPORT)
def withdraw(
    workspace: Workspace, dataset_name: str, source_id: int, undo: bool = False, progress: Progress = silent
) -> Withdrawal:
    """Hide all that an import and its repairs have said or, with `undo`, show it again. Verdicts made here stay."""
    dataset, actor = (
        policy.dataset(workspace, dataset_name, Permission.IMPORT),
        policy.require(workspace, Permission.IMPORT),
    )
    with staging.import_lock(workspace):
        plan = preview(workspace, dataset_name, source_id, undo, part_of(progress, 0, 0.4))
        with workspace.write() as connection:
            for id in (source_id, *plan.repairs):
                sources.change(connection, id, state=SourceState.LIVE if undo else SourceState.WITHDRAWN, settled=False)
            kind = "withdrawal_undone" if undo else "withdrawal"
            events.log(connection, actor, kind, dataset.id, source=source_id, repairs=plan.repairs, pairs=plan.pairs)
            statements.refresh_settings(connection, dataset, actor)
            datasets.touch(connection, dataset.id, ())  # settling names the pairs
        staging.finish(workspace, part_of(progress, 0.4, 1))
    return plan


def _plan(connection: Connection, dataset: Dataset, source_id: int, undo: bool, progress: Progress) -> Withdrawal:
    repairs = (_repairs_to_restore if undo else _repairs_to_hide)(connection, dataset, source_id)
    changing, live = {source_id, *repairs}, sources.live_ids(connection)
    before, after = (_Scenario(connection, dataset, dict.fromkeys(changing, seen)) for seen in (not undo, undo))
    affected = {*statements.shared_with_others(connection, dataset, changing)}
    # A restriction or an exclusion holds for a pair's twins too.
    if freed := before.barred_content - after.barred_content:
        affected.update(id for id, _, pair in splits.with_content(connection, dataset) if twin_key(pair) in freed)

    plan = Withdrawal(dataset=dataset.name, source=source_id, undo=undo, repairs=repairs)
    plan.pairs = statuses.credited_to(connection, changing)
    plan.advice = sum(run.judged for run in judge_runs.listed(connection, dataset) if run.source_id == source_id)
    for number, batch in enumerate(batches(sorted(affected))):
        progress(number * len(batch) / len(affected), "Comparing the pairs that other imports also have")
        records = statements.records(connection, batch)
        old, new = before.states(records), after.states(records)
        plan.pairs += len(old.keys() ^ new.keys()) - sum(records[id].source in changing for id in {*old, *new})
        for id in sorted(old.keys() & new.keys()):
            if old[id].split != new[id].split:
                plan.split_changes.append(SplitChange(id, old[id].split, new[id].split))
            if old[id].outcomes != new[id].outcomes:
                plan.outcome_changes.append(id)
            if not new[id].barred and (old[id].barred or new[id].decided - old[id].decided):
                plan.exportable.append(id)
    settings = statements.settings(connection, dataset.id, live ^ changing)
    if settings.criteria != guidelines.current(connection, dataset.id).criteria:
        plan.settings["criteria"] = settings.criteria
    if settings.asks_reason != dataset.asks_reason:
        plan.settings["ask_reason"] = settings.asks_reason
    return plan


class _PairState(Struct):
    split: str | None
    barred: bool  # restricted or excluded: itself, or through a twin
    outcomes: Mapping[str, tuple[Status, Verdict | None]]  # by criterion

    @property
    def decided(self) -> set[str]:
        return {criterion for criterion, (_, winner) in self.outcomes.items() if winner}


class _Scenario:
    """The dataset as it would be if these sources were live, or were not."""

    def __init__(self, connection: Connection, dataset: Dataset, is_live: dict[int, bool]) -> None:
        self._connection, self._dataset, self._is_live = connection, dataset, is_live
        self._live = {id for id in {*sources.live_ids(connection), *is_live} if is_live.get(id, True)}
        self.barred_content: set[bytes] = set()  # restricted or excluded
        for batch in batches(statements.ever_restricted(connection, dataset)):
            records = statements.records(connection, batch)
            restricted = {
                id: fields
                for id, fields in self._derived(records).items()
                if records[id].marked_restricted or (fields.restricted and fields.source in self._live)
            }
            self.barred_content.update(self._twin_keys(restricted).values())
        self.barred_content = pair_lookups.with_corrections(connection, dataset, self.barred_content)
        excluded = {id for id, by in exclusions.ever_excluded(connection, dataset.id) if by is None or by in self._live}
        for batch in batches(sorted(excluded)):
            self.barred_content.update(self._twin_keys(self._derived(statements.records(connection, batch))).values())

    def _derived(self, records: dict[int, PairRecord]) -> dict[int, Fields]:
        erased = pair_lookups.erased_among(self._connection, records)
        return {id: fields_of(record, self._live) for id, record in records.items() if id not in erased}

    def _twin_keys(self, derived: dict[int, Fields]) -> dict[int, bytes]:
        """Files are part of a pair's content, and come and go with their source."""
        stored = cases.contents_of(self._connection, list(derived))
        return {id: twin_key(derived[id].pair or pair) for id, pair in stored.items()}

    def states(self, records: dict[int, PairRecord]) -> dict[int, _PairState]:
        """Of those among these pairs that are in sight."""
        seen = {id: fields for id, fields in self._derived(records).items() if fields.source in self._live}
        states = {}
        keys = self._twin_keys(seen) if self.barred_content else {}
        histories = judgments.histories(self._connection, list(seen), self._is_live)
        for id, fields in seen.items():
            criteria = {judgment.criterion for judgment in histories[id]}
            asked = (self._dataset.overlap, self._dataset.stop_early)
            found = {criterion: outcome(histories[id], criterion, *asked) for criterion in criteria}
            outcomes = {name: (o.status, o.winner) for name, o in found.items() if o.status is not Status.UNLABELLED}
            states[id] = _PairState(fields.split, keys.get(id) in self.barred_content, outcomes)
        return states


def _source(connection: Connection, dataset: Dataset, source_id: int) -> Source:
    listed = {source.id: source for source in sources.listed(connection, dataset)}
    if source_id not in listed:
        raise NotFound(f"{dataset.name} has no source {source_id}. It has: {', '.join(map(str, listed))}.")
    return listed[source_id]


def _repairs_to_hide(connection: Connection, dataset: Dataset, source_id: int) -> list[int]:
    if _source(connection, dataset, source_id).state is not SourceState.LIVE:
        raise NotFound(f"Source {source_id} of {dataset.name} has been withdrawn already.")
    return quarantine.repairs_of(connection, dataset, source_id)


def _repairs_to_restore(connection: Connection, dataset: Dataset, source_id: int) -> list[int]:
    source = _source(connection, dataset, source_id)
    if source.state is not SourceState.WITHDRAWN:
        raise PreflabError(f"Source {source_id} of {dataset.name} is not withdrawn.")
    if not source.restorable and source.format == CORRECTIONS_FORMAT:
        raise PreflabError("These corrections were undone by their authors, and cannot be brought back.")
    if not source.restorable:
        raise PreflabError("An earlier version withdrew this source, and kept too little of it. Import its file again.")
    if row := source.mapping.get(quarantine.REPAIRS):
        if row in quarantine.repaired(connection, dataset):
            raise PreflabError("That row has been repaired anew. Withdraw the later repair first.")
        if quarantine.held(connection, dataset, row) is None:
            raise PreflabError("This repairs a row of a withdrawn import. Bring that import back first.")
    withdrawals = events.newest(connection, dataset.id, "withdrawal")
    return next((event.detail["repairs"] for event in withdrawals if event.detail["source"] == source_id), [])
