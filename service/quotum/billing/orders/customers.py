"""Those to whom a tenant sells."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from sqlalchemy import RowMapping

from quotum.base import fields
from quotum.base.db.pages import Cursor, Page
from quotum.base.ids import new_id
from quotum.billing.orders import checks
from quotum.billing.orders.generating import catch_up
from quotum.billing.orders.records import Kind, Records, sought

CHANGEABLE = ("name", "email", "fixed_amount")


@dataclass(frozen=True, slots=True)
class FixedAmount:
    amount_minor: int
    currency: str
    starts_on: date | None = None
    ends_on: date | None = None


@dataclass(frozen=True, slots=True)
class Customer:
    name: str = field(repr=False)
    email: str = field(default="", repr=False)
    fixed_amount: FixedAmount | None = None
    id: str = ""
    created_at: datetime | None = None


async def create_customer(
    records: Records, wanted: Customer, idempotency_key: str = ""
) -> Customer:
    values, made = _columns(wanted), new_id("cst")
    request = tuple(map(str, values.values()))
    if earlier := await records.earlier(Kind.CUSTOMER, idempotency_key, request, made):
        return await get_customer(records, earlier)
    await records.insert(Kind.CUSTOMER, made, values)
    return await get_customer(records, made)


async def get_customer(records: Records, customer_id: str) -> Customer:
    return _customer(await records.find(Kind.CUSTOMER, customer_id))


async def update_customer(records: Records, values: Customer, mask: Collection[str]) -> Customer:
    fields.update_mask(mask, CHANGEABLE)
    stored = await records.find(Kind.CUSTOMER, values.id)
    after = _columns(replace(_customer(stored), **{name: getattr(values, name) for name in mask}))
    await catch_up(records, values.id)
    await records.update(Kind.CUSTOMER, stored, after)
    return await get_customer(records, values.id)


async def delete_customer(records: Records, customer_id: str) -> None:
    """Its orders keep its name. Its address goes."""
    await records.find(Kind.CUSTOMER, customer_id)
    await catch_up(records, customer_id)
    await records.require_unused(Kind.CUSTOMER, customer_id)
    await records.delete(Kind.CUSTOMER, customer_id, email="")


async def list_customers(
    records: Records, query: str = "", page_size: int = 0, page_token: str = ""
) -> Page[Customer]:
    cursor = Cursor(page_size, page_token, 0)
    page = await records.page_of(Kind.CUSTOMER, sought(query), cursor)
    return Page(list(map(_customer, page.items)), page.next_token)


def _columns(customer: Customer) -> dict[str, object]:
    name, email = checks.name(customer.name), fields.email(customer.email.strip())
    if fixed := customer.fixed_amount:
        checks.within("fixed_amount.amount_minor", fixed.amount_minor, 0)
        checks.days("fixed_amount.", fixed.starts_on, fixed.ends_on)
    return {
        "name": name,
        "email": email,
        "fixed_amount_minor": fixed and fixed.amount_minor,
        "fixed_currency": fixed and checks.currency("fixed_amount.currency", fixed.currency),
        "fixed_starts_on": fixed and fixed.starts_on,
        "fixed_ends_on": fixed and fixed.ends_on,
    }


def _customer(row: RowMapping) -> Customer:
    terms = [row[f"fixed_{name}"] for name in FixedAmount.__dataclass_fields__]
    fixed = FixedAmount(*terms) if row["fixed_currency"] else None
    return Customer(row["name"], row["email"], fixed, row["id"], row["created_at"])
