"""The SQL files that define behaviour. Unlike tables, they are replaced whole by every migrate."""

from collections.abc import Iterable
from pathlib import Path

from sqlalchemy.ext.asyncio import AsyncConnection

from quotum.base.db.connections import driver_connection

# In order of dependency.
ROUTINES = tuple(
    Path(__file__).parents[2] / name
    for name in (
        "base/db/clock.sql",
        "base/db/binding.sql",
        "base/db/gates.sql",
        "accounts/events/append_only.sql",
        "base/outbox/causes.sql",
        "plans/catalog/meters.sql",
        "plans/catalog/relations.sql",
        "plans/subscriptions/periods.sql",
        "plans/subscriptions/deadlines.sql",
        "limits/rights/allowances.sql",
        "limits/rights/overrides.sql",
        "limits/rights/features.sql",
        "limits/rights/rights.sql",
        "limits/rights/revisions.sql",
        "plans/catalog/features.sql",
        "limits/rights/history.sql",
        "limits/counters/windows.sql",
        "limits/counters/quotas.sql",
        "limits/counters/rollover.sql",
        "limits/counters/spending.sql",
        "limits/counters/terms.sql",
        "limits/counters/alerts.sql",
        "limits/counters/announcing.sql",
        "limits/counters/other_counters.sql",
        "limits/counters/posting.sql",
        "limits/counters/barrier.sql",
        "limits/grants/refunding.sql",
        "limits/grants/draws.sql",
        "limits/grants/redrawing.sql",
        "limits/decisions/answers.sql",
        "limits/decisions/idempotency.sql",
        "limits/decisions/expand.sql",
        "limits/decisions/refresh.sql",
        "limits/decisions/judging.sql",
        "limits/decisions/waiting.sql",
        "limits/decisions/denials.sql",
        "limits/decisions/counting.sql",
        "limits/decisions/apply.sql",
        "limits/decisions/decide.sql",
        "limits/decisions/lanes.sql",
        "limits/reservations/giving_back.sql",
        "limits/reservations/reservations.sql",
        "limits/reservations/lapsing.sql",
        "limits/reservations/refunds.sql",
        "limits/leases/blocks.sql",
        "limits/leases/renewing.sql",
        "limits/rights/reading.sql",
        "limits/usage/corrections.sql",
        "limits/usage/fullest.sql",
        "limits/reports/totals.sql",
        "limits/guards/caps.sql",
        "limits/guards/refusing.sql",
        "limits/guards/counting.sql",
        "limits/guards/triggers.sql",
        "limits/guards/recounting.sql",
        "limits/guards/checking.sql",
        "limits/guards/installing.sql",
        "admin/imports/usage.sql",
        "accounts/tenants/search.sql",
        "billing/notices/due.sql",
        "billing/notices/alerts.sql",
        "billing/gateways/stripe/items.sql",
        "billing/settlement/payers.sql",
        "billing/settlement/usage.sql",
        "billing/settlement/dispatch.sql",
        "billing/orders/schedule.sql",
        "billing/orders/generating.sql",
        "admin/retention/prune.sql",
        "admin/privacy/erase.sql",
        "admin/privacy/erase_entity.sql",
        "base/schema/access.sql",
    )
)


async def run_scripts(connection: AsyncConnection, paths: Iterable[Path]) -> None:
    # SQLAlchemy prepares each statement, and a file of several cannot be prepared.
    driver = await driver_connection(connection)
    for path in paths:
        await driver.execute(path.read_text(encoding="utf-8"))
