"""Generates the orders that are due, and tells of them. The rules are in generating.sql."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.base.db.transactions import Transaction
from quotum.base.outbox import store as outbox
from quotum.base.outbox.model import Kind
from quotum.base.sweeps import runs
from quotum.base.sweeps.progress import Progress
from quotum.billing.orders.records import Records

SALES_AT_ONCE = 200
# Apart from notices, so that the first of the month does not hold those up.
MAIL_QUEUE = "order_mail"

# No zone is more than a day ahead of UTC.
_DUE = """
    SELECT next_due_on, tenant_id, customer_id, next_due_on <= (
        SELECT CAST(CAST(:now AS timestamptz) AT TIME ZONE time_zone AS date)
        FROM quotum.tenants WHERE id = tenant_id
    ) AS is_due
    FROM quotum.recurring_sales
    WHERE (next_due_on, tenant_id, customer_id) > (:next_due_on, :tenant_id, :customer_id)
        AND next_due_on <= CAST(CAST(:now AS timestamptz) AT TIME ZONE 'UTC' AS date) + 1
    ORDER BY 1, 2, 3 LIMIT :most
"""


async def sweep_orders(progress: Progress) -> None:
    after = {"next_due_on": date.min, "tenant_id": "", "customer_id": ""}
    while True:
        async with progress.database.reading(progress.caller) as tx:
            await tx.keep_to_indexes()
            page = await tx.rows(_DUE, now=tx.now, most=SALES_AT_ONCE, **after)
        if not page:
            return
        after = {name: page[-1][name] for name in after}
        if due := {(row["tenant_id"], row["customer_id"]) for row in page if row["is_due"]}:
            await progress.work_through(
                sorted(due),
                partial(_sweep_customers, progress),
                lambda customer: f"{customer[1]} of {customer[0]!r} got no order.",
            )


async def _sweep_customers(progress: Progress, customers: Sequence[tuple[str, str]]) -> None:
    async with progress.database.writing(progress.caller) as tx:
        # The sweep fills tables faster than they are analyzed. A plan kept from when one was
        # small, a foreign key's included, would read all the tenant's rows for each sale.
        await tx.execute("DISCARD PLANS")
        await tx.execute("SELECT quotum.lock_records(:ids)", ids=[each for each, _ in customers])
        await runs.count(tx, progress.run, len(customers), await _generate(tx, customers))


async def catch_up(records: Records, *customer_ids: str) -> None:
    """Before a change too, so that what was due is billed as it stood, however late the sweep."""
    await _generate(records.tx, [(records.tenant_id, each) for each in customer_ids])


def order_event(kind: EventType, order: Mapping[Any, Any], **more: object) -> Event:
    facts = ("customer_id", "due_on", "currency", "total_minor", "items_total_minor")
    data = {"order_id": order["id"], **{name: str(order[name]) for name in facts}, **more}
    return Event(kind, order["tenant_id"], data=data)


async def _generate(tx: Transaction, customers: Sequence[tuple[str, str]]) -> int:
    """Returns how many orders it made or added to."""
    orders = await tx.rows(
        """
        SELECT (bill).*, is_new, is_new AND (SELECT send_emails FROM quotum.catalog)
            AND (SELECT send_emails FROM quotum.order_settings WHERE tenant_id = (bill).tenant_id)
            AND (
                SELECT email <> '' FROM quotum.customers
                WHERE (tenant_id, id) = ((bill).tenant_id, (bill).customer_id)
            ) AS is_mailed
        FROM quotum.generate_orders(:tenant_ids, :customer_ids, :now)
        ORDER BY (bill).due_on, (bill).sequence
        """,
        tenant_ids=[tenant_id for tenant_id, _ in customers],
        customer_ids=[customer_id for _, customer_id in customers],
        now=tx.now,
    )
    kinds = {True: EventType.ORDER_CREATED, False: EventType.ORDER_UPDATED}
    await log.append(tx, *(order_event(kinds[order["is_new"]], order) for order in orders))
    if mails := [
        (order["tenant_id"], {"type": EventType.ORDER_CREATED, "order_id": order["id"]})
        for order in orders
        if order["is_mailed"]
    ]:
        await outbox.add(tx, Kind.MAIL, MAIL_QUEUE, mails)
    return len(orders)
