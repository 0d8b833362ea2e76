"""Calls Stripe."""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any
from urllib.parse import quote

import stripe

from quotum.base.errors import Refused
from quotum.billing.gateways import payloads
from quotum.billing.gateways.plans import PriceList
from quotum.billing.gateways.reports import GatewayEvent, StripeSnapshot, blank_answer
from quotum.billing.gateways.requests import (
    PAGE_SIZE,
    TIMEOUT_SECONDS,
    GatewayFailure,
    Pace,
    unless_missing,
)
from quotum.billing.gateways.stripe import objects
from quotum.billing.gateways.stripe.events import with_subscription
from quotum.billing.gateways.stripe.history import STATUSES
from quotum.plans.subscriptions.model import Gateway, Subscription

# Stripe allows 25 for each endpoint, and the account has other users.
CALLS_PER_SECOND = 10

stripe.enable_telemetry = False


class StripeApi:
    """Objects come as plain data, for the same readers as an event's."""

    def __init__(self, key: str, base: str | None, production: bool) -> None:
        self._http = stripe.HTTPXClient(timeout=TIMEOUT_SECONDS)
        hosts: Any = (
            dict.fromkeys(("api", "connect", "files", "meter_events"), base) if base else {}
        )
        self.client = stripe.StripeClient(
            key, base_addresses=hosts, http_client=self._http, max_network_retries=0
        )
        self._pace = Pace(CALLS_PER_SECOND)
        self._production = production
        self._is_test_key = key.split("_")[1:2] == ["test"]

    async def close(self) -> None:
        await self._http.close_async()  # type: ignore[no-untyped-call]

    def subscriptions(self, *, with_customers: bool = False) -> AsyncIterator[list[Any]]:
        expand = {"expand": ["data.customer"]} if with_customers else {}
        return self.pages("/v1/subscriptions", status="all", **expand)

    async def subscription(self, subject: str) -> Any | None:
        return await unless_missing(self.call("get", _path("subscriptions", subject)))

    async def price(self, price_id: str) -> Any | None:
        return await unless_missing(self.call("get", _path("prices", price_id)))

    async def cancel(self, subject: str) -> None:
        """Without a final invoice, Stripe would drop the period's metered usage."""
        await self.call("delete", _path("subscriptions", subject), invoice_now=True)

    def read(self, body: Any) -> GatewayEvent:
        answer = with_subscription(blank_answer(Gateway.STRIPE), body)
        self._require_live(body)
        return answer

    def is_worth_mirroring(self, answer: GatewayEvent, price_list: PriceList) -> bool:
        assert isinstance(answer.report, StripeSnapshot)
        status = STATUSES.get(answer.report.status)
        is_ours = any(price_list.has_price(item.price_id) for item in answer.report.items)
        return is_ours and not (status and status.is_final)

    def needs_charges(self, answer: GatewayEvent, held: Subscription | None, now: datetime) -> bool:
        return False

    async def charges(self, answer: GatewayEvent) -> list[GatewayEvent]:
        return []  # Its subscription's status says whether it is paid.

    def price_differences(self, body: Any, price_list: PriceList) -> list[str]:
        prices = [item.get("price") for item in body["items"]["data"]]
        return [
            words
            for each in prices
            if isinstance(each, dict)
            for words in _compare(each, price_list)
        ]

    async def catalog_differences(self, price_list: PriceList) -> list[str]:
        found = []
        for price_id in filter(
            None, [*(e.stripe_price_id for e in price_list.entries), *price_list.add_ons]
        ):
            body = await self.price(price_id)
            found += _compare(body, price_list) if body else [f"Stripe has no price {price_id!r}."]
        return found

    async def pages(self, path: str, **filters: object) -> AsyncIterator[list[Any]]:
        while True:
            page = await self.call("get", path, limit=PAGE_SIZE, **filters)
            if not isinstance(listed := page.get("data"), list):
                raise GatewayFailure(Gateway.STRIPE, 200)
            named = [each for each in listed if isinstance(each, dict) and each.get("id")]
            if named:
                self._require_live(named[0])  # The key's fault, not one item's.
            yield listed
            if not (page.get("has_more") and listed):
                return
            if not named:
                raise GatewayFailure(Gateway.STRIPE, 200)
            filters["starting_after"] = named[-1]["id"]

    def require_live_key(self) -> None:
        """Before a write, whose answer would come too late."""
        self._require_live({"livemode": not self._is_test_key})

    def _require_live(self, body: Any) -> None:
        if self._production and body.get("livemode") is not True:
            raise Refused(
                "TEST_KEY_IN_PRODUCTION",
                "QUOTUM_STRIPE_API_KEY is a test-mode key, and Quotum runs in production.",
            )

    async def call(self, method: str, path: str, **parameters: object) -> Any:
        async def request() -> Any:
            try:
                response = await self.client.raw_request_async(method, path, **parameters)
            except stripe.StripeError as error:
                named = (str(getattr(error.error, name, None) or "") for name in ("type", "param"))
                raise GatewayFailure(Gateway.STRIPE, error.http_status, *named) from None
            if not isinstance(response.data, dict):
                raise GatewayFailure(Gateway.STRIPE, response.code)
            return response.data

        return await self._pace.call(method, request)


def _path(kind: str, object_id: str) -> str:
    return f"/v1/{kind}/{quote(object_id, safe='')}"


def _compare(body: Any, price_list: PriceList) -> list[str]:
    price = payloads.checked(objects.Price, body, "price")
    sold = price_list.by_stripe_price(price.id) or price_list.add_ons.get(price.id)
    if sold is None or price.unit_amount is None:
        return []
    every = price.interval or sold.interval
    every = every if price.interval_count == 1 else f"{price.interval_count} {every}s"
    every = "quarter" if every == "3 months" else every  # Stripe has no word for it.
    theirs = f"{price.unit_amount} {price.currency.upper() or sold.currency} each {every}"
    ours = f"{sold.amount_minor} {sold.currency} each {sold.interval}"
    return (
        [] if theirs == ours else [f"{price.id} is {theirs} at Stripe, and {ours} in the catalog."]
    )
