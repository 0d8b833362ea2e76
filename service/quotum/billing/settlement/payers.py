"""Keeps batches in step with what is learnt of their payers. The rules are in payers.sql."""

from collections.abc import Sequence
from datetime import timedelta

from quotum.base.db.transactions import Transaction
from quotum.base.repeating import surviving
from quotum.base.sweeps.progress import Progress
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.billing.gateways.stripe.meters import Meters
from quotum.billing.settlement import store
from quotum.billing.settlement.model import OLDEST_ACCEPTED

ITEMS_AT_ONCE = 100

PAYER = "quotum.batch_customer(cost_batches, :now)"
# What Stripe surely does not count may go to whoever is now known to pay for it.
PRESENT_CUSTOMER = f"coalesce(nullif({PAYER}, ''), customer_id)"

_UNNAMED_METERS = """
    SELECT DISTINCT stripe_meter_id FROM quotum.stripe_items
    WHERE is_metered AND stripe_meter_id <> ''
        AND stripe_meter_id NOT IN (SELECT id FROM quotum.stripe_meters)
"""
_TAKE_CHANGED = f"""
    UPDATE quotum.stripe_items SET is_reviewed = true WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM quotum.stripe_items WHERE NOT is_reviewed
        ORDER BY tenant_id LIMIT {ITEMS_AT_ONCE} FOR UPDATE SKIP LOCKED
    ))
    RETURNING tenant_id
"""
# The second spares what was sent just before a cancellation, whose time Stripe rounds down.
_WAS_LATE = """
    tenant_id = ANY (:tenants) AND state = 'settled' AND NOT is_late AND stamped_at > :oldest
    AND CASE WHEN last_sent_at - stamped_at > :grace OR EXISTS (
        SELECT FROM quotum.stripe_items
        WHERE tenant_id = cost_batches.tenant_id AND until BETWEEN stamped_at AND last_sent_at
    ) THEN last_sent_at > quotum.invoice_deadline(cost_batches, :grace) + interval '1 second' END
"""


async def name_meters(progress: Progress, stripe: StripeApi | None) -> None:
    """Stripe is asked once for each meter that items name, since its event name never changes."""
    async with progress.database.reading(progress.caller) as tx:
        unnamed = await tx.values(_UNNAMED_METERS)
    if not (unnamed and stripe):
        return
    with surviving("list Stripe's meters") as trouble:
        names = {each.id: each.event_name for each in await Meters(stripe).listed()}
        async with progress.database.writing(progress.caller) as tx:
            await tx.execute_many(
                "INSERT INTO quotum.stripe_meters VALUES (:id, :name) ON CONFLICT DO NOTHING",
                [{"id": each, "name": names.get(each)} for each in unnamed],
            )
    for words in trouble:
        progress.report(f"Stripe's meters could not be listed. {words}")


async def review(progress: Progress, grace: timedelta) -> None:
    """Word of a purchase or a cancellation can come after the batches that it concerns."""
    while True:
        async with progress.database.writing(progress.caller) as tx:
            if not (tenants := await tx.values(_TAKE_CHANGED)):
                return
            await _review_batches(tx, tenants, grace)


async def _review_batches(tx: Transaction, tenants: Sequence[str], grace: timedelta) -> None:
    await store.change(
        tx,
        f"customer_id = {PRESENT_CUSTOMER}",
        "tenant_id = ANY (:tenants) AND state = 'pending' AND last_sent_at IS NULL",
        tenants=tenants,
    )
    late = await store.change(
        tx,
        "is_late = true",
        _WAS_LATE,
        tenants=tenants,
        grace=grace,
        oldest=tx.now - OLDEST_ACCEPTED,
    )
    await store.add_to_totals(tx, late=len(late))
