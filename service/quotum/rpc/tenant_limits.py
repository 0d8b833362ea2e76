"""TenantService's methods that adjust and explain a tenant's limits."""

from typing import Any

from google.protobuf.json_format import ParseDict

from quotum.accounts.keys.scopes import Scope
from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.base.errors import Invalid
from quotum.limits.grants import grants
from quotum.limits.grants.grants import Grant
from quotum.limits.reservations.lapsing import lapse_overdue, reading_usage
from quotum.limits.rights import overrides
from quotum.limits.rights.overrides import Kind, Override
from quotum.limits.usage import corrections, explaining
from quotum.rpc import wire
from quotum.rpc.explanations import budget_message, entry_message, lease_message, limit_message
from quotum.rpc.rights import entitlements_message, quota_message
from quotum.rpc.subscription_service import subscription_message
from quotum.rpc.tenant_service import service
from quotum_client.v1 import adjustments_pb2 as pb
from quotum_client.v1 import explanation_pb2 as explanation

_SETTINGS = {
    Kind.LIMIT: ("limit", "unlimited"),
    Kind.FEATURE: ("value",),
    Kind.OBSERVE: ("observe",),
}


@service.method(Scope.ADMIN)
async def set_usage(
    backend: Backend, caller: Caller, request: pb.SetUsageRequest
) -> pb.SetUsageResponse:
    expected = request.expected_used if request.HasField("expected_used") else None
    async with backend.database.writing_for(caller, request.tenant_id) as tx:
        quota = await corrections.set_usage(
            tx, request.tenant_id, request.dimension, request.used, expected, request.reason
        )
    return pb.SetUsageResponse(quota=quota_message(quota))


@service.method(Scope.ADMIN)
async def create_grant(
    backend: Backend, caller: Caller, request: pb.CreateGrantRequest
) -> pb.CreateGrantResponse:
    async with backend.database.writing_for(caller, request.tenant_id) as tx:
        grant = await grants.create_grant(
            tx,
            request.tenant_id,
            request.dimension,
            request.quantity,
            wire.instant(request, "expires_at"),
            request.reason,
            request.idempotency_key,
            request.prepaid,
        )
    return pb.CreateGrantResponse(grant=_grant(grant))


@service.method(Scope.READ)
async def list_grants(
    backend: Backend, caller: Caller, request: pb.ListGrantsRequest
) -> pb.ListGrantsResponse:
    async with reading_usage(backend.database, caller, request.tenant_id) as tx:
        page = await grants.list_grants(
            tx, request.tenant_id, request.page_size, request.page_token
        )
    return pb.ListGrantsResponse(grants=map(_grant, page.items), next_page_token=page.next_token)


@service.method(Scope.ADMIN)
async def revoke_grant(
    backend: Backend, caller: Caller, request: pb.RevokeGrantRequest
) -> pb.RevokeGrantResponse:
    async with backend.database.writing_for(caller, request.tenant_id) as tx:
        await lapse_overdue(tx, request.tenant_id)
        grant = await grants.revoke_grant(tx, request.tenant_id, request.grant_id, request.reason)
    return pb.RevokeGrantResponse(grant=_grant(grant))


@service.method(Scope.ADMIN)
async def set_override(
    backend: Backend, caller: Caller, request: pb.SetOverrideRequest
) -> pb.SetOverrideResponse:
    wanted = _parsed(request.override)
    async with backend.database.writing_for(caller, request.tenant_id) as tx:
        override = await overrides.set_override(tx, request.tenant_id, wanted)
    return pb.SetOverrideResponse(override=_override(override))


@service.method(Scope.SUPPORT)
async def list_overrides(
    backend: Backend, caller: Caller, request: pb.ListOverridesRequest
) -> pb.ListOverridesResponse:
    async with backend.database.reading(caller) as tx:
        page = await overrides.list_overrides(
            tx, request.tenant_id, request.page_size, request.page_token
        )
    return pb.ListOverridesResponse(
        overrides=map(_override, page.items), next_page_token=page.next_token
    )


@service.method(Scope.ADMIN)
async def delete_override(
    backend: Backend, caller: Caller, request: pb.DeleteOverrideRequest
) -> pb.DeleteOverrideResponse:
    kind = _kind(request)
    async with backend.database.writing_for(caller, request.tenant_id) as tx:
        await overrides.delete_override(
            tx, request.tenant_id, kind, request.name, request.reason, request.entity
        )
    return pb.DeleteOverrideResponse()


