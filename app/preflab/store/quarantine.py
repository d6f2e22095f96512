"""Refused rows, each with its original content, position and reasons."""

from collections.abc import Sequence

import msgspec
from sqlalchemy import Connection, insert, select

from preflab.model.dataset import Dataset
from preflab.model.rows import Problem, Refusal
from preflab.store.judgments import LIVE_SOURCES
from preflab.store.tables import quarantine, sources


def add(connection: Connection, source_id: int, refusals: Sequence[Refusal]) -> None:
    rows = [
        {
            "source_id": source_id,
            "file": refusal.file,
            "source_row": refusal.number,
            "rule": refusal.problems[0].rule,
            "problems": [msgspec.structs.asdict(problem) for problem in refusal.problems],
            "content": refusal.content,
        }
        for refusal in refusals
    ]
    if rows:
        connection.execute(insert(quarantine), rows)


def get(connection: Connection, dataset: Dataset, row_id: int) -> Refusal | None:
    query = (
        select(quarantine)
        .join(sources, quarantine.c.source_id == sources.c.id)
        .where(quarantine.c.id == row_id, sources.c.dataset_id == dataset.id, quarantine.c.source_id.in_(LIVE_SOURCES))
    )
    row = connection.execute(query).first()
    return (
        Refusal(row.source_row, row.content or "", [Problem(**problem) for problem in row.problems], row.file)
        if row
        else None
    )
