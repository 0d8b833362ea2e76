"""The SQL files that define behaviour. Unlike tables, they are replaced whole by every migrate."""

from collections.abc import Iterable
from pathlib import Path

from sqlalchemy.ext.asyncio import AsyncConnection

from quotum.db.connections import driver_connection

# In order of dependency.
ROUTINES = tuple(
    Path(__file__).parent.parent / name
    for name in (
        "db/clock.sql",
        "db/binding.sql",
        "events/append_only.sql",
        "outbox/causes.sql",
        "catalog/meters.sql",
        "subscriptions/periods.sql",
        "subscriptions/deadlines.sql",
        "entitlements/tailoring.sql",
        "entitlements/rights.sql",
        "entitlements/windows.sql",
        "entitlements/standing.sql",
        "entitlements/reading.sql",
        "entitlements/revisions.sql",
        "quotas/rules.sql",
        "quotas/shortcut.sql",
        "quotas/announce.sql",
        "quotas/grants.sql",
        "quotas/posting.sql",
        "quotas/holds.sql",
        "quotas/refunds.sql",
        "quotas/corrections.sql",
        "quotas/batch.sql",
        "quotas/decide.sql",
        "quotas/entry.sql",
        "quotas/barrier.sql",
        "guards/counting.sql",
        "guards/triggers.sql",
        "guards/recounting.sql",
        "guards/checking.sql",
        "guards/installing.sql",
        "imports/usage.sql",
        "tenants/search.sql",
        "notices/due.sql",
        "gateways/stripe/items.sql",
        "settlement/payers.sql",
        "settlement/usage.sql",
        "settlement/dispatch.sql",
        "orders/schedule.sql",
        "orders/generating.sql",
        "retention/prune.sql",
        "privacy/erase.sql",
        "schema/access.sql",
    )
)


async def run_scripts(connection: AsyncConnection, paths: Iterable[Path]) -> None:
    # SQLAlchemy prepares each statement, and a file of several cannot be prepared.
    driver = await driver_connection(connection)
    for path in paths:
        await driver.execute(path.read_text(encoding="utf-8"))
