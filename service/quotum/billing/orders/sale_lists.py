"""Reads recurring sales."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import RowMapping

from quotum.base import fields
from quotum.base.db.pages import Cursor, Page
from quotum.billing.orders.records import Kind, Records, sought
from quotum.billing.orders.sale_model import MonthlyTotal, Sale, SaleStatus

_SALES = "quotum.recurring_sales AS sale WHERE tenant_id = :tenant_id AND deleted_at IS NULL"


@dataclass(frozen=True, slots=True)
class SaleFilter:
    customer_id: str = ""
    product_id: str = ""
    status: SaleStatus | None = None
    query: str = ""


async def get_sale(records: Records, sale_id: str) -> Sale:
    rows = await _read(records, "AND id = :id", id=fields.identifier("recurring_sale_id", sale_id))
    if not rows:
        raise Kind.RECURRING_SALE.missing(sale_id)
    return _sale(rows[0])


async def list_sales(
    records: Records, wanted: SaleFilter, page_size: int = 0, page_token: str = ""
) -> Page[Sale]:
    cursor = Cursor(page_size, page_token, 0)
    conditions, values = await _conditions(records, wanted)
    choice = f"{conditions} AND sequence > :after ORDER BY sequence LIMIT :limit"
    rows = await _read(records, choice, after=cursor.after, limit=cursor.limit, **values)
    page = cursor.page(rows, lambda row: row["sequence"])
    return Page(list(map(_sale, page.items)), page.next_token)


async def monthly_totals(records: Records, wanted: SaleFilter) -> list[MonthlyTotal]:
    conditions, values = await _conditions(records, wanted)
    rows = await records.rows(
        f"""
        SELECT currency, count(*), sum(total_minor) FILTER (WHERE next_due_on IS NOT NULL)
        FROM {_SALES} {conditions} GROUP BY currency ORDER BY currency
        """,
        **values,
    )
    return [MonthlyTotal(row["currency"], row["count"], int(row["sum"] or 0)) for row in rows]


async def _conditions(records: Records, wanted: SaleFilter) -> tuple[str, dict[str, object]]:
    conditions = ""
    for kind, named in ((Kind.CUSTOMER, wanted.customer_id), (Kind.PRODUCT, wanted.product_id)):
        if named:
            await records.find(kind, named, even_deleted=True)
            conditions += f" AND {kind}_id = :{kind}_id"
    if wanted.status:
        conditions += f" AND quotum.sale_status(sale, :today) = '{wanted.status}'"
    if query := sought(wanted.query):
        conditions += f" AND (customer_id IN ({Kind.CUSTOMER.matching})"
        conditions += f" OR product_id IN ({Kind.PRODUCT.matching}))"
    ids = {"customer_id": wanted.customer_id, "product_id": wanted.product_id}
    return conditions, {"query": query, **ids}


async def _read(records: Records, choice: str, **values: object) -> list[RowMapping]:
    return await records.rows(
        f"""
        SELECT (sale).*, quotum.sale_status(sale, :today) AS status, payments.*, sold.*, (
            SELECT name FROM quotum.customers
            WHERE (tenant_id, id) = (:tenant_id, (sale).customer_id)
        ) AS customer_name
        FROM (SELECT sale FROM {_SALES} {choice}) AS chosen, LATERAL (
            SELECT name AS product_name,
                quotum.payment_link(sale, products) AS effective_payment_link
            FROM quotum.products WHERE (tenant_id, id) = (:tenant_id, (sale).product_id) LIMIT 1
        ) AS sold, LATERAL (
            SELECT count(*) FILTER (WHERE status = 'paid') AS installments_paid,
                (bool_or(status = 'paid') AND NOT bool_or(status = 'open')) IS TRUE AS paid
            FROM (
                SELECT (
                    SELECT status FROM quotum.orders WHERE (tenant_id, id) = (:tenant_id, order_id)
                )
                FROM quotum.order_items
                WHERE (tenant_id, recurring_sale_id) = (:tenant_id, (sale).id) OFFSET 0
            ) AS billed
        ) AS payments
        ORDER BY (sale).sequence
        """,
        **values,
    )


def _sale(row: RowMapping) -> Sale:
    values: dict[str, Any] = {name: row[name] for name in Sale.__dataclass_fields__}
    values["status"] = SaleStatus(row["status"])
    return Sale(**values)
