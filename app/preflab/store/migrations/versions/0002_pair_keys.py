"""Pairs' keys move to a table of their own, which an import can fill in order, and their splits get an index."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "pair_keys",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("pair_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("dataset_id", "key", "pair_id"),
        sqlite_with_rowid=False,
    )
    op.execute('INSERT INTO pair_keys SELECT dataset_id, "key", id FROM pairs ORDER BY 1, 2, 3')
    op.drop_index("pairs_by_key")
    op.drop_column("pairs", "key")
    op.create_index("pairs_by_split", "pairs", ["dataset_id", "split"])
