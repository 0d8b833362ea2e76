"""Bring the tables and types of 0.1.0 up to this release."""

from pathlib import Path

import structlog
from alembic import op
from sqlalchemy import text

from quotum.base.schema.scripts import run_scripts

revision = "0002"
down_revision = "0001"

_log = structlog.get_logger()


def upgrade() -> None:
    steps = sorted((Path(__file__).parent / revision).glob("*.sql"))
    is_in_use = op.get_bind().scalar(text("SELECT EXISTS (SELECT FROM quotum.catalog)"))
    if is_in_use:
        _log.warning(
            "Servers and workers of 0.1.0 cannot run on the new schema. Stop them: any that still"
            " run will exit once this commits. If it fails, nothing is changed."
        )
    for number, step in enumerate(steps, start=1):
        if is_in_use:
            _log.info("migrating", step=f"{number} of {len(steps)}", part=step.stem[3:])
        op.run_async(run_scripts, [step])
