"""SettlementService."""

from quotum.accounts.keys.scopes import Scope
from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.billing.settlement import repairs, store
from quotum.billing.settlement.model import Batch, State
from quotum.rpc import wire
from quotum.rpc.services import Service
from quotum_client.v1 import settlement_service_pb2 as pb

service = Service(pb.DESCRIPTOR)


@service.method(Scope.SUPPORT)
async def list_cost_batches(
    backend: Backend, caller: Caller, request: pb.ListCostBatchesRequest
) -> pb.ListCostBatchesResponse:
    state = wire.choice(request, "state", State)
    async with backend.database.reading(caller) as tx:
        page = await store.list_batches(
            tx, request.tenant_id, [state] if state else [], request.page_size, request.page_token
        )
    return pb.ListCostBatchesResponse(
        cost_batches=map(_cost_batch, page.items), next_page_token=page.next_token
    )


@service.method(Scope.SUPPORT)
async def get_cost_batch(
    backend: Backend, caller: Caller, request: pb.GetCostBatchRequest
) -> pb.GetCostBatchResponse:
    async with backend.database.reading(caller) as tx:
        batch = await store.get_batch(tx, request.cost_batch_id)
    return pb.GetCostBatchResponse(cost_batch=_cost_batch(batch))


@service.method(Scope.ADMIN)
async def retry_cost_batch(
    backend: Backend, caller: Caller, request: pb.RetryCostBatchRequest
) -> pb.RetryCostBatchResponse:
    async with backend.database.writing(caller) as tx:
        batch = await repairs.retry(tx, request.cost_batch_id, request.reason)
    return pb.RetryCostBatchResponse(cost_batch=_cost_batch(batch))


@service.method(Scope.ADMIN)
async def void_cost_batch(
    backend: Backend, caller: Caller, request: pb.VoidCostBatchRequest
) -> pb.VoidCostBatchResponse:
    async with backend.database.writing(caller) as tx:
        batch = await repairs.void(tx, request.cost_batch_id, request.reason)
    return pb.VoidCostBatchResponse(cost_batch=_cost_batch(batch))


def _cost_batch(batch: Batch) -> pb.CostBatch:
    return pb.CostBatch(
        id=batch.id,
        tenant_id=batch.tenant_id,
        state=f"COST_BATCH_STATE_{batch.state.name}",
        reason=batch.reason,
        detail=batch.detail,
        event_name=batch.event_name,
        stripe_customer_id=batch.customer_id,
        value=f"{batch.value:f}",
        timestamp=wire.timestamp(batch.stamped_at),
        period_end=wire.timestamp(batch.period_end),
        dimension=batch.dimension,
        usage=None if batch.usage is None else f"{batch.usage:f}",
        window_reference=batch.window_reference,
        identifier=batch.identifier,
        external_reference=batch.external_reference,
        late=batch.is_late,
        created_at=wire.timestamp(batch.created_at),
        settled_at=wire.timestamp(batch.settled_at),
    )
