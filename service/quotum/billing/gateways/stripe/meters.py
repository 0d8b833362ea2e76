"""Calls Stripe Billing Meters."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from enum import Enum, auto
from typing import Annotated, Any
from urllib.parse import quote

import stripe
from pydantic import AliasChoices, AliasPath, BaseModel, Field, FiniteFloat

from quotum.billing.gateways import payloads
from quotum.billing.gateways.payloads import Id
from quotum.billing.gateways.requests import GatewayFailure
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.plans.subscriptions.model import Gateway

ERROR_EVENTS = ("v1.billing.meter.error_report_triggered", "v1.billing.meter.no_meter_found")

_SECRET_OR_CONTROL = re.compile(r"\b(?:[srp]k|whsec)_\S+|[\x00-\x1f\ud800-\udfff]")


class Verdict(Enum):
    ACCEPTED = auto()
    REJECTED = auto()
    RATE_LIMITED = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Reply:
    verdict: Verdict
    detail: str = ""


class Meter(BaseModel):
    id: Id
    event_name: str
    status: str = "active"
    formula: str = Field("sum", validation_alias=AliasPath("default_aggregation", "formula"))
    event_time_window: str | None = None
    customer_key: str = Field(
        "stripe_customer_id", validation_alias=AliasPath("customer_mapping", "event_payload_key")
    )
    value_key: str = Field(
        "value", validation_alias=AliasPath("value_settings", "event_payload_key")
    )


class _Sample(BaseModel):
    key: str | None = Field(
        None,
        validation_alias=AliasChoices(
            AliasPath("request", "identifier"), AliasPath("request", "idempotency_key")
        ),
    )


class MeterError(BaseModel):
    code: Annotated[str, Field(pattern=r"^\w{1,100}$")]
    error_count: Annotated[int, Field(ge=0, lt=2**53)] = 1
    sample_errors: list[_Sample] = []

    @property
    def identifiers(self) -> list[str]:
        """Stripe names a request by its idempotency key, and ours begin with the identifier."""
        keys = (sample.key or "" for sample in self.sample_errors)
        return [found[0] for key in keys if (found := re.match(r"[0-9a-f]{64}", key))]


class _ErrorReport(BaseModel):
    errors: list[MeterError] = Field(validation_alias=AliasPath("data", "reason", "error_types"))


class _Summary(BaseModel):
    aggregated_value: FiniteFloat


class Meters:
    def __init__(self, api: StripeApi) -> None:
        api.require_live_key()
        self._api = api

    async def send(
        self, event_name: str, customer_id: str, value: Decimal, moment: datetime, identifier: str
    ) -> Reply:
        """Under a new idempotency key each time: Stripe would replay a stored 500 for a day."""
        reply = await self._post(
            "meter_events",
            f"{identifier}-{secrets.token_hex(8)}",
            event_name=event_name,
            payload={"stripe_customer_id": customer_id, "value": f"{value:f}"},
            timestamp=int(moment.timestamp()),
            identifier=identifier,
        )
        is_duplicate = "already exists" in reply.detail and identifier in reply.detail
        return Reply(Verdict.ACCEPTED) if is_duplicate else reply

    async def cancel(self, event_name: str, identifier: str, idempotency_key: str) -> Reply:
        return await self._post(
            "meter_event_adjustments",
            idempotency_key,
            event_name=event_name,
            type="cancel",
            cancel={"identifier": identifier},
        )

    async def listed(self) -> list[Meter]:
        return [
            payloads.checked(Meter, body, "meter")
            async for page in self._api.pages("/v1/billing/meters")
            for body in page
        ]

    async def by_event_name(self) -> Mapping[str, Meter]:
        """Of several with one name, the active one."""
        found = await self.listed()
        return {each.event_name: each for each in sorted(found, key=lambda m: m.status == "active")}

    async def total(self, meter: Meter, customer_id: str, start: datetime, end: datetime) -> float:
        """Between two whole minutes."""
        pages = self._api.pages(
            f"/v1/billing/meters/{quote(meter.id, safe='')}/event_summaries",
            customer=customer_id,
            start_time=int(start.timestamp()),
            end_time=int(end.timestamp()),
        )
        summaries = [payloads.checked(_Summary, e, "summary") async for page in pages for e in page]
        return sum(each.aggregated_value for each in summaries)

    async def errors(self, event_id: str) -> list[MeterError]:
        body = await self._api.call("get", f"/v2/core/events/{quote(event_id, safe='')}")
        return payloads.checked(_ErrorReport, body, "event").errors

    async def _post(self, resource: str, idempotency_key: str, **parameters: Any) -> Reply:
        """It raises only if the call had no effect, and no other would have one either."""
        try:
            response = await self._api.client.raw_request_async(
                "post", f"/v1/billing/{resource}", idempotency_key=idempotency_key, **parameters
            )
        except stripe.StripeError as error:
            status = error.http_status
            if status in (401, 403, 404):
                raise GatewayFailure(Gateway.STRIPE, status) from None
            if status == 400 and error.error is not None:
                words = _SECRET_OR_CONTROL.sub("…", str(error.user_message))
                return Reply(Verdict.REJECTED, f"Stripe said: {words[:300]}")
            verdict = Verdict.RATE_LIMITED if status == 429 else Verdict.UNKNOWN
            return Reply(verdict, GatewayFailure(Gateway.STRIPE, status).message)
        if not isinstance(response.data, dict):
            return Reply(Verdict.UNKNOWN, GatewayFailure(Gateway.STRIPE, response.code).message)
        return Reply(Verdict.ACCEPTED)
