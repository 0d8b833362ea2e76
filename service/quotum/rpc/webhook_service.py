"""WebhookService."""

from datetime import timedelta

from quotum.accounts.keys.scopes import Scope
from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.base.outbox import store as outbox
from quotum.base.outbox.model import Job, Kind, Status
from quotum.base.sealing import Sealer
from quotum.delivery.webhooks import endpoints, history
from quotum.delivery.webhooks.destinations import Destinations
from quotum.delivery.webhooks.endpoints import Endpoint
from quotum.delivery.webhooks.formats import Format
from quotum.rpc import wire
from quotum.rpc.services import Service
from quotum_client.v1 import webhook_service_pb2 as pb

service = Service(pb.DESCRIPTOR)


@service.method(Scope.ADMIN)
async def create_endpoint(
    backend: Backend, caller: Caller, request: pb.CreateEndpointRequest
) -> pb.CreateEndpointResponse:
    wire.required(request, "endpoint")
    sealer = Sealer(backend.settings)
    async with backend.database.writing(caller) as tx:
        made = await endpoints.create_endpoint(
            tx,
            _parsed(request.endpoint),
            request.endpoint.secret,
            request.idempotency_key,
            Destinations(backend.settings),
            sealer,
        )
    return pb.CreateEndpointResponse(endpoint=_endpoint(made, sealer))


@service.method(Scope.SUPPORT)
async def get_endpoint(
    backend: Backend, caller: Caller, request: pb.GetEndpointRequest
) -> pb.GetEndpointResponse:
    async with backend.database.reading(caller) as tx:
        found = await endpoints.get_endpoint(tx, request.endpoint_id)
    return pb.GetEndpointResponse(endpoint=_endpoint(found))


@service.method(Scope.SUPPORT)
async def list_endpoints(
    backend: Backend, caller: Caller, request: pb.ListEndpointsRequest
) -> pb.ListEndpointsResponse:
    async with backend.database.reading(caller) as tx:
        page = await endpoints.list_endpoints(tx, request.page_size, request.page_token)
    return pb.ListEndpointsResponse(
        endpoints=map(_endpoint, page.items), next_page_token=page.next_token
    )


@service.method(Scope.ADMIN)
async def update_endpoint(
    backend: Backend, caller: Caller, request: pb.UpdateEndpointRequest
) -> pb.UpdateEndpointResponse:
    mask = wire.update_mask(request, request.endpoint, endpoints.CHANGEABLE)
    async with backend.database.writing(caller) as tx:
        changed = await endpoints.update_endpoint(
            tx, _parsed(request.endpoint), mask, Destinations(backend.settings)
        )
    return pb.UpdateEndpointResponse(endpoint=_endpoint(changed))


@service.method(Scope.ADMIN)
async def rotate_endpoint_secret(
    backend: Backend, caller: Caller, request: pb.RotateEndpointSecretRequest
) -> pb.RotateEndpointSecretResponse:
    sealer, overlap = Sealer(backend.settings), wire.duration(request, "overlap")
    async with backend.database.writing(caller) as tx:
        rotated = await endpoints.rotate_secret(
            tx,
            request.endpoint_id,
            request.secret,
            endpoints.DEFAULT_OVERLAP if overlap is None else overlap,
            request.idempotency_key,
            sealer,
        )
    return pb.RotateEndpointSecretResponse(endpoint=_endpoint(rotated, sealer))


@service.method(Scope.ADMIN)
async def send_test_webhook(
    backend: Backend, caller: Caller, request: pb.SendTestWebhookRequest
) -> pb.SendTestWebhookResponse:
    async with backend.database.writing(caller) as tx:
        job = await endpoints.send_test(tx, request.endpoint_id)
    return pb.SendTestWebhookResponse(delivery=_delivery(job))


@service.method(Scope.SUPPORT)
async def list_deliveries(
    backend: Backend, caller: Caller, request: pb.ListDeliveriesRequest
) -> pb.ListDeliveriesResponse:
    status = wire.choice(request, "status", Status)
    async with backend.database.reading(caller) as tx:
        page = await history.list_deliveries(
            tx,
            request.endpoint_id,
            request.tenant_id,
            status,
            request.page_size,
            request.page_token,
        )
    return pb.ListDeliveriesResponse(
        deliveries=map(_delivery, page.items), next_page_token=page.next_token
    )


@service.method(Scope.SUPPORT)
async def get_delivery(
    backend: Backend, caller: Caller, request: pb.GetDeliveryRequest
) -> pb.GetDeliveryResponse:
    async with backend.database.reading(caller) as tx:
        job = await outbox.get_job(tx, request.delivery_id)
        attempts = await outbox.attempts_of(tx, job.id)
    shown = (
        pb.DeliveryAttempt(
            number=each.number,
            attempted_at=wire.timestamp(each.attempted_at),
            duration=wire.span(timedelta(milliseconds=each.duration_ms)),
            status_code=each.status_code,
            detail=each.detail,
        )
        for each in attempts
    )
    return pb.GetDeliveryResponse(delivery=_delivery(job), attempts=shown)


@service.method(Scope.ADMIN)
async def replay_delivery(
    backend: Backend, caller: Caller, request: pb.ReplayDeliveryRequest
) -> pb.ReplayDeliveryResponse:
    async with backend.database.writing(caller) as tx:
        job = await history.replay(tx, request.delivery_id)
    return pb.ReplayDeliveryResponse(delivery=_delivery(job))


@service.method(Scope.ADMIN)
async def replay_failed_deliveries(
    backend: Backend, caller: Caller, request: pb.ReplayFailedDeliveriesRequest
) -> pb.ReplayFailedDeliveriesResponse:
    async with backend.database.writing(caller) as tx:
        count = await history.replay_failed(tx, request.endpoint_id)
    return pb.ReplayFailedDeliveriesResponse(count=count)


def _parsed(endpoint: pb.Endpoint) -> Endpoint:
    return Endpoint(
        endpoint.id,
        endpoint.url,
        list(endpoint.event_types),
        wire.choice(endpoint, "format", Format) or Format.STANDARD,
        endpoint.description,
        "An admin disabled it." if endpoint.disabled else None,
    )


def _endpoint(endpoint: Endpoint, sealer: Sealer | None = None) -> pb.Endpoint:
    return pb.Endpoint(
        id=endpoint.id,
        url=endpoint.url,
        event_types=endpoint.event_types,
        format=f"WEBHOOK_FORMAT_{endpoint.format.name}",
        secret=sealer.open(endpoint.sealed_secrets[0]) if sealer else None,
        description=endpoint.description,
        disabled=bool(endpoint.disabled_reason),
        disabled_reason=endpoint.disabled_reason,
        created_at=wire.timestamp(endpoint.created_at),
    )


def _delivery(job: Job) -> pb.Delivery:
    return pb.Delivery(
        id=job.id,
        kind=job.kind,
        endpoint_id=job.queue if job.kind is Kind.WEBHOOK else None,
        tenant_id=job.tenant_id,
        event_type=job.payload.get("type"),
        status=f"DELIVERY_STATUS_{job.status.name}",
        attempt_count=job.attempts,
        detail=job.detail,
        created_at=wire.timestamp(job.created_at),
        next_attempt_at=wire.timestamp(job.due_at if job.status is Status.PENDING else None),
        finished_at=wire.timestamp(job.finished_at),
    )
