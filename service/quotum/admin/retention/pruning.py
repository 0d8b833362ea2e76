"""Takes retention through each table. What may go is decided in prune.sql."""

from quotum.base.repeating import surviving
from quotum.base.settings import Settings
from quotum.base.sweeps import runs
from quotum.base.sweeps.progress import Progress
from quotum.limits.reports.summing import sum_usage
from quotum.limits.reservations.lapsing import lapse_overdue

PAGES_AT_ONCE = 128
PATIENCE_SECONDS = 5


async def prune(progress: Progress, settings: Settings) -> None:
    periods = {
        "decisions": settings.retain_idempotency_keys_days,
        "reservations": settings.retain_idempotency_keys_days,
        "idempotent_calls": settings.retain_idempotency_keys_days,
        "ledger": settings.retain_ledger_days,
        "counters": settings.retain_ledger_days,
        "past_rights": settings.retain_idempotency_keys_days,  # As long as a refund can come.
        "denials": settings.retain_idempotency_keys_days,
        "alert_notices": settings.retain_idempotency_keys_days,
        "cost_batches": settings.retain_ledger_days,
        "gateway_events": settings.retain_gateway_events_days,
        "outbox": settings.retain_deliveries_days,
        "sweep_runs": settings.retain_deliveries_days,
    }
    async with progress.database.reading(progress.caller) as tx:
        events_days = await tx.value("SELECT billing_events_days FROM quotum.deployment")
    if events_days != settings.retain_billing_events_days:
        progress.report(
            "QUOTUM_RETAIN_BILLING_EVENTS_DAYS differs from what `quotum migrate` recorded, so no"
            " billing event was removed. Give both the same value."
        )
    elif events_days:
        periods["billing_events"] = events_days
    await _lapse_forgotten_reservations(progress)
    await sum_usage(progress.database, PATIENCE_SECONDS)  # Entries go only once they are summed.
    for table, days in periods.items():
        await _prune_table(progress, table, days)


async def _lapse_forgotten_reservations(progress: Progress) -> None:
    """Those of tenants whom nobody has looked at since. They could not go while they are open."""
    async with progress.database.reading(progress.caller) as tx:
        tenant_ids = await tx.values(
            "SELECT DISTINCT tenant_id FROM quotum.reservations"
            " WHERE status = 'open' AND expires_at <= :now",
            now=tx.now,
        )
    for tenant_id in tenant_ids:
        with surviving("lapse reservations", tenant_id=tenant_id) as trouble:
            async with progress.database.writing(progress.caller) as tx:
                await lapse_overdue(tx, tenant_id)
        if trouble:
            await progress.count(selected=1, changed=0, failed=1)


async def _prune_table(progress: Progress, table: str, days: int) -> None:
    async with progress.database.reading(progress.caller) as tx:
        pages = await tx.value(
            "SELECT pg_relation_size(to_regclass(:name))"
            " / CAST(current_setting('block_size') AS integer)",
            name=f"quotum.{table}",
        )
    for first_page in range(0, pages, PAGES_AT_ONCE):
        with surviving("prune", table=table, first_page=first_page) as trouble:
            async with progress.database.writing(progress.caller) as tx:
                removed = await tx.value(
                    f"SELECT quotum.prune(:table, :days, :first_page, {PAGES_AT_ONCE})",
                    table=table,
                    days=days,
                    first_page=first_page,
                )
                if removed:
                    await runs.count(tx, progress.run, removed, removed)
        if trouble:
            await progress.count(selected=1, changed=0, failed=1)
            progress.report(f"A part of {table} was not pruned. {trouble[0]}")
