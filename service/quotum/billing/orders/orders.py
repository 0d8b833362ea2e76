"""Reads orders, and closes or reprocesses open ones."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum, auto
from typing import Any

from sqlalchemy import RowMapping

from quotum.accounts.events import log
from quotum.accounts.events.model import EventType, changes
from quotum.base import fields
from quotum.base.db.pages import Cursor, Page
from quotum.base.errors import Refused
from quotum.billing.orders.generating import catch_up, order_event
from quotum.billing.orders.records import Kind, Records, sought


class OrderStatus(StrEnum):
    OPEN = auto()
    PAID = auto()
    CANCELED = auto()


@dataclass(frozen=True, slots=True)
class Item:
    recurring_sale_id: str
    product_id: str
    product_name: str
    quantity: int
    unit_price_minor: int
    discount_percent: int
    total_minor: int
    installment: int
    payment_method: str
    payment_link: str


@dataclass(frozen=True, slots=True)
class Order:
    id: str
    customer_id: str
    customer_name: str
    due_on: date
    currency: str
    status: OrderStatus
    total_minor: int
    items_total_minor: int
    fixed_amount: bool
    items: list[Item]
    created_at: datetime
    closed_at: datetime | None


@dataclass(frozen=True, slots=True)
class OrderFilter:
    customer_id: str = ""
    product_id: str = ""
    recurring_sale_id: str = ""
    status: OrderStatus | None = None
    query: str = ""
    newest_first: bool = False


_THIS_ORDER = "(tenant_id, id) = (:tenant_id, :id)"
_ITS_ITEMS = "quotum.order_items WHERE (tenant_id, order_id) = (:tenant_id, orders.id)"
_SELECT = f"""
    SELECT *, (
        SELECT name FROM quotum.customers WHERE (tenant_id, id) = (:tenant_id, customer_id)
    ) AS customer_name, (
        SELECT coalesce(json_agg(
            json_build_array({", ".join(Item.__dataclass_fields__)}) ORDER BY sequence
        ), '[]')
        FROM {_ITS_ITEMS}
    ) AS items
    FROM quotum.orders WHERE tenant_id = :tenant_id
"""


async def get_order(records: Records, order_id: str) -> Order:
    rows = await records.rows(f"{_SELECT} AND id = :id", id=fields.identifier("order_id", order_id))
    if not rows:
        raise Kind.ORDER.missing(order_id)
    return _order(rows[0])


async def list_orders(
    records: Records, wanted: OrderFilter, page_size: int = 0, page_token: str = ""
) -> Page[Order]:
    conditions = [f"status = '{wanted.status}'"] if wanted.status else []
    ids = {}
    for kind in (Kind.CUSTOMER, Kind.PRODUCT, Kind.RECURRING_SALE):
        if named := getattr(wanted, column := f"{kind}_id"):
            ids[column] = (await records.find(kind, named, even_deleted=True))["id"]
            same = f"{column} = :{column}"
            is_own = kind is Kind.CUSTOMER
            conditions.append(same if is_own else f"EXISTS (SELECT FROM {_ITS_ITEMS} AND {same})")
    if query := sought(wanted.query):
        conditions.append(
            f"(id = :query OR customer_id IN ({Kind.CUSTOMER.matching})"
            f" OR EXISTS (SELECT FROM {_ITS_ITEMS} AND product_id IN ({Kind.PRODUCT.matching})))"
        )
    start, beyond, way = (date.max, "<", "DESC") if wanted.newest_first else (date.min, ">", "")
    cursor = Cursor(page_size, page_token, (start, 0))
    conditions.append(f"(due_on, sequence) {beyond} (:due_on, :sequence)")
    conditions.append("due_on <> 'infinity'")  # The condition of the index orders_by_due_date.
    rows = await records.rows(
        f"{_SELECT} AND {' AND '.join(conditions)}"
        f" ORDER BY due_on {way}, sequence {way} LIMIT :limit",
        due_on=cursor.after[0],
        sequence=cursor.after[1],
        limit=cursor.limit,
        query=query,
        **ids,
    )
    page = cursor.page(rows, lambda row: (row["due_on"], row["sequence"]))
    return Page(list(map(_order, page.items)), page.next_token)


async def close_order(records: Records, order_id: str, status: OrderStatus) -> Order:
    """As paid or as canceled. Saying the same again changes nothing."""
    stored = await records.find(Kind.ORDER, order_id)
    if stored["status"] != status:
        _require_open(stored)
        await _change(
            records,
            order_id,
            f"status = '{status}', closed_at = :now",
            EventType(f"order.{status}"),
        )
    return await get_order(records, order_id)


async def reprocess_order(records: Records, order_id: str) -> Order:
    """One that is left with no item is canceled."""
    stored = await records.find(Kind.ORDER, order_id)
    _require_open(stored)
    await catch_up(records, stored["customer_id"])
    stored = await records.find(Kind.ORDER, order_id)
    before = await get_order(records, order_id)
    (freed,) = await records.rows(
        f"SELECT quotum.reprocess_items(orders) AS ids FROM quotum.orders WHERE {_THIS_ORDER}",
        id=order_id,
    )
    totals = "SELECT * FROM quotum.order_totals(orders)"
    row = await _change(
        records, order_id, f"(total_minor, items_total_minor, fixed_amount) = ({totals})"
    )
    after = await get_order(records, order_id)
    if not after.items:
        emptied = "status = 'canceled', closed_at = :now, total_minor = 0, fixed_amount = false"
        await _change(records, order_id, emptied, EventType.ORDER_CANCELED)
    elif after != before:
        told = changes(stored, row, ("total_minor", "items_total_minor", "fixed_amount"))
        await log.append(records.tx, order_event(EventType.ORDER_UPDATED, row, changes=told))
    await catch_up(records, *freed["ids"])
    return await get_order(records, order_id)


def _require_open(stored: RowMapping) -> None:
    if stored["status"] != OrderStatus.OPEN:
        raise Refused("ORDER_CLOSED", f"The order is {stored['status']}, so it never changes.")


async def _change(
    records: Records, order_id: str, assignments: str, event: EventType | None = None
) -> RowMapping:
    (row,) = await records.rows(
        f"UPDATE quotum.orders SET {assignments} WHERE {_THIS_ORDER} RETURNING *", id=order_id
    )
    if event:
        await log.append(records.tx, order_event(event, row))
    return row


def _order(row: RowMapping) -> Order:
    values: dict[str, Any] = {name: row[name] for name in Order.__dataclass_fields__}
    values |= {"status": OrderStatus(row["status"]), "items": [Item(*e) for e in row["items"]]}
    return Order(**values)
