"""The choices of a customer or product picker, searched on the server."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from starlette.responses import JSONResponse, Response

from quotum.base.errors import Invalid, NotFound
from quotum.base.money import format_money
from quotum.billing.orders.customers import list_customers
from quotum.billing.orders.products import list_products
from quotum.billing.orders.records import Kind, Records
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit

MAX_CHOICES = 20


@dataclass(frozen=True, slots=True)
class Picker:
    choices: dict[str, str]
    """Labels by id."""
    hint: str


async def both_pickers(
    records: Records, typed: Mapping[str, str], *, keep_chosen: bool = True
) -> dict[str, Picker]:
    """Without `keep_chosen`, a search that does not find what was chosen drops it."""
    pickers = {}
    for kind in (Kind.CUSTOMER, Kind.PRODUCT):
        query, chosen = typed.get(f"{kind}_query", ""), typed.get(f"{kind}_id")
        try:
            picker = await _search(records, kind, query)
        except Invalid as error:
            picker = Picker({}, error.message)
        if chosen and chosen not in picker.choices and (keep_chosen or not query):
            with suppress(Invalid, NotFound):
                picker.choices[chosen] = (await records.find(kind, chosen, even_deleted=True))[
                    "name"
                ]
        pickers[kind.value] = picker
    return pickers


async def _search(records: Records, kind: Kind, query: str) -> Picker:
    if kind is Kind.CUSTOMER:
        customers = await list_customers(records, query, MAX_CHOICES)
        has_more = bool(customers.next_token)
        choices = {e.id: f"{e.name} · {e.email}" if e.email else e.name for e in customers.items}
    else:
        products = await list_products(records, query, MAX_CHOICES)
        has_more = bool(products.next_token)
        choices = {
            e.id: f"{e.name} · {format_money(e.price_minor, e.currency)}" for e in products.items
        }
    if has_more:
        return Picker(choices, f"The first {MAX_CHOICES}. Search to find the rest.")
    return Picker(choices, f"{len(choices)} found." if query or not choices else "")


async def choices(visit: Visit) -> Response:
    kind = Kind.CUSTOMER if visit.query("kind") == Kind.CUSTOMER else Kind.PRODUCT
    async with visit.reading_records() as records:
        picker = await _search(records, kind, visit.query("query"))
    return JSONResponse({"choices": picker.choices, "hint": picker.hint})


routes = [route("choices", choices)]
