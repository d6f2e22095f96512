"""Audit or split a dataset of a workspace."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct, structs

from preflab.audit.evaluation import EvaluationFile
from preflab.audit.leakage import Evaluation, leaks_among
from preflab.audit.prompts import PromptIndex
from preflab.audit.report import Report
from preflab.audit.run import examine, with_excerpts
from preflab.audit.splitting import RATIOS, SPLITS, checked_ratios, plan_among
from preflab.audit.survey import MAX_LENGTH, Options
from preflab.audit.wording import listing, pairs
from preflab.model.account import Role
from preflab.model.errors import PreflabError
from preflab.model.progress import Progress, silent
from preflab.model.wording import counted
from preflab.store import audits, cases, datasets, events, findings, sources, splits, standings
from preflab.store.workspace import Workspace

BRIDGE = "bridge"
"""The name under which Browse and Review open the pairs that the last split withheld."""

KEPT_ANNOTATOR_PAIRS = 300
"""A kept report has only this many kappas for each panel, so that opening it costs the same on any dataset."""


class LastAudit(NamedTuple):
    report: Report
    created_at: str
    is_current: bool  # the data has not changed since


class LastSplit(NamedTuple):
    event: events.Event | None  # of the last split that assigned any pair: its ratios, seed and count
    withheld: int


class Split(Struct, frozen=True):
    sizes: dict[str, int]  # of every split, with the pairs that it had before
    assigned: int
    withheld: list[int]  # the IDs of pairs left without a split, since each would bridge two
    leaks: int  # pairs whose prompt is in two splits, which only imported splits can cause
    is_off_target: bool  # some split has under half of its share

    def sentences(self) -> list[str]:
        said = [f"Assigned {counted(self.assigned, 'pair')}. Sizes: {listing(self.sizes)}."]
        if not self.assigned and not self.withheld and any(self.sizes.values()):
            said.append("Every pair already had a split, and none ever moves, whatever the ratios and the seed.")
        elif self.is_off_target:
            said.append("The sizes are far from the ratios: alike prompts stay together, and no pair ever moves.")
        if self.withheld:
            said.append(f"{pairs(len(self.withheld))} withheld, with a prompt that resembles those of two splits.")
        if self.leaks:
            said.append(f"{pairs(self.leaks)} whose prompt is also in another split, as imported. An audit shows them.")
        return said


def audit(
    workspace: Workspace,
    dataset_name: str,
    *,
    against: EvaluationFile | str | None = None,
    criterion: str | None = None,
    max_length: int = MAX_LENGTH,
    progress: Progress = silent,
) -> Report:
    """Audit a dataset, keep the report, and make each finding a review queue. No label or pair is changed.

    `against` is an evaluation set to look for leaks from: a file, or the name of another dataset.
    """
    dataset = datasets.find(workspace, dataset_name)
    if against == dataset.name:
        raise PreflabError(
            "A dataset cannot be checked against itself. Leaks between its splits are always looked for."
        )
    evaluation = None
    if against:
        progress(0, "Reading the evaluation set")
        evaluation = _prompts_of(workspace, against) if isinstance(against, str) else against.read()
    with workspace.read() as connection:
        dataset = datasets.current(connection, dataset.id)
        options = Options(criterion, max_length, mentions=splits.mentioned(connection, dataset), against=evaluation)
        total = standings.totals(connection, dataset).pairs
        report, flagged = examine(dataset.name, cases.stream(connection, dataset), options, total, progress)
    for kind, pair_ids in flagged.items():
        with workspace.write() as connection:
            findings.replace(connection, dataset.id, {kind: pair_ids})
    with workspace.write() as connection:
        audits.keep(connection, dataset, _trimmed(report).as_json())
    with workspace.read() as connection:
        return with_excerpts(report, lambda ids: cases.load(connection, dataset, ids))


def _prompts_of(workspace: Workspace, dataset_name: str) -> Evaluation:
    dataset = datasets.find(workspace, dataset_name)
    with workspace.read() as connection:
        prompts = [(case.id, case.pair.prompt) for case in cases.stream(connection, dataset)]
    return Evaluation(dataset.name, prompts, numbered_by="pair")


def size_of(workspace: Workspace, dataset_name: str) -> int:
    """How many pairs an audit would read."""
    dataset = datasets.find(workspace, dataset_name)
    with workspace.read() as connection:
        return standings.totals(connection, dataset).pairs


def last_audit(workspace: Workspace, dataset_name: str) -> LastAudit | None:
    """The kept report, with its examples as they are now."""
    dataset = datasets.find(workspace, dataset_name)
    with workspace.read() as connection:
        kept = audits.last(connection, dataset)
        if kept is None:
            return None
        report = structs.replace(msgspec.convert(kept.report, Report), dataset=dataset.name)
        report = with_excerpts(report, lambda ids: cases.load(connection, dataset, ids))
    return LastAudit(report, kept.created_at, kept.revision == dataset.revision)


def _trimmed(report: Report) -> Report:
    agreement, limit = report.agreement, KEPT_ANNOTATOR_PAIRS
    panels = [structs.replace(panel, annotator_pairs=panel.annotator_pairs[:limit]) for panel in agreement.panels]
    agreement = structs.replace(agreement, panels=panels, annotator_pairs=agreement.annotator_pairs[:limit])
    return structs.replace(report, agreement=agreement)


def split(
    workspace: Workspace,
    dataset_name: str,
    ratios: Sequence[float] = RATIOS,
    seed: int = 0,
    progress: Progress = silent,
) -> Split:
    """Give a split to each pair that has none. A pair that has one never moves."""
    dataset = datasets.find(workspace, dataset_name)
    shares = checked_ratios(ratios)
    with sources.one_at_a_time(workspace):  # an import or another split in between would spoil the plan
        index, listed = PromptIndex(), []
        with workspace.read() as connection:
            total, mentions = standings.totals(connection, dataset).pairs, splits.mentioned(connection, dataset)
            for done, case in enumerate(cases.stream(connection, dataset)):
                if done % 1000 == 0:
                    progress(0.7 * done / max(total, done + 1), "Reading prompts")
                listed.append((case.id, case.split, index.add_pair(case.pair)))
        progress(0.7, "Grouping similar prompts")
        plan = plan_among(index, listed, ratios, seed)
        if plan.assigned:
            with workspace.write() as connection:
                splits.assign(connection, plan.assigned)
                datasets.touch(connection, dataset.id)
                detail = {"ratios": list(ratios), "seed": seed, "assigned": len(plan.assigned)}
                events.log(connection, workspace.require(Role.OWNER), "split", dataset.id, **detail)
    progress(0.85, "Looking for leaks")
    placed = [(id, name, prompt) for id, before, prompt in listed if (name := before or plan.assigned.get(id))]
    # The plan makes no leak of its own, so there can be none unless some pair had a split before it.
    leaks = leaks_among(index, placed, mentions) if len(placed) > len(plan.assigned) else []
    with workspace.write() as connection:
        findings.replace(connection, dataset.id, {BRIDGE: plan.withheld})
    sizes = dict.fromkeys(SPLITS, 0) | Counter(name for _, name, _ in placed)
    is_off_target = any(sizes[name] < len(placed) * share / 2 for name, share in shares.items())
    return Split(sizes, len(plan.assigned), plan.withheld, len(leaks), is_off_target)


def last_split(workspace: Workspace, dataset_name: str) -> LastSplit:
    dataset = datasets.find(workspace, dataset_name)
    with workspace.read() as connection:
        logged = events.newest(connection, dataset.id, "split", limit=1)
        return LastSplit(logged[0] if logged else None, findings.count(connection, dataset.id, BRIDGE))
