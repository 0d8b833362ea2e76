"""TenantService."""

from quotum.accounts.events import log
from quotum.accounts.events.model import LoggedEvent, public_id
from quotum.accounts.keys import keys
from quotum.accounts.keys.scopes import Scope
from quotum.accounts.keys.widget_tokens import Viewer, create_token
from quotum.accounts.tenants import store
from quotum.accounts.tenants.model import CHANGEABLE, Tenant
from quotum.admin.privacy import erasing
from quotum.admin.privacy.exporting import export_page
from quotum.backend import Backend
from quotum.base import fields
from quotum.base.caller import Caller
from quotum.limits.rights.reading import get_entitlements
from quotum.rpc import wire
from quotum.rpc.services import Service
from quotum_client.v1 import tenant_service_pb2 as pb

service = Service(pb.DESCRIPTOR)


@service.method(Scope.PROVISION)
async def create_tenant(
    backend: Backend, caller: Caller, request: pb.CreateTenantRequest
) -> pb.CreateTenantResponse:
    wire.required(request, "tenant")
    async with backend.database.writing(caller) as tx:
        tenant = await store.create_tenant(tx, _parsed(request.tenant), request.idempotency_key)
    return pb.CreateTenantResponse(tenant=_tenant(tenant))


@service.method(Scope.PROVISION, Scope.SUPPORT)
async def get_tenant(
    backend: Backend, caller: Caller, request: pb.GetTenantRequest
) -> pb.GetTenantResponse:
    async with backend.database.reading(caller) as tx:
        return pb.GetTenantResponse(tenant=_tenant(await store.get_tenant(tx, request.tenant_id)))


@service.method(Scope.SUPPORT)
async def list_tenants(
    backend: Backend, caller: Caller, request: pb.ListTenantsRequest
) -> pb.ListTenantsResponse:
    async with backend.database.reading(caller) as tx:
        page = await store.list_tenants(tx, request.page_size, request.page_token)
    return pb.ListTenantsResponse(tenants=map(_tenant, page.items), next_page_token=page.next_token)


@service.method(Scope.PROVISION)
async def update_tenant(
    backend: Backend, caller: Caller, request: pb.UpdateTenantRequest
) -> pb.UpdateTenantResponse:
    mask = wire.update_mask(request, request.tenant, CHANGEABLE)
    tenant_id = fields.identifier("tenant.id", request.tenant.id)
    async with backend.database.writing_for(caller, tenant_id) as tx:
        tenant = await store.update_tenant(tx, _parsed(request.tenant), mask)
    return pb.UpdateTenantResponse(tenant=_tenant(tenant))


@service.method(Scope.SUPPORT)
async def export_tenant(
    backend: Backend, caller: Caller, request: pb.ExportTenantRequest
) -> pb.ExportTenantResponse:
    async with backend.database.reading(caller) as tx:
        page = await export_page(tx, request.tenant_id, request.page_size, request.page_token)
    records = (pb.ExportedRecord(kind=each.kind, json=each.json) for each in page.items)
    return pb.ExportTenantResponse(records=records, next_page_token=page.next_token)


@service.method(Scope.ADMIN)
async def erase_tenant(
    backend: Backend, caller: Caller, request: pb.EraseTenantRequest
) -> pb.EraseTenantResponse:
    tenant_id = fields.identifier("tenant_id", request.tenant_id)
    async with backend.database.writing(caller, [tenant_id]) as tx:
        await erasing.erase_tenant(tx, tenant_id)
    backend.keyring.forget()
    return pb.EraseTenantResponse()


@service.method(Scope.ADMIN)
async def create_api_key(
    backend: Backend, caller: Caller, request: pb.CreateApiKeyRequest
) -> pb.CreateApiKeyResponse:
    bound = fields.line("tenant_id", request.tenant_id)
    async with backend.database.writing(caller, [bound]) as tx:
        key = await keys.create_key(
            tx, request.scopes, bound, request.name, request.idempotency_key
        )
    return pb.CreateApiKeyResponse(key=key.secret, key_id=key.id)


@service.method(Scope.SUPPORT)
async def list_api_keys(
    backend: Backend, caller: Caller, request: pb.ListApiKeysRequest
) -> pb.ListApiKeysResponse:
    async with backend.database.reading(caller) as tx:
        if request.tenant_id:
            await store.get_tenant(tx, request.tenant_id)
        page = await keys.list_keys(tx, request.tenant_id, request.page_size, request.page_token)
    return pb.ListApiKeysResponse(api_keys=map(_key, page.items), next_page_token=page.next_token)


@service.method(Scope.ADMIN)
async def revoke_api_key(
    backend: Backend, caller: Caller, request: pb.RevokeApiKeyRequest
) -> pb.RevokeApiKeyResponse:
    key = await keys.revoke_key(backend.database, caller, request.key_id)
    backend.keyring.forget()
    return pb.RevokeApiKeyResponse(api_key=_key(key))


@service.method(Scope.PROVISION)
async def create_widget_token(
    backend: Backend, caller: Caller, request: pb.CreateWidgetTokenRequest
) -> pb.CreateWidgetTokenResponse:
    lifetime = wire.duration(request, "lifetime")
    async with backend.database.reading(caller) as tx:
        viewer = Viewer(request.tenant_id, dict(request.entities))
        if viewer.entities:  # A wrong one is refused here, where the backend sees it.
            await get_entitlements(tx, viewer.tenant_id, viewer.entities)
        token = await create_token(tx, backend.settings, viewer, lifetime)
    return pb.CreateWidgetTokenResponse(
        token=token.secret, expires_at=wire.timestamp(token.expires_at)
    )


@service.method(Scope.SUPPORT)
async def list_billing_events(
    backend: Backend, caller: Caller, request: pb.ListBillingEventsRequest
) -> pb.ListBillingEventsResponse:
    async with backend.database.reading(caller) as tx:
        tenant_id = fields.line("tenant_id", request.tenant_id)
        if tenant_id and not await store.erased_among(tx, [tenant_id]):
            await store.get_tenant(tx, tenant_id)
        page = await log.list_events(
            tx,
            request.tenant_id,
            request.types,
            request.newest_first,
            request.page_size,
            request.page_token,
        )
    return pb.ListBillingEventsResponse(
        events=map(_event, page.items), next_page_token=page.next_token
    )


def _parsed(tenant: pb.Tenant) -> Tenant:
    given = {field.name: value for field, value in tenant.ListFields() if field.name in CHANGEABLE}
    return Tenant(tenant.id, **given)


def _tenant(tenant: Tenant) -> pb.Tenant:
    return pb.Tenant(
        id=tenant.id,
        created_at=wire.timestamp(tenant.created_at),
        **{name: getattr(tenant, name) for name in CHANGEABLE},
    )


def _key(key: keys.ApiKey) -> pb.ApiKey:
    return pb.ApiKey(
        id=key.id,
        name=key.name,
        scopes=key.scopes,
        tenant_id=key.tenant_id,
        created_at=wire.timestamp(key.created_at),
        revoked_at=wire.timestamp(key.revoked_at),
    )


def _event(event: LoggedEvent) -> pb.BillingEvent:
    return pb.BillingEvent(
        id=public_id(event.id, event.occurred_at),
        type=event.type,
        tenant_id=event.tenant_id,
        subscription_id=event.subscription_id,
        from_status=wire.subscription_status(event.from_status),
        to_status=wire.subscription_status(event.to_status),
        actor=event.actor,
        reason=event.reason,
        correlation_id=event.correlation_id,
        occurred_at=wire.timestamp(event.occurred_at),
        data=wire.struct(event.data),
    )
