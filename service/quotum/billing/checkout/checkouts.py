"""Sends a tenant to Stripe, to buy or to manage what it bought.

No transaction is open while Stripe is asked. Nothing is granted here: Stripe's events do that.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

from quotum.accounts.tenants.store import get_tenant
from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db import idempotency
from quotum.base.db.transactions import Database, Transaction
from quotum.base.errors import Invalid, Refused, Unavailable
from quotum.base.settings import Settings
from quotum.billing.checkout import carts, sessions
from quotum.billing.checkout.carts import Cart
from quotum.billing.gateways.requests import GatewayFailure
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.billing.gateways.stripe.history import STATUSES
from quotum.plans.catalog.model import Catalog
from quotum.plans.catalog.store import Offer, load_catalog, no_catalog
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.model import Gateway, Subscription
from quotum.plans.subscriptions.starting import interval_of, open_offer

# At the pace of calls to Stripe, more would not be answered in time.
MAX_WAITING = 100

# A tenant's sessions for plans form a chain: each is the one result of "follow the last".
_FOLLOW = "follow_checkout"
_START = "start"


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    is_portal: bool = False
    warnings: tuple[str, ...] = ()


class Checkouts:
    def __init__(self, settings: Settings, database: Database, stripe: StripeApi | None) -> None:
        self._production = settings.is_production
        self._database = database
        self._stripe = stripe
        # However slow Stripe is, most of the server's places stay free for decisions.
        self._places = asyncio.Semaphore(min(MAX_WAITING, settings.max_calls_in_flight // 4 + 1))

    async def checkout(self, caller: Caller, cart: Cart) -> Link:
        cart.check()
        self._check(cart.idempotency_key, success_url=cart.success_url, cancel_url=cart.cancel_url)
        async with self._turn() as stripe:
            return await (self._sell_pack if cart.pack else self._sell_plan)(stripe, caller, cart)

    async def portal(self, caller: Caller, tenant_id: str, return_url: str, key: str) -> Link:
        self._check(key, return_url=return_url)
        async with self._turn() as stripe:
            async with self._database.reading(caller) as tx:
                customer = await _customer(tx, tenant_id)
            return await _open_portal(stripe, tenant_id, key, customer, return_url)

    def _check(self, idempotency_key: str, **urls: str) -> None:
        fields.line("idempotency_key", idempotency_key, fields.MAX_KEY_LENGTH)
        scheme = "https" if self._production else "https?"
        for name, url in urls.items():
            fields.line(name, url, fields.MAX_URL_LENGTH)
            if url and not re.fullmatch(rf"(?i){scheme}://[\w.:\[\]-]+([/?#]\S*)?", url):
                raise Invalid(
                    "INVALID_FIELD",
                    f"{name} must be a whole address, such as https://app.example.com/billing."
                    " Production takes only HTTPS.",
                )

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[StripeApi]:
        if self._stripe is None:
            raise Refused(
                "MISSING_SETTING",
                "Checkouts and portals need QUOTUM_STRIPE_API_KEY. Set it on the servers.",
            )
        if self._places.locked():
            raise Unavailable("GATEWAY_BUSY", "Too many calls wait for Stripe. Try again shortly.")
        async with self._places:
            try:
                yield self._stripe
            except GatewayFailure as failure:
                if failure.is_refusal:
                    raise Refused("STRIPE_REFUSED", failure.message) from None
                raise

    async def _sell_pack(self, stripe: StripeApi, caller: Caller, cart: Cart) -> Link:
        async with self._database.reading(caller) as tx:
            customer = await _customer(tx, cart.tenant_id)
            parameters = carts.for_pack(cart, await _catalog(tx), customer)
        return Link((await _open_checkout(stripe, cart, parameters)).url)

    async def _sell_plan(self, stripe: StripeApi, caller: Caller, cart: Cart) -> Link:
        async with self._database.reading(caller) as tx:
            customer = await _customer(tx, cart.tenant_id)
            catalog = await _catalog(tx)
            offer = await open_offer(tx, cart.plan, self._production)
            held = await store.current_for_tenant(tx, cart.tenant_id)
            trial = await carts.trial_due(tx, cart, catalog.plans[cart.plan], held)
            chain = await idempotency.results(tx, _FOLLOW, cart.tenant_id)
        last = next((each for each in chain.values() if each not in chain), _START)
        if paid := await _mirrored(stripe, held):
            return await _change(stripe, cart, catalog, offer, paid, customer)
        if paid := await _bought_through(stripe, last):
            return await _change(stripe, cart, catalog, offer, paid, paid["customer"])

        items = carts.plan_items(cart, catalog, interval_of(offer, cart.interval))
        made = await _open_checkout(stripe, cart, carts.for_plan(cart, customer, items, trial))
        if made.id not in chain.values():
            await self._replace(stripe, caller, cart.tenant_id, last, made.id)
        return Link(made.url)

    async def _replace(
        self, stripe: StripeApi, caller: Caller, tenant_id: str, last: str, made: str
    ) -> None:
        """Leaves one session that can be paid, so that two tabs cannot buy two subscriptions."""
        while last != made:
            was_open = last != _START and await sessions.expire(stripe, last)
            if not was_open and await _bought_through(stripe, last):
                raise Unavailable("JUST_SUBSCRIBED", "The tenant has just subscribed. Try again.")
            async with self._database.writing(caller) as tx:
                rival = await idempotency.earlier_result(tx, _FOLLOW, last, (), made, tenant_id)
            last = rival or made


async def _catalog(tx: Transaction) -> Catalog:
    if stored := await load_catalog(tx):
        return stored.catalog
    raise no_catalog()


async def _customer(tx: Transaction, tenant_id: str) -> str:
    """Who pays for it now, or else its own. Never another tenant's, whose invoices would show."""
    tenant = await get_tenant(tx, tenant_id)
    payer: str | None = await tx.value(
        """
        SELECT customer_id FROM quotum.stripe_items
        WHERE tenant_id = :id AND until IS NULL AND customer_id <> '' AND NOT EXISTS (
            SELECT FROM quotum.tenants
            WHERE stripe_customer_id = customer_id AND stripe_customer_id <> '' AND id <> :id
        )
        ORDER BY since DESC LIMIT 1
        """,
        id=tenant_id,
    )
    return payer or tenant.stripe_customer_id


