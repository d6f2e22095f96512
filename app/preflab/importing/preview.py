"""What a file's first rows would become, so that a person can choose its columns before anything is imported."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from preflab.importing import cells
from preflab.importing.assets import supply_from
from preflab.importing.columns import Values
from preflab.importing.options import Options
from preflab.importing.reading import Reading
from preflab.importing.recognition import columns_of
from preflab.importing.survey import values_in
from preflab.model.account import Role
from preflab.model.errors import PreflabError
from preflab.model.rows import Entry, Refusal, Row
from preflab.store.workspace import Workspace

_PAIRS = 10
_LABELS = 50


class Preview(Struct):
    """If the file cannot be imported as it is, `obstacle` says why, and the rest is as much as could be read."""

    obstacle: str | None = None
    sample: list[Values] = []
    layout: str = ""
    entries: list[Entry] = []
    refusals: list[Refusal] = []

    @property
    def columns(self) -> list[str]:
        return columns_of(self.sample, depth=2)

    def labels_in(self, columns: Iterable[str]) -> list[str]:
        """The different values that these columns have in the sample."""
        found: dict[str, str] = {}
        for value in (value for column in columns for value in values_in(column, self.sample)):
            found.setdefault(cells.label_key(value), str(value).strip())
        return sorted(value for key, value in found.items() if key)[:_LABELS]


def preview(workspace: Workspace, path: Path, options: Options, assets: Path | None = None) -> Preview:
    """The assets of these few pairs are put in the workspace, since a page can show no others."""
    workspace.require(Role.OWNER)
    found = Preview()
    try:
        with supply_from(assets, workspace.assets) as supply:
            reading = Reading(path, options, supply)
            try:
                with closing(reading.batches(most=_PAIRS)) as batches:
                    rows = next(batches)
            finally:
                found.sample = reading.sample
    except PreflabError as error:
        found.obstacle = str(error)
        return found
    found.layout = reading.layouts[0].title
    found.entries = [entry for row in rows if isinstance(row, Row) for entry in row.entries][:_PAIRS]
    found.refusals = [row for row in rows if isinstance(row, Refusal)]
    return found
