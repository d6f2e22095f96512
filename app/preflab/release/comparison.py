"""What changed between two releases of one dataset."""

from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct, structs

from preflab.model.errors import PreflabError
from preflab.release.contents import PAIRS, WITHHELD
from preflab.release.history import kept_copy
from preflab.release.manifest import Manifest
from preflab.release.pair_ids import some_ids
from preflab.release.verification import intact
from preflab.store.workspace import Workspace


class Comparison(Struct, frozen=True):
    """The lists of pair IDs are about the training rows: the files under `data/`."""

    old: int
    new: int
    added: list[int]
    removed: dict[str, list[int]]  # by why the newer release does not train on them
    flipped: list[int]
    moved: list[int]  # to another split
    unchanged: int
    judgments: tuple[int, int]
    settings: dict[str, tuple[str, str]]  # the terms and criterion, where they differ
    files: list[str]  # those that differ, or are in only one

    def lines(self) -> list[str]:
        """The same in words."""
        groups = {"Added": self.added, "Winner changed": self.flipped, "Moved to another split": self.moved}
        groups |= {f"Removed ({cause})": pair_ids for cause, pair_ids in self.removed.items()}
        return [
            *(f"{what}: {len(pair_ids):,} ({some_ids(pair_ids)})" for what, pair_ids in groups.items() if pair_ids),
            f"Unchanged: {self.unchanged:,}",
            "Judgments: {:,} before, {:,} after".format(*self.judgments),
            *(f"{name}: {old!r} before, {new!r} after" for name, (old, new) in self.settings.items()),
        ]


class _Placed(NamedTuple):
    split: str
    winner: str


def compare(old_folder: Path, new_folder: Path) -> Comparison:
    old, new = intact(old_folder), intact(new_folder)
    if old.dataset_id != new.dataset_id:
        raise PreflabError("These are releases of different datasets, so their pair IDs cannot be compared.")
    before, _ = _training_rows(old_folder)
    after, causes = _training_rows(new_folder)
    removed: dict[str, list[int]] = {}
    for id in before:
        if id not in after:
            removed.setdefault(causes.get(id, "erased_or_withdrawn"), []).append(id)
    both = [id for id in after if id in before]
    was, now = _settings(old), _settings(new)
    return Comparison(
        old.number,
        new.number,
        added=[id for id in after if id not in before],
        removed=removed,
        flipped=[id for id in both if before[id].winner != after[id].winner],
        moved=[id for id in both if before[id].split != after[id].split],
        unchanged=sum(before[id] == after[id] for id in both),
        judgments=(old.counts.judgments, new.counts.judgments),
        settings={name: (was[name], now[name]) for name in was if was[name] != now[name]},
        files=[name for name in sorted(old.files | new.files) if old.files.get(name) != new.files.get(name)],
    )


def compare_kept(workspace: Workspace, dataset_name: str, old: int, new: int) -> Comparison:
    """Compare two releases by their numbers, from the workspace's copies."""
    return compare(kept_copy(workspace, dataset_name, old), kept_copy(workspace, dataset_name, new))


def _settings(manifest: Manifest) -> dict[str, str]:
    return structs.asdict(manifest.terms) | {"criterion": manifest.criterion}


def _training_rows(folder: Path) -> tuple[dict[int, _Placed], dict[int, str]]:
    """The pairs that a release trains on, and why it withholds each of the others."""
    import pyarrow.parquet as pq

    withheld = msgspec.json.Decoder().decode_lines((folder / WITHHELD).read_bytes())
    causes = {line["pair_id"]: line["cause"] for line in withheld}
    columns = pq.ParquetFile(folder / PAIRS).read(["pair_id", "split", "winner"]).to_pydict().values()
    rows = {id: _Placed(split or "train", winner) for id, split, winner in zip(*columns, strict=True)}
    return {id: placed for id, placed in rows.items() if id not in causes}, causes
