"""Creates, changes and deletes recurring sales."""

from collections.abc import Collection
from dataclasses import asdict, astuple, replace
from datetime import date
from typing import Any

from dateutil.relativedelta import relativedelta

from quotum.base import fields
from quotum.base.errors import Invalid
from quotum.base.ids import new_id
from quotum.billing.orders import checks
from quotum.billing.orders.generating import catch_up
from quotum.billing.orders.records import Kind, Records, overflow
from quotum.billing.orders.sale_lists import get_sale
from quotum.billing.orders.sale_model import CHANGEABLE, Sale, Terms

MAX_PAST_MONTHS = 120
MAX_INSTALLMENTS = 10_000


async def create_sale(
    records: Records, terms: Terms, idempotency_key: str = "", *, bill_past_months: bool = False
) -> Sale:
    made, request = new_id("sale"), tuple(map(str, (*astuple(terms), bill_past_months)))
    if earlier := await records.earlier(Kind.RECURRING_SALE, idempotency_key, request, made):
        return await get_sale(records, earlier)
    values = await _columns(records, replace(terms, starts_on=terms.starts_on or records.today))
    values["bills_from"] = _billing_start(records, values["starts_on"], bill_past_months)
    await records.insert(Kind.RECURRING_SALE, made, values)
    return await _scheduled(records, made, values["bills_from"])


async def update_sale(
    records: Records,
    sale_id: str,
    values: Terms,
    mask: Collection[str],
    *,
    bill_past_months: bool = False,
) -> Sale:
    fields.update_mask(mask, CHANGEABLE)
    await catch_up(records, (await records.find(Kind.RECURRING_SALE, sale_id))["customer_id"])
    stored = await records.find(Kind.RECURRING_SALE, sale_id)
    terms = Terms(**{n: getattr(values, n) if n in mask else stored[n] for n in CHANGEABLE})
    is_same_product = terms.product_id == stored["product_id"]
    if not is_same_product and "unit_price_minor" not in mask:
        terms = replace(terms, unit_price_minor=None)
    keeps_currency = is_same_product and terms.unit_price_minor is not None
    after = await _columns(records, terms, stored["currency"] if keeps_currency else None)
    # A schedule that starts anew does not bill the months in which it stood still.
    if bill_past_months or stored["next_due_on"] is None:
        after["bills_from"] = _billing_start(records, after["starts_on"], bill_past_months)
    elif terms.starts_on != stored["starts_on"]:
        after["bills_from"] = min(records.today, max(stored["bills_from"], stored["starts_on"]))
    await records.update(Kind.RECURRING_SALE, stored, after)
    # Earlier months are done with, even one that the old terms left unbilled.
    earliest = after["starts_on"] if bill_past_months else records.today.replace(day=1)
    return await _scheduled(records, sale_id, earliest)


async def delete_sale(records: Records, sale_id: str) -> None:
    await catch_up(records, (await records.find(Kind.RECURRING_SALE, sale_id))["customer_id"])
    await records.delete(Kind.RECURRING_SALE, sale_id, next_due_on=None)


async def _columns(records: Records, terms: Terms, currency: str | None = None) -> dict[str, Any]:
    checks.within("quantity", terms.quantity, 1)
    checks.within("unit_price_minor", terms.unit_price_minor, 0)
    checks.within("discount_percent", terms.discount_percent, 0, 100)
    checks.within("bill_day", terms.bill_day, 1, 31)
    checks.within("installments", terms.installments, 1, MAX_INSTALLMENTS)
    checks.days("", terms.starts_on, terms.ends_on)
    fields.line("payment_method", terms.payment_method)
    link = checks.link(terms.payment_link)
    if terms.starts_on is None:
        raise Invalid("MISSING_FIELD", "starts_on cannot be cleared.")
    await records.find(Kind.CUSTOMER, terms.customer_id)
    product = await records.find(Kind.PRODUCT, terms.product_id)
    price = product["price_minor"] if terms.unit_price_minor is None else terms.unit_price_minor
    total = (terms.quantity * price * (100 - terms.discount_percent) + 50) // 100
    if total > checks.MAX_AMOUNT:
        raise overflow()
    return asdict(terms) | {
        "unit_price_minor": price,
        "total_minor": total,
        "currency": currency or product["currency"],
        "payment_link": link,
    }


def _billing_start(records: Records, starts_on: date, bill_past_months: bool) -> date:
    if not bill_past_months:
        return records.today
    if starts_on < records.today - relativedelta(months=MAX_PAST_MONTHS):
        raise Invalid(
            "INVALID_FIELD",
            f"starts_on is too early: bill_past_months reaches {MAX_PAST_MONTHS} months back.",
        )
    return starts_on


async def _scheduled(records: Records, sale_id: str, earliest: date) -> Sale:
    """Any of a customer's sales can come to share an order, so all must fit in one."""
    (sale,) = await records.rows(
        """
        UPDATE quotum.recurring_sales AS sale SET next_due_on = quotum.next_due(sale, :earliest)
        WHERE (tenant_id, id) = (:tenant_id, :id)
        RETURNING customer_id, total_minor + (
            SELECT coalesce(sum(total_minor), 0) FROM quotum.recurring_sales
            WHERE (tenant_id, customer_id, currency) = (:tenant_id, sale.customer_id, sale.currency)
                AND id <> sale.id AND next_due_on IS NOT NULL
        ) AS most
        """,
        id=sale_id,
        earliest=earliest,
    )
    if sale["most"] > checks.MAX_AMOUNT:
        raise overflow()
    await catch_up(records, sale["customer_id"])
    return await get_sale(records, sale_id)
