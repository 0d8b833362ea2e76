"""Creates, edits or deletes a recurring sale."""

from starlette.responses import Response

from quotum.accounts.keys.scopes import Scope
from quotum.accounts.tenants.store import get_tenant
from quotum.base.money import format_money, major_units
from quotum.billing.orders import sales
from quotum.billing.orders.products import get_product
from quotum.billing.orders.records import Kind, Records, writing_records
from quotum.billing.orders.sale_lists import get_sale
from quotum.billing.orders.sale_model import CHANGEABLE, Sale, Terms
from quotum.web.console.forms import Form
from quotum.web.console.pickers import both_pickers
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit, redirect


async def sale_form(visit: Visit) -> Response:
    async with visit.reading_records() as records:
        sale = await get_sale(records, visit.query("id")) if visit.query("id") else None
    fresh = {"quantity": "1", "starts_on": str(records.today), "bill_day": str(records.today.day)}
    form = visit.form(**_as_typed(sale) if sale else fresh)
    if visit.posted and "search" not in visit.posted:
        with form.noting_errors():
            async with writing_records(visit.database, visit.caller, visit.tenant_id) as records:
                saved = await (_update(records, form, sale.id) if sale else _create(records, form))
            return redirect("sale", tenant=visit.tenant_id, id=saved, done="sale")
    async with visit.reading_records() as records:
        tenant = await get_tenant(records.tx, records.tenant_id)
        pickers = await both_pickers(records, form.typed, keep_chosen="search" not in form.typed)
    return visit.render("sale_form", form, tenant=tenant, sale=sale, pickers=pickers)


async def delete(visit: Visit) -> Response:
    form, sale_id = visit.form(), visit.query("id")
    if visit.posted:
        with form.noting_errors():
            async with writing_records(visit.database, visit.caller, visit.tenant_id) as records:
                if await form.is_first(records.tx, f"delete {sale_id}", records.tenant_id):
                    await sales.delete_sale(records, sale_id)
            return redirect("sales", tenant=visit.tenant_id, done="sale/delete")
    async with visit.reading_records() as records:
        tenant = await get_tenant(records.tx, records.tenant_id)
        stored = await records.find(Kind.RECURRING_SALE, sale_id, even_deleted=True)
        sale = None if stored["deleted_at"] else await get_sale(records, sale_id)
    return visit.render("sale_delete", form, tenant=tenant, sale=sale)


async def _create(records: Records, form: Form) -> str:
    terms = _terms(form, await _price(records, form, None))
    await form.is_first(records.tx, "create sale", records.tenant_id)
    # Also on a repeat, which the same key answers with the sale that it made.
    past = bool(form.text("bill_past_months"))
    return (await sales.create_sale(records, terms, form.token, bill_past_months=past)).id


async def _update(records: Records, form: Form, sale_id: str) -> str:
    """Only what was changed in the form, so that somebody else's edit of the rest stands."""
    mask = [name for name in CHANGEABLE if form.text(name) != form.text(f"was:{name}")]
    sale = await get_sale(records, sale_id)
    is_price_left = "product_id" in mask and "unit_price_minor" not in mask
    if is_price_left:
        mask.append("unit_price_minor")  # The price that is shown is the one that is saved.
    price = await _price(records, form, sale) if "unit_price_minor" in mask else None
    if is_price_left:
        await _question_old_price(records, form)
    terms = _terms(form, price)
    if await form.is_first(records.tx, f"edit {sale_id}", records.tenant_id):
        past = bool(form.text("bill_past_months"))
        await sales.update_sale(records, sale_id, terms, mask, bill_past_months=past)
    return sale_id


async def _question_old_price(records: Records, form: Form) -> None:
    """Once for each product, since the old price may be meant."""
    if (product_id := form.text("product_id")) and product_id != form.text("seen:product_id"):
        form.typed["seen:product_id"] = product_id
        product = await get_product(records, product_id)
        form.errors["unit_price_minor"] = (
            f"This was the old product's price. {product.name} costs"
            f" {format_money(product.price_minor, product.currency)}. Empty this field to take"
            f" that, or save again to charge this amount in {product.currency}."
        )


async def _price(records: Records, form: Form, sale: Sale | None) -> int | None:
    name, product_id = "unit_price_minor", form.text("product_id")
    if sale and product_id == sale.product_id:
        return form.money(name, sale.currency)
    if sale and product_id == form.text("was:product_id"):
        # The price was typed for the old product, perhaps in another currency.
        form.errors[name] = "Somebody has changed the product meanwhile. Open the sale again."
    elif product_id:
        return form.money(name, (await get_product(records, product_id)).currency)
    return None


def _terms(form: Form, price: int | None) -> Terms:
    for name in ("customer", "product"):
        if not form.text(f"{name}_id"):
            form.errors[f"{name}_id"] = f"Choose a {name}."
    return Terms(
        form.text("customer_id"),
        form.text("product_id"),
        form.required_integer("quantity"),
        price,
        form.integer("discount_percent") or 0,
        form.integer("bill_day"),
        form.day("starts_on"),
        form.day("ends_on"),
        form.integer("installments"),
        form.text("payment_method"),
        form.text("payment_link"),
    )


def _as_typed(sale: Sale) -> dict[str, str]:
    values = {name: getattr(sale, name) for name in CHANGEABLE}
    values["unit_price_minor"] = f"{major_units(sale.unit_price_minor or 0, sale.currency):f}"
    typed = {name: "" if value is None else str(value) for name, value in values.items()}
    return typed | {f"was:{name}": text for name, text in typed.items()}


routes = [
    route("sale/edit", sale_form, to_see=Scope.ADMIN, posts=True),
    route("sale/delete", delete, to_see=Scope.ADMIN, posts=True),
]
