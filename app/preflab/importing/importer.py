"""Importing a file or a folder into a dataset."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from preflab.importing import uploads
from preflab.importing.assets import supply_from
from preflab.importing.options import Options
from preflab.importing.reading import Reading
from preflab.importing.report import MOST_PROBLEMS, ImportReport
from preflab.model.account import Role
from preflab.model.dataset import Source
from preflab.model.names import checked_name
from preflab.model.progress import Progress, silent
from preflab.model.rows import Refusal, Row
from preflab.store import quarantine
from preflab.store.assets import ManyAssets
from preflab.store.intake import Origin, take_in
from preflab.store.workspace import Workspace

_COUNTS = ("rows", "accepted", "duplicates", "quarantined", "pairs", "judgments", "bytes", "sha256")


def import_file(
    workspace: Workspace,
    path: str | Path,
    dataset_name: str,
    options: Options | None = None,
    *,
    assets: str | Path | None = None,
    name: str | None = None,
    progress: Progress = silent,
) -> ImportReport:
    """Import into a dataset, which is created if it is new. Bad rows are quarantined, and the good ones go on.

    `assets` is a folder or a zip. `name` is what the source is called, where that is not its name on the disk.
    Raises `PreflabError`, and keeps nothing, if the file cannot be read or its meaning is in doubt.
    """
    workspace.require(Role.OWNER)
    report = ImportReport(dataset=checked_name(dataset_name, "A dataset's name"))
    refused = 0
    files = ManyAssets(workspace.assets.folder)
    with closing(files), supply_from(Path(assets) if assets else None, files) as supply:
        reading = Reading(Path(path), options or Options(), supply, name)
        mapping: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(reading.options))
        if assets:
            mapping["assets"] = supply.fingerprint  # so that the same file can bring them later

        def listed() -> Iterator[list[Row | Refusal]]:
            nonlocal refused
            for batch in chain([first], batches):
                refused += sum(isinstance(row, Refusal) for row in batch)
                report.survey(batch)
                files.wait()
                yield batch

        with closing(reading.batches(progress)) as batches:
            first = next(batches)  # a file that cannot be understood stops here, before its dataset is made
            origin = Origin(reading.name, reading.size, reading.sha256(), reading.format, mapping)
            source = take_in(workspace, report.dataset, origin, listed(), progress, **reading.layouts[0].settings)
    if source.quarantined != refused:  # the file was not read again, or the store refused rows of its own
        _list_stored_problems(workspace, report, source)
    report.format, report.columns, report.missing_assets = reading.format, reading.columns, supply.missing
    report.code_pages = reading.code_pages
    return msgspec.structs.replace(report, source=source.id, **{count: getattr(source, count) for count in _COUNTS})


def import_upload(
    workspace: Workspace,
    upload_id: str,
    dataset_name: str,
    options: Options,
    assets_id: str | None = None,
    progress: Progress = silent,
) -> ImportReport:
    """Import what a browser sent, and then delete it. After a failure it stays, for another try."""
    file, assets = uploads.find(workspace, upload_id), uploads.find(workspace, assets_id) if assets_id else None
    report = import_file(
        workspace, file.path, dataset_name, options, assets=assets and assets.path, name=file.name, progress=progress
    )
    for used in filter(None, (upload_id, assets_id)):
        uploads.discard(workspace, used)
    return report


def _list_stored_problems(workspace: Workspace, report: ImportReport, source: Source) -> None:
    report.problems.clear()
    with workspace.read() as connection:
        ids = quarantine.ids_of(connection, source.id)[:MOST_PROBLEMS]
    for held in chain.from_iterable(quarantine.in_batches(workspace, ids)):
        report.list_problems(held.refusal)
