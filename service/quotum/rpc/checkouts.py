"""SubscriptionService's methods that lead to Stripe's pages."""

from quotum.accounts.keys.scopes import Scope
from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.billing.checkout.carts import Cart
from quotum.rpc.subscription_service import service
from quotum_client.v1 import subscription_service_pb2 as pb


@service.method(Scope.PROVISION)
async def create_checkout(
    backend: Backend, caller: Caller, request: pb.CreateCheckoutRequest
) -> pb.CreateCheckoutResponse:
    cart = Cart(
        request.tenant_id,
        request.plan,
        request.pack,
        request.interval,
        request.currency,
        request.quantity if request.HasField("quantity") else None,
        request.success_url,
        request.cancel_url,
        request.idempotency_key,
    )
    link = await backend.checkouts.checkout(caller, cart)
    return pb.CreateCheckoutResponse(url=link.url, is_portal=link.is_portal, warnings=link.warnings)


@service.method(Scope.PROVISION)
async def create_portal(
    backend: Backend, caller: Caller, request: pb.CreatePortalRequest
) -> pb.CreatePortalResponse:
    link = await backend.checkouts.portal(
        caller, request.tenant_id, request.return_url, request.idempotency_key
    )
    return pb.CreatePortalResponse(url=link.url)
