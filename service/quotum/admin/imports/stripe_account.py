"""Imports the subscriptions of a Stripe account, and makes the tenants that they lack."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel

from quotum.accounts.tenants.model import Tenant, checked
from quotum.accounts.tenants.store import create_tenant
from quotum.admin.imports.records import ACTOR
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction
from quotum.base.errors import Conflict, Invalid
from quotum.billing.gateways import payloads
from quotum.billing.gateways.answers import Mark, mark_inbox, take_in
from quotum.billing.gateways.owners import find_tenant
from quotum.billing.gateways.plans import PriceList
from quotum.billing.gateways.reports import GatewayEvent, StripeSnapshot
from quotum.billing.gateways.stripe import objects
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.billing.gateways.stripe.history import STATUSES
from quotum.billing.gateways.tombstones import is_buried
from quotum.plans.catalog.store import no_catalog


@dataclass(slots=True)
class AccountSummary:
    tenants_made: set[str] = field(default_factory=set)
    made: int = 0
    changed: int = 0
    unchanged: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    """By cause."""


class _Customer(objects.Owned):
    name: str | None = None
    email: str | None = None
    preferred_locales: list[str] | None = None


class _Listed(BaseModel):
    customer: _Customer | str | None = None


class AccountImport:
    def __init__(self, database: Database, production: bool, dry_run: bool) -> None:
        self._database = database
        self._production = production
        self._dry_run = dry_run
        self._caller = Caller(ACTOR)
        self._summary = AccountSummary()

    async def run(self, api: StripeApi, advance: Callable[[int], None]) -> AccountSummary:
        async with self._database.reading(self._caller) as tx:
            price_list = await PriceList.load(tx, self._production)
        if not price_list.entries:
            raise no_catalog()
        mark = await mark_inbox(self._database, self._caller)
        async for page in api.subscriptions(with_customers=True):
            for body in page:
                try:
                    await self._import(api.read(body), body, price_list, mark)
                except (Invalid, Conflict) as error:
                    self._summary.skipped[error.message] += 1
                advance(1)
            mark = await mark_inbox(self._database, self._caller)
        return self._summary

    async def _import(
        self, answer: GatewayEvent, body: Any, price_list: PriceList, mark: Mark
    ) -> None:
        listed = payloads.checked(_Listed, body)
        _require_understood(answer, price_list)
        async with self._database.writing(self._caller) as tx:
            customer = listed.customer if isinstance(listed.customer, _Customer) else _Customer()
            answer, made_tenant = await self._with_tenant(tx, answer, customer)
            recomputed = await take_in(
                tx, [answer], mark, "imported", production=self._production, is_import=True
            )
            if self._dry_run:
                await tx.connection.rollback()
        self._summary.tenants_made.update(made_tenant)
        if recomputed is None or not recomputed.changed:
            self._summary.unchanged += 1
        elif "id" in recomputed.changed:
            self._summary.made += 1
        else:
            self._summary.changed += 1

    async def _with_tenant(
        self, tx: Transaction, answer: GatewayEvent, customer: _Customer
    ) -> tuple[GatewayEvent, list[str]]:
        """Also returns the id of the tenant, if it had to be made."""
        if not answer.named_tenant and not await find_tenant(
            tx, answer.gateway, answer.subject, [answer]
        ):
            answer = replace(answer, named_tenant=customer.named_tenant or answer.customer_id)
        # Without its customer, who may be another tenant's as well.
        by_name = replace(answer, customer_id="") if answer.named_tenant else answer
        if await find_tenant(tx, answer.gateway, answer.subject, [by_name]):
            return answer, []
        if await is_buried(tx, answer.gateway, answer.subject, answer.customer_id):
            raise Conflict("TENANT_ERASED", "Its tenant was erased.")
        tenant = await create_tenant(tx, _tenant(answer.named_tenant, customer))
        return answer, [tenant.id]


def _require_understood(answer: GatewayEvent, price_list: PriceList) -> None:
    snapshot = answer.report
    assert isinstance(snapshot, StripeSnapshot)
    if not any(price_list.has_price(item.price_id) for item in snapshot.items):
        prices = ", ".join(repr(item.price_id) for item in snapshot.items)
        raise Invalid("UNKNOWN_PRICE", f"The catalog has no stripe_price_id among {prices}.")
    if snapshot.status not in STATUSES:
        raise Invalid("UNKNOWN_STATUS", f"The status {snapshot.status!r} is unknown.")


def _tenant(tenant_id: str, customer: _Customer) -> Tenant:
    """A detail that Stripe allows and Quotum does not is no reason to leave a payer out."""
    tenant = checked(Tenant(tenant_id))
    details: dict[str, Any] = {
        "name": " ".join((customer.name or "").split()),
        "email": (customer.email or "").strip(),
        "locale": next(iter(customer.preferred_locales or ()), ""),
    }
    for name, value in details.items():
        with suppress(Invalid):
            tenant = checked(replace(tenant, **{name: value}))
    return tenant
