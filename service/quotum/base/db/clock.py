"""The test clock."""

from datetime import UTC, datetime

from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid, Refused

EARLIEST = datetime(1971, 1, 1, tzinfo=UTC)
LATEST = datetime(9000, 1, 1, tzinfo=UTC)


async def set_test_clock(tx: Transaction, frozen_at: datetime | None, production: bool) -> datetime:
    if production:
        raise Refused("TEST_CLOCK_IN_PRODUCTION", "The test clock does not run in production.")
    if frozen_at is not None and not EARLIEST <= frozen_at < LATEST:
        raise Invalid(
            "INVALID_FIELD", f"now must lie between the years {EARLIEST.year} and {LATEST.year}."
        )
    changed = await tx.execute(
        "UPDATE quotum.deployment SET frozen_at = :frozen_at WHERE environment <> 'production'",
        frozen_at=frozen_at,
    )
    if not changed.rowcount:
        raise Refused(
            "TEST_CLOCK_IN_PRODUCTION",
            "This database was migrated for production, where the test clock does not run. If it"
            " is for testing, run `quotum migrate` with QUOTUM_ENVIRONMENT=development.",
        )
    now: datetime = await tx.value("SELECT quotum.business_time()")
    return now
