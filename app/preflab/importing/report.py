"""What a validation or an import found. The field names are the commands' JSON keys."""

from collections.abc import Iterable

from msgspec import Struct

from preflab.model.rows import Refusal, Row

MOST_PROBLEMS = 10_000


class RowProblem(Struct, frozen=True, omit_defaults=True):
    row: int
    field: str
    rule: str
    message: str
    file: str | None = None  # within a folder


class Report(Struct, kw_only=True):
    """`rows` is `accepted + duplicates + quarantined`. `pairs` and `judgments` count only what is new."""

    rows: int = 0
    accepted: int = 0
    duplicates: int = 0
    quarantined: int = 0
    problems: list[RowProblem] = []  # the first `MOST_PROBLEMS`; the quarantine has them all
    format: str = ""
    columns: list[str] = []
    pairs: int = 0
    judgments: int = 0
    missing_assets: int = 0  # how often a row named a file that was not supplied

    @property
    def notes(self) -> list[str]:
        """What a person should know, though no row was refused for it."""
        missing = f"{self.missing_assets:,} named files were not supplied. Import again with assets to add them."
        return [missing] if self.missing_assets else []

    def list_problems(self, rows: Iterable[Row | Refusal]) -> None:
        for row in rows:
            if isinstance(row, Refusal) and len(self.problems) < MOST_PROBLEMS:
                self.problems += [RowProblem(row.number, p.field, p.rule, p.message, row.file) for p in row.problems]


class ImportReport(Report, kw_only=True):
    dataset: str = ""
    source: int = 0
    bytes: int = 0
    sha256: str = ""
