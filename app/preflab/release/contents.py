"""Writes the data files of a release. The same cases give the same bytes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from preflab.audit.personal_data import masked
from preflab.exporting.containers import CONTAINERS
from preflab.exporting.examples import Example, Examples
from preflab.exporting.format import Context
from preflab.exporting.formats import judgments, trl
from preflab.exporting.ledger import Ledger
from preflab.exporting.selection import UNASSIGNED
from preflab.exporting.table import Columns, Row, Table
from preflab.model.dataset import Case, Guideline
from preflab.model.judgment import Tier, Verdict, latest
from preflab.release.manifest import Split, write_json

JUDGMENTS = "judgments.parquet"
PAIRS = "pairs.parquet"
WITHHELD = "withheld.jsonl"
GUIDELINES = "guidelines.json"
AUDIT = "audit.json"
AUDIT_PAGE = "audit.html"
ASSETS = "assets"
PARQUET = CONTAINERS[".parquet"]

_VOTES = {(tier, verdict): f"{tier.name.lower()}_{verdict}" for tier in reversed(Tier) for verdict in Verdict}
_PAIR_COLUMNS: Columns = {
    "pair_id": int,
    **dict.fromkeys(("split", "outcome", "winner", "source"), str),
    **dict.fromkeys(("source_row", "judgments", *_VOTES.values()), int),
}


def write_histories(folder: Path, cases: Iterable[Case], examples: Examples, context: Context) -> None:
    """Write every pair's judgments, votes and assets, and pass it on to `examples`."""

    def noted() -> Iterator[Case]:
        for case in cases:
            examples.add(case)
            write_pairs([_pair_row(case, context)])
            yield case

    with PARQUET.open(folder / PAIRS, _PAIR_COLUMNS) as write_pairs:
        table = judgments.table(noted(), replace(context, criterion=None))
        table.write(PARQUET, folder / JUDGMENTS, Ledger(), context.files)


def _pair_row(case: Case, context: Context) -> Row:
    assert context.criterion
    outcome = case.outcome(context.criterion)
    votes = Counter(_VOTES[j.tier, j.verdict] for j in latest(case.judgments) if j.criterion == context.criterion)
    return {
        "pair_id": case.id,
        "split": case.split,
        "outcome": outcome.status,
        "winner": outcome.winner,
        "source": context.source_names.get(case.source),
        "source_row": case.row,
        "judgments": len(case.judgments),
        **dict.fromkeys(_VOTES.values(), 0),
        **votes,
    }


def write_splits(folder: Path, splits: list[str], examples: Examples, context: Context) -> dict[str, Split]:
    """One file in TRL's layout for each split that has rows. A dataset without splits is all `train`."""
    ledger, written = context.ledger, {}
    (folder / "data").mkdir()
    for split, name in _loadable_names(splits).items():
        if name is None:
            for example in examples.of(split):
                ledger.withhold(example.id, "no_split")
            continue
        path, before = f"data/{name}.parquet", ledger.written
        table = _with_pair_ids(trl.table(examples.of(split), examples.shape, context))
        table.write(PARQUET, folder / path, ledger, context.files)
        if ledger.written > before:
            written[name] = Split(path, ledger.written - before)
        else:
            (folder / path).unlink()  # `load_dataset` fails on an empty split
    if not written:
        (folder / "data").rmdir()
    return written


def _with_pair_ids(table: Table[Example]) -> Table[Example]:
    def rows_of(example: Example) -> list[Row]:
        return [row | {"pair_id": example.id} for row in table.rows_of(example)]

    return Table({**table.columns, "pair_id": int}, table.items, rows_of)


def _loadable_names(splits: list[str]) -> Mapping[str, str | None]:
    """`load_dataset` takes only word characters in a split's name, and keeps `all` for itself."""
    if splits == [UNASSIGNED]:
        return {UNASSIGNED: "train"}
    names: dict[str, str | None] = {}
    for split in sorted(
        splits, key=lambda split: (split != "train", split != "validation", not split.islower(), split)
    ):
        name = re.sub(r"\W", "_", split.lower())[:50]
        while name == "all" or name in names.values():
            name += "_"
        names[split] = None if split == UNASSIGNED else name
    return names


def write_withheld(folder: Path, ledger: Ledger) -> None:
    causes = sorted((pair_id, cause) for cause, pair_ids in ledger.withheld.items() for pair_id in pair_ids)
    with CONTAINERS[".jsonl"].open(folder / WITHHELD, {}) as write:
        write([{"pair_id": pair_id, "cause": cause} for pair_id, cause in causes])


def write_guidelines(folder: Path, versions: Iterable[Guideline]) -> None:
    """Oldest first, without their authors, and with any contact address in them masked."""
    written = [
        {
            "version": v.version,
            "created_at": v.created_at,
            "criteria": v.criteria,
            "tags": v.tags,
            "text": masked(v.text),
        }
        for v in sorted(versions, key=lambda version: version.version)
    ]
    write_json(folder / GUIDELINES, written)
