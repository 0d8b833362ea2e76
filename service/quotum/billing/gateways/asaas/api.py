"""Calls Asaas."""

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Any
from urllib.parse import quote

import httpx

from quotum.base.errors import Invalid
from quotum.billing.gateways import payloads
from quotum.billing.gateways.asaas.events import ZONE, with_payment, with_subscription
from quotum.billing.gateways.asaas.terms import CURRENCY, INTERVALS
from quotum.billing.gateways.plans import PriceList
from quotum.billing.gateways.reports import (
    AsaasSnapshot,
    Charge,
    ChargeState,
    GatewayEvent,
    blank_answer,
)
from quotum.billing.gateways.requests import (
    PAGE_SIZE,
    TIMEOUT_SECONDS,
    GatewayFailure,
    Pace,
    unless_missing,
)
from quotum.plans.subscriptions.model import Gateway, Status, Subscription

BASE = "https://api.asaas.com/v3"
CALLS_PER_SECOND = 5


class AsaasApi:
    def __init__(self, key: str, base: str | None) -> None:
        self._http = httpx.AsyncClient(
            base_url=(base or BASE).removesuffix("/v3") + "/v3",
            headers={"access_token": key, "user-agent": "Quotum"},
            timeout=TIMEOUT_SECONDS,
        )
        self._pace = Pace(CALLS_PER_SECOND)

    async def close(self) -> None:
        await self._http.aclose()

    def subscriptions(self) -> AsyncIterator[list[Any]]:
        return self._pages("/subscriptions", includeDeleted="true")

    async def subscription(self, subject: str) -> Any | None:
        return await unless_missing(self._call("GET", _path(subject)))

    async def cancel(self, subject: str) -> None:
        await self._call("DELETE", _path(subject))

    def read(self, body: Any) -> GatewayEvent:
        return with_subscription(blank_answer(Gateway.ASAAS), body)

    def is_worth_mirroring(self, answer: GatewayEvent, price_list: PriceList) -> bool:
        told = _snapshot(answer)
        is_priced = told.cycle in INTERVALS and price_list.by_amount(
            told.amount_minor or 0, CURRENCY, INTERVALS[told.cycle]
        )
        return _is_running(told) and bool(is_priced or price_list.by_name(told.external_reference))

    def needs_charges(self, answer: GatewayEvent, held: Subscription | None, now: datetime) -> bool:
        """An account gets 25,000 calls in twelve hours, so those that are paid up are spared."""
        if held is None or held.gateway_status is None:
            return True
        if held.cancel_at is None and not _is_running(_snapshot(answer)):
            return True  # Its last payment sets the end.
        return not (held.status is Status.ACTIVE and held.period_end and held.period_end > now)

    async def charges(self, answer: GatewayEvent) -> list[GatewayEvent]:
        async def listed() -> list[Any]:
            pages = self._pages(f"{_path(answer.subject)}/payments")
            return [body async for page in pages for body in page]

        bodies = await (unless_missing(listed()) if _snapshot(answer).is_deleted else listed())
        found = (_charge(body, answer.subject) for body in bodies or ())
        return [_dated(each) for each in found if each.report and each.subject == answer.subject]

    def price_differences(self, body: Any, price_list: PriceList) -> list[str]:
        told = _snapshot(self.read(body))
        named = price_list.by_name(told.external_reference)
        amounts = [
            each.amount_minor
            for each in price_list.entries
            if named
            and (each.plan, each.currency, each.interval)
            == (named.plan, CURRENCY, INTERVALS.get(told.cycle))
        ]
        if not (named and amounts) or told.amount_minor in (None, *amounts):
            return []
        return [
            f"Asaas charges {told.amount_minor} {CURRENCY} {told.cycle.lower()} for {named.plan},"
            f" and the catalog has {amounts[0]}."
        ]

    async def catalog_differences(self, price_list: PriceList) -> list[str]:
        return []  # Asaas has prices only on subscriptions.

    async def _pages(self, path: str, **filters: str) -> AsyncIterator[list[Any]]:
        offset = 0
        while True:
            page = await self._call("GET", path, offset=offset, limit=PAGE_SIZE, **filters)
            if not (isinstance(page, dict) and isinstance(page.get("data"), list)):
                raise GatewayFailure(Gateway.ASAAS, 200)
            yield page["data"]
            if not (page.get("hasMore") and page["data"]):
                return
            offset += len(page["data"])

    async def _call(self, method: str, path: str, **parameters: str | int) -> Any:
        async def request() -> Any:
            try:
                response = await self._http.request(method, path, params=parameters)
            except httpx.HTTPError:
                raise GatewayFailure(Gateway.ASAAS, None) from None
            with suppress(Invalid):
                if response.is_success:
                    return payloads.load(response.content)
            raise GatewayFailure(Gateway.ASAAS, response.status_code)

        return await self._pace.call(method, request)


def _path(subject: str) -> str:
    return f"/subscriptions/{quote(subject, safe='')}"


def _snapshot(answer: GatewayEvent) -> AsaasSnapshot:
    assert isinstance(answer.report, AsaasSnapshot)
    return answer.report


def _is_running(told: AsaasSnapshot) -> bool:
    return told.status == "ACTIVE" and not told.is_deleted


def _charge(body: Any, subject: str) -> GatewayEvent:
    """One that does not name its subscription would be dropped as a single sale."""
    if isinstance(body, dict) and not body.get("subscription"):
        body = {**body, "subscription": subject}
    return with_payment(blank_answer(Gateway.ASAAS), body)


def _dated(answer: GatewayEvent) -> GatewayEvent:
    """Grace counts from the day after the due date, not from when Quotum asked."""
    charge = answer.report
    assert isinstance(charge, Charge)
    if charge.state is not ChargeState.OVERDUE:
        return answer
    since = datetime.combine(charge.due_on + timedelta(days=1), time(), ZONE)
    return replace(answer, report=charge.model_copy(update={"overdue_since": since}))
