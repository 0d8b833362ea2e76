"""What a tenant sells."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import RowMapping

from quotum.base import fields
from quotum.base.db.pages import Cursor, Page
from quotum.base.ids import new_id
from quotum.billing.orders import checks
from quotum.billing.orders.records import Kind, Records, sought

CHANGEABLE = ("name", "price_minor", "currency", "payment_link")


@dataclass(frozen=True, slots=True)
class Product:
    name: str
    price_minor: int
    currency: str
    payment_link: str = ""
    id: str = ""
    created_at: datetime | None = None


async def create_product(records: Records, wanted: Product, idempotency_key: str = "") -> Product:
    values, made = _columns(wanted), new_id("prd")
    if earlier := await records.earlier(
        Kind.PRODUCT, idempotency_key, tuple(values.values()), made
    ):
        return await get_product(records, earlier)
    await records.insert(Kind.PRODUCT, made, values)
    return await get_product(records, made)


async def get_product(records: Records, product_id: str) -> Product:
    return _product(await records.find(Kind.PRODUCT, product_id))


async def update_product(records: Records, values: Product, mask: Collection[str]) -> Product:
    fields.update_mask(mask, CHANGEABLE)
    stored = await records.find(Kind.PRODUCT, values.id)
    after = replace(_product(stored), **{name: getattr(values, name) for name in mask})
    await records.update(Kind.PRODUCT, stored, _columns(after))
    return await get_product(records, values.id)


async def delete_product(records: Records, product_id: str) -> None:
    await records.require_unused(Kind.PRODUCT, product_id)
    await records.delete(Kind.PRODUCT, product_id)


async def list_products(
    records: Records, query: str = "", page_size: int = 0, page_token: str = ""
) -> Page[Product]:
    page = await records.page_of(Kind.PRODUCT, sought(query), Cursor(page_size, page_token, 0))
    return Page(list(map(_product, page.items)), page.next_token)


def _columns(product: Product) -> dict[str, object]:
    checks.within("price_minor", product.price_minor, 0)
    return {
        "name": checks.name(product.name),
        "price_minor": product.price_minor,
        "currency": checks.currency("currency", product.currency),
        "payment_link": checks.link(product.payment_link),
    }


def _product(row: RowMapping) -> Product:
    return Product(**{name: row[name] for name in Product.__dataclass_fields__})