async def _mirrored(stripe: StripeApi, held: Sequence[Subscription]) -> Any | None:
    """The newest subscription with a plan that Stripe still runs, as Stripe has it."""
    for each in reversed(held):
        is_live = each.gateway is Gateway.STRIPE and each.plan and not each.status.is_final
        if is_live and (body := await _if_live(stripe, each.gateway_subscription_id)):
            return body
    return None


async def _bought_through(stripe: StripeApi, session_id: str) -> Any | None:
    """Its subscription, whose events may not have come yet."""
    if session_id == _START:
        return None
    return await _if_live(stripe, await sessions.subscription_bought(stripe, session_id))


async def _if_live(stripe: StripeApi, subscription_id: str | None) -> Any | None:
    if not subscription_id:
        return None
    body = await stripe.subscription(subscription_id)
    if body is None:
        raise Refused(
            "STRIPE_REFUSED",
            f"The tenant pays through {subscription_id!r}, which Stripe does not know. Check that"
            " QUOTUM_STRIPE_API_KEY is of the account that sends the events.",
        )
    stripe.read(body)  # Refuses one that is malformed, or from test mode in production.
    status = STATUSES.get(body["status"])
    return None if status and status.is_final else body


async def _change(
    stripe: StripeApi, cart: Cart, catalog: Catalog, offer: Offer, paid: Any, customer: str
) -> Link:
    """The portal's confirmation. The seats, interval and currency stay unless others are named."""
    items = {each["price"]["id"]: each for each in paid["items"]["data"]}
    prices = [price for plan in catalog.plans.values() for price in plan.prices]
    old = next((each for each in reversed(prices) if each.stripe_price_id in items), None)
    item = items[old.stripe_price_id] if old else next(iter(items.values()))
    kept = old.interval if old and old.interval in offer.intervals else ""
    cart = replace(
        cart,
        quantity=cart.quantity or item.get("quantity"),
        currency=cart.currency or (old.currency if old else ""),
    )
    new, *metered = carts.plan_items(cart, catalog, interval_of(offer, cart.interval or kept))
    tenant_id, key, back = cart.tenant_id, cart.idempotency_key, cart.cancel_url or cart.success_url
    if new["price"] == item["price"]["id"] and new.get("quantity") in (None, item.get("quantity")):
        # Stripe refuses to confirm no change. Arrears and cancellations are on the first page.
        return await _open_portal(stripe, tenant_id, key, customer, back)

    flow = {
        "type": "subscription_update_confirm",
        "subscription_update_confirm": {
            "subscription": paid["id"],
            "items": [{"id": item["id"], **new}],
        },
        "after_completion": {"type": "redirect", "redirect": {"return_url": cart.success_url}},
    }
    try:
        link = await _open_portal(stripe, tenant_id, key, paid["customer"], back, flow)
    except Refused:
        if len(items) == 1:
            raise
        raise Refused(
            "PORTAL_CANNOT_CHANGE",
            f"Stripe's portal cannot change {paid['id']!r}, which has several items. Change it"
            " through Stripe's API or Dashboard, and Quotum will follow.",
        ) from None
    warnings = tuple(
        f"The portal cannot add {each['price']}. Add it at Stripe, or its usage is not invoiced."
        for each in metered
        if each["price"] not in items
    )
    return replace(link, warnings=warnings)


async def _open_checkout(
    stripe: StripeApi, cart: Cart, parameters: dict[str, Any]
) -> sessions.Session:
    return await sessions.open_session(
        stripe, sessions.CHECKOUT, cart.tenant_id, cart.idempotency_key, parameters
    )


async def _open_portal(
    stripe: StripeApi, tenant_id: str, key: str, customer: str, return_url: str, flow: object = None
) -> Link:
    if not customer:
        raise Refused(
            "NO_STRIPE_CUSTOMER",
            f"The tenant {tenant_id!r} has no Stripe customer of its own. It gets one with its"
            " first purchase, or when you set its stripe_customer_id.",
        )
    parameters = {"customer": customer, "return_url": return_url, "flow_data": flow}
    session = await sessions.open_session(stripe, sessions.PORTAL, tenant_id, key, parameters)
    return Link(session.url, is_portal=True)
