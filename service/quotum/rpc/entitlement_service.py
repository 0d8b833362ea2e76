"""EntitlementService."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import nullcontext
from typing import Any

from quotum.accounts.keys.scopes import Scope, other_tenant, require
from quotum.backend import Backend
from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.errors import Invalid, QuotumError
from quotum.billing.gateways import receiving
from quotum.limits.decisions import requests
from quotum.limits.decisions.answers import Decision, Outcome
from quotum.limits.decisions.decider import server_full
from quotum.limits.decisions.requests import Contents, Operation
from quotum.limits.reservations.lapsing import reading_usage
from quotum.limits.rights.reading import read_entitlements
from quotum.limits.usage import history
from quotum.rpc import wire
from quotum.rpc.calls import reported
from quotum.rpc.rights import entitlements_message, quota_message, render_decision, render_lease
from quotum.rpc.services import Service
from quotum.rpc.statuses import status_code
from quotum_client.v1 import entitlement_service_pb2 as pb

service = Service(pb.DESCRIPTOR)

MAX_BATCH_REQUESTS = 1000
MAX_RENEWALS = 2000
# A longer batch is read and answered in slices, and other calls go on between them.
SLICE_BYTES = 16 * 1024


@service.method(Scope.CONSUME, Scope.READ, is_decision=True)
async def check_and_consume(
    backend: Backend, caller: Caller, request: pb.CheckAndConsumeRequest
) -> pb.CheckAndConsumeResponse:
    response = pb.CheckAndConsumeResponse()
    wanted = requests.request(request.tenant_id, request.idempotency_key, _use(caller, request))
    render_decision(await backend.decider.decide(wanted), response)
    return response


@service.method(Scope.CONSUME, Scope.READ, is_decision=True)
async def batch_check_and_consume(
    backend: Backend, caller: Caller, request: pb.BatchCheckAndConsumeRequest
) -> pb.BatchCheckAndConsumeResponse:
    if len(request.requests) > MAX_BATCH_REQUESTS:
        raise Invalid(
            "TOO_MANY_REQUESTS",
            f"requests has {len(request.requests)} entries. The limit is {MAX_BATCH_REQUESTS}.",
        )
    decider, batch = backend.decider, request.requests
    decider.require_room(len(batch), ())
    response = pb.BatchCheckAndConsumeResponse()
    wanted, results = [], []
    seen: dict[bytes, Contents] = {}
    add_result = response.results.add
    step = max(1, len(batch) * SLICE_BYTES // (request.ByteSize() or 1))
    async with decider.long_batch if step < len(batch) else nullcontext():
        crowding = decider.require_room(len(batch), (each.tenant_id for each in batch))
        for start in range(0, len(batch), step):
            if start:
                await asyncio.sleep(0)
            for each in batch[start : start + step]:
                result = add_result()
                # Most requests differ only in these two, so the rest is read and checked once.
                tenant_id, key = each.tenant_id, each.idempotency_key
                each.tenant_id = each.idempotency_key = ""
                rest = each.SerializeToString()
                try:
                    if caller.bound_tenant and tenant_id != caller.bound_tenant:
                        raise other_tenant()
                    if tenant_id in crowding:
                        raise server_full()
                    contents = seen.get(rest) or seen.setdefault(rest, _use(caller, each))
                    wanted.append(requests.request(tenant_id, key, contents))
                    results.append(result)
                except QuotumError as error:
                    _render_error(error, caller, result.error)
    outcomes = await decider.decide_all(wanted)
    for start in range(0, len(results), step):
        if start:
            await asyncio.sleep(0)
        part = slice(start, start + step)
        for result, outcome in zip(results[part], outcomes[part], strict=True):
            if isinstance(outcome, Exception):
                _render_error(outcome, caller, result.error)
            else:
                render_decision(outcome, result.response)
    return response


@service.method(Scope.CONSUME, is_decision=True)
async def release(
    backend: Backend, caller: Caller, request: pb.ReleaseRequest
) -> pb.ReleaseResponse:
    contents = requests.use(
        caller,
        Operation.RELEASE,
        _items(request),
        None,
        request.reference,
        entities=request.entities,
    )
    wanted = requests.request(request.tenant_id, request.idempotency_key, contents)
    return pb.ReleaseResponse(**_counted(await backend.decider.decide(wanted)))


@service.method(Scope.CONSUME, is_decision=True)
async def settle_reservation(
    backend: Backend, caller: Caller, request: pb.SettleReservationRequest
) -> pb.SettleReservationResponse:
    contents = requests.settlement(caller, request.reservation_id, _items(request))
    wanted = requests.request(request.tenant_id, "", contents)
    return pb.SettleReservationResponse(**_counted(await backend.decider.decide(wanted)))


@service.method(Scope.CONSUME, is_decision=True)
async def extend_reservation(
    backend: Backend, caller: Caller, request: pb.ExtendReservationRequest
) -> pb.ExtendReservationResponse:
    contents = requests.extension(
        caller, request.reservation_id, wire.duration(request, "reserve_for")
    )
    decision = await backend.decider.decide(requests.request(request.tenant_id, "", contents))
    return pb.ExtendReservationResponse(reserved_until=wire.timestamp(decision.reserved_until))


@service.method(Scope.CONSUME, is_decision=True)
async def refund(backend: Backend, caller: Caller, request: pb.RefundRequest) -> pb.RefundResponse:
    contents = requests.refund(caller, request.consumption_key, _items(request), request.reference)
    wanted = requests.request(request.tenant_id, request.idempotency_key, contents)
    return pb.RefundResponse(**_counted(await backend.decider.decide(wanted)))


@service.method(Scope.CONSUME, is_decision=True)
async def renew_leases(
    backend: Backend, caller: Caller, request: pb.RenewLeasesRequest
) -> pb.RenewLeasesResponse:
    if len(request.leases) > MAX_RENEWALS:
        raise Invalid(
            "TOO_MANY_REQUESTS",
            f"leases has {len(request.leases)} entries. The limit is {MAX_RENEWALS}.",
        )
    holder = fields.identifier("holder", request.holder)
    backend.decider.require_room(len(request.leases), ())
    response = pb.RenewLeasesResponse()
    wanted, terms = [], []
    for each in request.leases:
        term = response.terms.add()
        try:
            contents = requests.renewal(
                caller,
                holder,
                each.id,
                each.dimension,
                each.entities,
                each.properties,
                each.used,
                each.wanted,
            )
            wanted.append(requests.request(each.tenant_id, "", contents))
            terms.append(term)
        except QuotumError as error:
            _render_error(error, caller, term.error)
    for term, outcome in zip(terms, await backend.decider.decide_all(wanted), strict=True):
        if isinstance(outcome, Exception):
            _render_error(outcome, caller, term.error)
        else:
            render_lease(outcome, term)
    return response


@service.method(Scope.RECORD, is_decision=True)
async def record_usage(
    backend: Backend, caller: Caller, request: pb.RecordUsageRequest
) -> pb.RecordUsageResponse:
    when = wire.instant(request, "occurred_at")
    contents = requests.use(
        caller,
        Operation.RECORD,
        _items(request),
        when,
        request.reference,
        entities=request.entities,
        properties=request.properties,
    )
    wanted = requests.request(request.tenant_id, request.idempotency_key, contents)
    decision = await backend.decider.decide(wanted)
    related = map(quota_message, decision.related_quotas or ())
    return pb.RecordUsageResponse(**_counted(decision), related_quotas=related)


@service.method(Scope.READ)
async def get_entitlements(
    backend: Backend, caller: Caller, request: pb.GetEntitlementsRequest
) -> pb.GetEntitlementsResponse:
    rights = await read_entitlements(backend.retrier, caller, request.tenant_id, request.entities)
    return entitlements_message(rights)


@service.stream(Scope.READ)
async def watch_entitlements(
    backend: Backend, caller: Caller, request: pb.WatchEntitlementsRequest
) -> AsyncGenerator[pb.WatchEntitlementsResponse, None]:
    with backend.changes.watching(caller.bound_tenant) as watcher:
        while True:
            tenant_ids = await watcher.next()
            yield pb.WatchEntitlementsResponse(tenant_ids=tenant_ids, everything=tenant_ids is None)


@service.method(Scope.READ)
async def list_usage(
    backend: Backend, caller: Caller, request: pb.ListUsageRequest
) -> pb.ListUsageResponse:
    async with reading_usage(backend.database, caller, request.tenant_id) as tx:
        page = await history.list_usage(
            tx, request.tenant_id, request.dimension, request.page_size, request.page_token
        )
    windows = [
        pb.UsageWindow(
            dimension=window.dimension,
            used=window.used,
            window_start=wire.timestamp(window.window_start),
            window_end=wire.timestamp(window.window_end),
        )
        for window in page.items
    ]
    return pb.ListUsageResponse(windows=windows, next_page_token=page.next_token)


@service.method(Scope.GATEWAY)
async def apply_gateway_event(
    backend: Backend, caller: Caller, request: pb.ApplyGatewayEventRequest
) -> pb.ApplyGatewayEventResponse:
    gateway = receiving.gateway_named(request.gateway)
    receipt = await receiving.receive(
        backend.retrier, backend.settings, caller, gateway, request.payload, request.signature
    )
    return pb.ApplyGatewayEventResponse(
        outcome=f"GATEWAY_EVENT_OUTCOME_{receipt.outcome.name}",
        parked_for=receipt.parked_for,
        warnings=receipt.warnings,
    )


def _use(caller: Caller, request: pb.CheckAndConsumeRequest) -> Contents:
    if not request.dry_run:
        require(caller, Scope.CONSUME)
    return requests.use(
        caller,
        Operation.DRY_RUN if request.dry_run else Operation.CONSUME,
        _items(request),
        wire.instant(request, "occurred_at"),
        request.reference,
        wire.duration(request, "reserve_for"),
        request.entities,
        request.properties,
    )


def _render_error(error: Exception, caller: Caller, message: pb.BatchError) -> None:
    failure = reported(error, "CheckAndConsume", caller.correlation_id)
    message.code = status_code(failure).value[0]
    message.reason, message.message = failure.reason, failure.message


def _items(request: Any) -> list[tuple[str, int]]:
    return [(item.dimension, item.quantity) for item in request.items[:]]


def _counted(decision: Decision) -> dict[str, Any]:
    return {
        "quotas": map(quota_message, decision.quotas),
        "replayed": decision.outcome is Outcome.REPLAYED,
    }
