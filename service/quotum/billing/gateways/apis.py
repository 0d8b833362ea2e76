"""What Quotum asks of a gateway, and which gateways it can ask."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import datetime
from typing import Any, Protocol

from quotum.base.settings import Settings, revealed
from quotum.billing.gateways.asaas.api import AsaasApi
from quotum.billing.gateways.plans import PriceList
from quotum.billing.gateways.reports import GatewayEvent
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.plans.subscriptions.model import Gateway, Subscription


class GatewayApi(Protocol):
    """A body is a subscription as the gateway sent it."""

    def subscriptions(self) -> AsyncIterator[list[Any]]:
        """Their bodies, page by page, ended ones included."""

    async def subscription(self, subject: str) -> Any | None: ...

    async def cancel(self, subject: str) -> None: ...

    def read(self, body: Any) -> GatewayEvent: ...

    def is_worth_mirroring(self, answer: GatewayEvent, price_list: PriceList) -> bool:
        """It lives, and stands for a plan."""

    def needs_charges(self, answer: GatewayEvent, held: Subscription | None, now: datetime) -> bool:
        """Whether a listing alone is likely to hide a difference."""

    async def charges(self, answer: GatewayEvent) -> list[GatewayEvent]: ...

    def price_differences(self, body: Any, price_list: PriceList) -> list[str]: ...

    async def catalog_differences(self, price_list: PriceList) -> list[str]: ...

    async def close(self) -> None: ...


@asynccontextmanager
async def open_apis(settings: Settings) -> AsyncIterator[Mapping[Gateway, GatewayApi]]:
    """Those whose keys are set."""
    apis: dict[Gateway, GatewayApi] = {}
    if key := revealed(settings.stripe_api_key):
        apis[Gateway.STRIPE] = StripeApi(key, settings.stripe_api_base, settings.is_production)
    if key := revealed(settings.asaas_api_key):
        apis[Gateway.ASAAS] = AsaasApi(key, settings.asaas_api_base)
    async with AsyncExitStack() as stack:
        for api in apis.values():
            stack.push_async_callback(api.close)
        yield apis


def stripe_among(apis: Mapping[Gateway, GatewayApi]) -> StripeApi | None:
    stripe = apis.get(Gateway.STRIPE)
    return stripe if isinstance(stripe, StripeApi) else None
