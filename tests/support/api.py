"""A terse client for tests: `await api.GetTenant(tenant_id="acme")` calls that RPC.

Of a stream, it returns the first message.
"""

import uuid
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass
from google.rpc import error_details_pb2, status_pb2

from quotum.rpc.server import SERVICES

METHODS = {method.name: method for each in SERVICES for method in each.descriptor.methods}


def at(text):
    """An instant from ISO text, in UTC unless it says otherwise."""
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def when(timestamp):
    return timestamp.ToDatetime(UTC)


def window(quota):
    return when(quota.window_start), when(quota.window_end)


def items(**quantities):
    return [{"dimension": name, "quantity": quantity} for name, quantity in quantities.items()]


def error_reason(error):
    status = status_pb2.Status.FromString(error.trailing_metadata()["grpc-status-details-bin"])
    info = error_details_pb2.ErrorInfo()
    assert status.details[0].Unpack(info)
    return info.reason


@contextmanager
def fails(code, reason=None, saying=""):
    """Expects the status, by name, and that it carries an ErrorInfo."""
    with pytest.raises(grpc.aio.AioRpcError) as caught:
        yield caught
    error = caught.value
    assert error.code().name == code, error.details()
    assert error_reason(error) == (reason or error_reason(error)) != ""
    assert saying in error.details()


class Api:
    def __init__(self, channel, key):
        self.channel = channel
        self.key = key

    def using(self, key):
        return Api(self.channel, key)

    def __getattr__(self, name):
        if name not in METHODS:
            raise AttributeError(name)
        method = METHODS[name]
        request_type = GetMessageClass(method.input_type)
        kind = self.channel.unary_stream if method.server_streaming else self.channel.unary_unary
        call = kind(
            f"/{method.containing_service.full_name}/{name}",
            request_type.SerializeToString,
            GetMessageClass(method.output_type).FromString,
        )
        credentials = [("authorization", f"Bearer {self.key}")] if self.key else []

        async def invoke(timeout=30, metadata=(), **fields):
            sent = call(request_type(**fields), timeout=timeout, metadata=[*credentials, *metadata])
            try:
                return await (sent.read() if method.server_streaming else sent)
            finally:
                sent.cancel()

        return invoke

    async def new_tenant(self, plan=None, **fields):
        tenant = (await self.CreateTenant(tenant=fields)).tenant
        if plan:
            await self.subscribe(tenant.id, plan)
        return tenant.id

    async def subscribe(self, tenant, plan, **fields):
        return (await self.CreateSubscription(tenant_id=tenant, plan=plan, **fields)).subscription

    async def new_key(self, *scopes, tenant=""):
        return self.using((await self.CreateApiKey(scopes=scopes, tenant_id=tenant)).key)

    async def consume(
        self,
        tenant,
        key=None,
        *,
        dry_run=False,
        occurred_at=None,
        by=None,
        properties=None,
        **quantities,
    ):
        return await self.CheckAndConsume(
            tenant_id=tenant,
            idempotency_key=uuid.uuid4().hex if key is None else key,
            items=items(**quantities),
            dry_run=dry_run,
            properties=properties,
            entities=by,
            occurred_at=at(occurred_at) if isinstance(occurred_at, str) else occurred_at,
        )

    async def release(self, tenant, key=None, *, by=None, **quantities):
        return await self.Release(
            tenant_id=tenant,
            idempotency_key=key or uuid.uuid4().hex,
            items=items(**quantities),
            entities=by,
        )

    async def reserve(
        self, tenant, key=None, *, seconds=60, by=None, properties=None, **quantities
    ):
        return await self.CheckAndConsume(
            tenant_id=tenant,
            idempotency_key=key or uuid.uuid4().hex,
            items=items(**quantities),
            reserve_for=timedelta(seconds=seconds),
            properties=properties,
            entities=by,
        )

    async def settle(self, tenant, reserved, **quantities):
        return await self.SettleReservation(
            tenant_id=tenant, reservation_id=reserved.reservation_id, items=items(**quantities)
        )

    async def renew(
        self, tenant, lease_id, dimension, *, used=0, wanted=0, by=None, properties=None
    ):
        lease = {"id": lease_id, "dimension": dimension, "used": used, "wanted": wanted}
        leases = [{"tenant_id": tenant, "entities": by, "properties": properties, **lease}]
        return (await self.RenewLeases(holder="test", leases=leases)).terms[0]

    async def refund(self, tenant, consumption_key, key=None, **quantities):
        return await self.Refund(
            tenant_id=tenant,
            idempotency_key=key or uuid.uuid4().hex,
            consumption_key=consumption_key,
            items=items(**quantities),
        )

    async def grant(self, tenant, dimension, quantity, expires_at=None, **fields):
        fields = {"reason": "goodwill", "expires_at": expires_at and at(expires_at), **fields}
        made = await self.CreateGrant(
            tenant_id=tenant, dimension=dimension, quantity=quantity, **fields
        )
        return made.grant

    async def override(self, tenant, kind, name, **fields):
        override = {"kind": f"OVERRIDE_KIND_{kind}", "name": name, "reason": "promised", **fields}
        return (await self.SetOverride(tenant_id=tenant, override=override)).override

    async def remaining(self, tenant, dimension):
        return (await self.quota(tenant, dimension)).remaining

    async def plan(self, tenant):
        return (await self.GetEntitlements(tenant_id=tenant)).plan

    async def quota(self, tenant, dimension, by=None):
        rights = await self.GetEntitlements(tenant_id=tenant, entities=by)
        return next(q for q in [*rights.quotas, *rights.not_in_plan] if q.dimension == dimension)

    async def used(self, tenant, dimension):
        return (await self.quota(tenant, dimension)).used

    async def events(self, tenant, *types):
        page = await self.ListBillingEvents(tenant_id=tenant, types=types, page_size=1000)
        return list(page.events)

    async def set_clock(self, moment):
        await self.SetTestClock(now=at(moment) if isinstance(moment, str) else moment)
