"""GatewayService."""

from quotum.accounts.keys.scopes import Scope
from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.billing.gateways import inbox
from quotum.billing.gateways.dismissing import dismiss
from quotum.billing.gateways.receiving import gateway_named
from quotum.rpc import wire
from quotum.rpc.services import Service
from quotum_client.v1 import gateway_service_pb2 as pb

service = Service(pb.DESCRIPTOR)


@service.method(Scope.SUPPORT)
async def list_parked_events(
    backend: Backend, caller: Caller, request: pb.ListParkedEventsRequest
) -> pb.ListParkedEventsResponse:
    async with backend.database.reading(caller) as tx:
        page = await inbox.list_parked(tx, request.page_size, request.page_token)
    return pb.ListParkedEventsResponse(
        events=map(_parked_event, page.items), next_page_token=page.next_token
    )


@service.method(Scope.ADMIN)
async def dismiss_parked_event(
    backend: Backend, caller: Caller, request: pb.DismissParkedEventRequest
) -> pb.DismissParkedEventResponse:
    async with backend.database.writing(caller) as tx:
        await dismiss(tx, gateway_named(request.gateway), request.id, request.reason)
    return pb.DismissParkedEventResponse()


def _parked_event(stored: inbox.StoredEvent) -> pb.ParkedEvent:
    event = stored.event
    assert event.report
    return pb.ParkedEvent(
        gateway=event.gateway,
        id=event.id,
        type=event.type,
        parked_for=stored.parked_for,
        gateway_subscription_id=event.subject,
        gateway_customer_id=event.customer_id,
        tenant_id=stored.tenant_id or event.named_tenant,
        occurred_at=wire.timestamp(event.as_of),
        received_at=wire.timestamp(stored.received_at),
        report=wire.struct(event.report.model_dump(mode="json")),
    )
