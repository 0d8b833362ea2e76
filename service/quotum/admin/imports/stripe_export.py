"""Reads the subscriptions export of Stripe's Dashboard, which has a row for each item."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Any

from quotum.admin.imports import cells
from quotum.admin.imports.columns import INSTANTS, TENANT_ID, squeezed
from quotum.admin.imports.entries import Entry, Gathering, checked_rows, read_row
from quotum.admin.imports.problems import BadCell, Problems, letters
from quotum.admin.imports.sheet import Sheet
from quotum.admin.imports.summary import Summary
from quotum.base.errors import Invalid
from quotum.billing.gateways.plans import PriceList
from quotum.billing.gateways.reports import StripeItem
from quotum.billing.gateways.stripe.items import read_items
from quotum.plans.catalog.scalars import quote
from quotum.plans.subscriptions.model import Status
from quotum.plans.subscriptions.starting import MAX_UNITS

MAX_ITEMS = 250
SUBSCRIPTION = "stripe_subscription_id"
CUSTOMER = "stripe_customer_id"

# The columns that are read, each under the name of Quotum's own where there is one.
_REQUIRED = {
    "id": SUBSCRIPTION,
    "Customer ID": CUSTOMER,
    "Plan": "plan",
    "Status": "status",
    "Current Period End (UTC)": "current_period_end",
    "Cancel At Period End": "cancel_at_period_end",
}
_OPTIONAL = {
    "tenant_id (metadata)": TENANT_ID,
    "Customer Name": "name",
    "Customer Email": "email",
    "Quantity": "quantity",
    "Start Date (UTC)": "started_at",
    "Current Period Start (UTC)": "current_period_start",
    "Trial End (UTC)": "trial_ends_at",
    "Cancel At (UTC)": "cancel_at",
    "Ended At (UTC)": "ended_at",
}
_COLUMNS = {squeezed(header): name for header, name in (_REQUIRED | _OPTIONAL).items()}
_OF_ITEM = ("plan", "quantity", "current_period_start", "current_period_end")
_OF_CUSTOMER = (CUSTOMER, "name", "email")
_FLAGS = {"true": True, "false": False, "verdadeiro": True, "falso": False}


@dataclass(frozen=True, slots=True)
class Item:
    row: int
    values: dict[str, Any]


@dataclass(slots=True)
class Export:
    problems: Problems
    subscriptions: dict[str, list[Item]] = field(default_factory=lambda: defaultdict(list))

    @property
    def customer_ids(self) -> set[str]:
        return {items[0].values[CUSTOMER] for items in self.subscriptions.values()}

    def entries(
        self, price_list: PriceList, owners: Mapping[str, str], now: datetime, summary: Summary
    ) -> list[Entry]:
        """`owners` has the tenant of each customer that Quotum knows."""
        held = list(self._understood(price_list, now, summary))
        for each in held:
            customer = each.values[CUSTOMER]
            each.values.setdefault(TENANT_ID, owners.get(customer, customer))
        # A tenant has one customer id, and a customer one tenant. Subscriptions need neither.
        taken, served, gathering = dict(owners), set(), Gathering(self.problems)
        for each in sorted(held, key=_strongest_claim, reverse=True):
            tenant_id, customer = each.values[TENANT_ID], each.values[CUSTOMER]
            if tenant_id not in served and taken.setdefault(customer, tenant_id) == tenant_id:
                served.add(tenant_id)
            else:
                for name in _OF_CUSTOMER:
                    each.values.pop(name, None)
        for each in held:
            gathering.add(each.row, each.values)
        return gathering.in_order()

    def _understood(self, price_list: PriceList, now: datetime, summary: Summary) -> Iterator[Item]:
        """Each subscription as one row of Quotum's own columns."""
        noted = set()
        for items in self.subscriptions.values():
            as_stripes = [_as_stripes(each, price_list) for each in items]
            unknown = [each for each in items if not price_list.has_price(each.values["plan"])]
            sold, period = read_items(as_stripes, price_list)
            if sold is None:
                first = unknown[0]
                problem = f"no plan of the catalog has the price {quote(first.values['plan'])}"
                if first.values["status"].is_final:
                    place = self.problems.place(first.row, "plan")
                    summary.note(f"{place}: it has ended, and {problem}.")
                else:
                    fix = "Add it as a stripe_price_id, or remove the subscription's rows."
                    self.problems.add(first.row, "plan", f"{problem}. {fix}")
                continue
            main = items[[each.period for each in as_stripes].index(period)]
            for each in unknown:
                price = each.values["plan"]
                if each.values.get("quantity") and price not in noted:
                    noted.add(price)
                    place = self.problems.place(each.row, "plan")
                    summary.note(f"{place}: the catalog has no price {quote(price)}.")
            if max(sold.add_ons.values(), default=0) > MAX_UNITS:
                message = f"an add-on's quantity may be {MAX_UNITS} at most. Correct it."
                self.problems.add(main.row, "quantity", message)
            bought = {"plan": sold.plan, "interval": sold.interval, "quantity": sold.seats or 1}
            yield Item(main.row, _terms(main.values, now) | bought | {"add_ons": sold.add_ons})