@service.method(Scope.BUDGET, Scope.PROVISION)
async def set_budget(
    backend: Backend, caller: Caller, request: pb.SetBudgetRequest
) -> pb.SetBudgetResponse:
    limit = request.limit if request.HasField("limit") else None
    async with backend.database.writing_for(caller, request.tenant_id) as tx:
        await overrides.set_budget(tx, request.tenant_id, request.dimension, request.entity, limit)
    return pb.SetBudgetResponse()


@service.method(Scope.BUDGET, Scope.PROVISION)
async def set_spend_cap(
    backend: Backend, caller: Caller, request: pb.SetSpendCapRequest
) -> pb.SetSpendCapResponse:
    amount = request.amount_minor if request.HasField("amount_minor") else None
    async with backend.database.writing_for(caller, request.tenant_id) as tx:
        await overrides.set_spend_cap(tx, request.tenant_id, amount)
    return pb.SetSpendCapResponse()


@service.method(Scope.SUPPORT)
async def explain_tenant(
    backend: Backend, caller: Caller, request: explanation.ExplainTenantRequest
) -> explanation.ExplainTenantResponse:
    async with reading_usage(backend.database, caller, request.tenant_id) as tx:
        found = await explaining.explain(tx, request.tenant_id, request.entry_count)
    return explanation.ExplainTenantResponse(
        entitlements=entitlements_message(found.entitlements),
        subscription=subscription_message(found.subscription) if found.subscription else None,
        limits=map(limit_message, found.limits),
        overrides=[
            _override(each)
            for each in (*found.overrides, *found.adjustments)
            if each.kind is not Kind.BUDGET
        ],
        budgets=[budget_message(each) for each in found.adjustments if each.kind is Kind.BUDGET],
        is_truncated=found.has_more_adjustments,
        entity_caps=[explanation.EntityCap(**each._asdict()) for each in found.entity_caps],
        entries=map(entry_message, found.entries),
        leases=map(lease_message, found.leases),
        has_more_leases=found.has_more_leases,
    )


def _grant(grant: Grant) -> pb.Grant:
    return pb.Grant(
        id=grant.id,
        tenant_id=grant.tenant_id,
        dimension=grant.dimension,
        quantity=grant.quantity,
        remaining=grant.remaining,
        status=f"GRANT_STATUS_{grant.status.upper()}",
        expires_at=wire.timestamp(grant.expires_at),
        reason=grant.reason,
        prepaid=grant.prepaid,
        created_at=wire.timestamp(grant.created_at),
    )


def _kind(message: pb.Override | pb.DeleteOverrideRequest) -> Kind:
    kind = wire.choice(message, "kind", Kind)
    if kind is None:
        raise Invalid("MISSING_FIELD", "kind is required: LIMIT, FEATURE or OBSERVE.")
    return kind


def _parsed(message: pb.Override) -> Override:
    kind, setting = _kind(message), message.WhichOneof("setting")
    if setting not in _SETTINGS[kind] or (setting == "unlimited" and not message.unlimited):
        raise Invalid(
            "MISSING_FIELD", f"That kind of override needs {' or '.join(_SETTINGS[kind])}."
        )
    value: Any = None if setting == "unlimited" else getattr(message, str(setting))
    if setting == "value":
        field = value.WhichOneof("kind")
        value = getattr(value, field) if field and field != "null_value" else None
        value = int(value) if isinstance(value, float) and value.is_integer() else value
    return Override(
        kind,
        message.name,
        value,
        wire.instant(message, "expires_at"),
        message.reason,
        entity=message.entity,
        subscription_id=message.subscription_id or None,
    )


def _override(override: Override) -> pb.Override:
    setting = (
        {"unlimited": True}
        if override.value is None
        else {_SETTINGS[override.kind][0]: override.value}
    )
    message = pb.Override(
        kind=f"OVERRIDE_KIND_{override.kind.name}",
        name=override.name,
        expires_at=wire.timestamp(override.expires_at),
        reason=override.reason,
        entity=override.entity,
        subscription_id=override.subscription_id,
        created_at=wire.timestamp(override.created_at),
    )
    return ParseDict(setting, message)
