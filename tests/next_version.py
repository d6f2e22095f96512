"""A preflab that is one migration ahead of this one."""

import shutil
import textwrap

from preflab.store import schema

NEXT = f"{int(schema.revisions()[-1]) + 1:04}"

# On SQLite this rebuilds a table that foreign keys name, which is the hardest thing that a migration does.
REAL_CHANGE = """
with op.batch_alter_table("pairs") as pairs:
    pairs.add_column(sa.Column("weight", sa.Integer))
op.execute("UPDATE pairs SET weight = 2 * id")
with op.batch_alter_table("pairs") as pairs:
    pairs.alter_column("weight", nullable=False, server_default="0")
"""


def migrations_with(folder, change=REAL_CHANGE):
    """A copy of the migrations and one more, to be put in the place of `schema.MIGRATIONS`."""
    shutil.copytree(schema.MIGRATIONS, folder, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / f"versions/{NEXT}_next.py").write_text(
        "import sqlalchemy as sa\nfrom alembic import op\n"
        f"revision, down_revision = {NEXT!r}, {schema.revisions()[-1]!r}\n"
        f"def upgrade():\n{textwrap.indent(change, '    ')}\n"
    )
    return folder
