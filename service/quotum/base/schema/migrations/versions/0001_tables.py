"""Create the tables and types."""

from pathlib import Path

from alembic import op

from quotum.schema.scripts import run_scripts

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.run_async(run_scripts, sorted((Path(__file__).parent / revision).glob("*.sql")))