def is_export(header: Sequence[str]) -> bool:
    spelt = [squeezed(cell) for cell in header]
    return {"id", "customerid"} <= set(spelt) and any(each.endswith("(utc)") for each in spelt)


def read_export(
    sheet: Sheet,
    vocabulary: cells.Vocabulary,
    spelling: cells.Spelling,
    problems: Problems,
    advance: Callable[[int], None],
) -> Export:
    problems.positions = positions = _read_header(sheet, problems)
    readers = cells.readers(vocabulary, spelling, sheet.delimiter)
    readers |= {name: partial(_in_utc, readers[name]) for name in INSTANTS}
    readers |= {name: partial(_if_allowed, readers[name]) for name in ("name", "email")}
    readers |= {"plan": str, "cancel_at_period_end": _flag}
    by_position = {position: (name, readers[name]) for name, position in positions.items()}
    export, width = Export(problems), len(sheet.header)
    for row, texts in checked_rows(sheet, problems, advance):
        if len(texts) <= max(positions.values()) or any(texts[width:]):
            message = f"it has {len(texts)} cells, and the header {width}. Export the file again."
            problems.add(row, None, message)
            continue
        wanted = [
            " ".join(text.split()) if position in by_position else ""
            for position, text in enumerate(texts)
        ]
        if empty := [name for name in _REQUIRED.values() if not wanted[positions[name]]]:
            problems.add(row, empty[0], "it is empty. Export the file again, or fill it in.")
        elif values := read_row(row, wanted, by_position, problems):
            _add_item(export.subscriptions[values[SUBSCRIPTION]], Item(row, values), problems)
    problems.raise_any()
    return export


def _read_header(sheet: Sheet, problems: Problems) -> dict[str, int]:
    positions: dict[str, int] = {}
    for position, cell in enumerate(sheet.header):
        name = _COLUMNS.get(squeezed(cell))
        if name and (first := positions.setdefault(name, position)) != position:
            message = f"column {letters(first)} is {quote(cell)} already. Remove one of them."
            problems.add(sheet.header_row, position, message)
    if missing := [quote(header) for header, name in _REQUIRED.items() if name not in positions]:
        message = (
            f"this looks like an export from Stripe, but it lacks {', '.join(missing)}. Export the"
            " subscriptions with all columns, and with times in UTC."
        )
        problems.add(sheet.header_row, None, message)
    problems.raise_any()
    return positions


def _add_item(items: list[Item], item: Item, problems: Problems) -> None:
    """Stripe allows a price once in a subscription, so a row that repeats one adds nothing."""
    twin = next((each for each in items if each.values["plan"] == item.values["plan"]), None)
    other = twin or (items[0] if items else item)
    for name in _COLUMNS.values():
        if (twin or name not in _OF_ITEM) and other.values.get(name) != item.values.get(name):
            message = f"row {other.row} says otherwise of the same subscription. Keep one export."
            problems.add(item.row, name, message)
            return
    if len(items) == MAX_ITEMS:
        message = f"a subscription may have {MAX_ITEMS} items. Check the column of ids."
        problems.add(item.row, SUBSCRIPTION, message)
    elif not twin:
        items.append(item)


def _terms(values: Mapping[str, Any], now: datetime) -> dict[str, Any]:
    terms = {name: value for name, value in values.items() if value is not None}
    status, is_leaving = terms["status"], terms.pop("cancel_at_period_end")
    if status.is_final:
        terms.pop("cancel_at", None)
    elif is_leaving:
        terms["cancel_at"] = terms["current_period_end"]
    if status in (Status.PAST_DUE, Status.UNPAID):
        terms["past_due_since"] = now  # The export does not say.
    return terms


def _strongest_claim(held: Item) -> tuple[object, ...]:
    values = held.values
    is_namesake = values[TENANT_ID] == values[CUSTOMER]
    began = values.get("started_at") or values["current_period_end"]
    return is_namesake, not values["status"].is_final, began, values[SUBSCRIPTION]


def _as_stripes(item: Item, price_list: PriceList) -> StripeItem:
    """The export marks a metered item only by a quantity that is empty or 0."""
    price, quantity = item.values["plan"], item.values.get("quantity")
    end = item.values["current_period_end"]
    return StripeItem(
        price_id=price,
        quantity=quantity or 0,
        period=(item.values.get("current_period_start") or end, end),
        has_quantity=quantity is not None if price in price_list.add_ons else bool(quantity),
    )


def _in_utc(read: cells.Reader, text: str) -> datetime:
    moment: datetime = read(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _if_allowed(read: cells.Reader, text: str) -> Any:
    """A detail that Stripe allows and Quotum does not is no reason to leave a payer out."""
    with suppress(Invalid):
        return read(text)
    return None


def _flag(text: str) -> bool:
    if text.lower() not in _FLAGS:
        raise BadCell(f"{quote(text)} is neither true nor false. Write one of them.")
    return _FLAGS[text.lower()]
