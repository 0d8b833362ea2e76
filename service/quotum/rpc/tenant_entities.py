"""TenantService's methods that list and erase a tenant's entities."""

from quotum.accounts.keys.scopes import Scope
from quotum.admin.privacy import erasing
from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.limits.reservations.lapsing import reading_usage
from quotum.limits.usage import fullest
from quotum.rpc.rights import quota_message
from quotum.rpc.tenant_service import service
from quotum_client.v1 import tenant_service_pb2 as pb


@service.method(Scope.READ)
async def list_entities(
    backend: Backend, caller: Caller, request: pb.ListEntitiesRequest
) -> pb.ListEntitiesResponse:
    async with reading_usage(backend.database, caller, request.tenant_id) as tx:
        page = await fullest.list_entities(
            tx, request.tenant_id, request.dimension, request.page_size, request.page_token
        )
    return pb.ListEntitiesResponse(
        quotas=map(quota_message, page.items), next_page_token=page.next_token
    )


@service.method(Scope.ADMIN)
async def erase_entity(
    backend: Backend, caller: Caller, request: pb.EraseEntityRequest
) -> pb.EraseEntityResponse:
    async with backend.database.writing_for(caller, request.tenant_id) as tx:
        await erasing.erase_entity(tx, request.tenant_id, request.kind, request.entity)
    return pb.EraseEntityResponse()
