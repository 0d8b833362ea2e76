"""Tells a customer of a new order by e-mail, if its tenant wants that."""

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.accounts.tenants.store import get_tenant
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.base.money import format_money
from quotum.base.outbox.model import Job, Result, Status
from quotum.billing.orders.orders import OrderStatus, get_order
from quotum.billing.orders.records import Kind, Records, reading_records
from quotum.delivery.mail.sending import Mailer
from quotum.delivery.mail.templates import Letter, Templates


async def sends_emails(records: Records) -> bool:
    return bool(
        await records.rows(
            "SELECT 1 FROM quotum.order_settings WHERE tenant_id = :tenant_id AND send_emails"
        )
    )


async def set_sends_emails(records: Records, wanted: bool) -> None:
    if wanted != await sends_emails(records):
        await records.tx.execute(
            "INSERT INTO quotum.order_settings VALUES (:tenant_id, :wanted)"
            " ON CONFLICT (tenant_id) DO UPDATE SET send_emails = :wanted",
            tenant_id=records.tenant_id,
            wanted=wanted,
        )
        data = {"send_emails": wanted}
        await log.append(
            records.tx, Event(EventType.ORDER_SETTINGS_UPDATED, records.tenant_id, data=data)
        )


async def send_order(database: Database, templates: Templates, mailer: Mailer, job: Job) -> Result:
    """It tells of the order as it stands at each attempt."""
    async with reading_records(database, Caller("worker"), job.tenant_id) as records:
        order = await get_order(records, job.payload["order_id"])
        address = (await records.find(Kind.CUSTOMER, order.customer_id, even_deleted=True))["email"]
        tenant, is_wanted = await get_tenant(records.tx, job.tenant_id), await sends_emails(records)
    if order.status is not OrderStatus.OPEN:
        return Result(Status.DROPPED, f"The order is {order.status}.")
    if not (address and is_wanted):
        return Result(Status.DROPPED, "The customer has no address, or order e-mails are off.")
    subject, body = templates.render(
        Letter.ORDER,
        tenant.locale,
        day=order.due_on,
        tenant_id=tenant.id,
        name=order.customer_name,
        seller=tenant.name,
        order_id=order.id,
        amount=format_money(order.total_minor, order.currency, tenant.locale),
        products=list(dict.fromkeys(item.product_name for item in order.items)),
        links=list(dict.fromkeys(filter(None, (item.payment_link for item in order.items)))),
    )
    return await mailer.send(job.id, address, subject, body)
