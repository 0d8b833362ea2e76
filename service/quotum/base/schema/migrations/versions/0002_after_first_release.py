"""Bring the tables and types of 0.1.0 up to this release."""

from pathlib import Path

from alembic import op

from quotum.base.schema.scripts import run_scripts

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.run_async(run_scripts, sorted((Path(__file__).parent / revision).glob("*.sql")))
