import asyncio
import time
from types import SimpleNamespace

import pytest

from quotum.accounts.keys import keyring
from quotum.accounts.keys.keyring import TRUST_SECONDS
from tests.support.api import METHODS, fails


async def test_a_secret_is_shown_once_and_never_stored(api, owner):
    made = await api.CreateApiKey(scopes=["read"], name="site", idempotency_key="k")
    again = await api.CreateApiKey(scopes=["read"], name="site", idempotency_key="k")

    assert (again.key_id, again.key) == (made.key_id, "")
    listed = await api.ListApiKeys()
    assert [key.id for key in listed.api_keys if key.name == "site"] == [made.key_id]
    for table in ("api_keys", "billing_events", "idempotent_calls"):
        rows = await owner.fetchval(f"SELECT string_agg(t::text, '') FROM quotum.{table} t")
        assert made.key.removeprefix("qk_") not in rows


async def test_a_revoked_key_stops_on_every_replica_within_five_seconds(
    api, other_api, monkeypatch
):
    made = await api.CreateApiKey(scopes=["read"])
    here, there = api.using(made.key), other_api.using(made.key)
    await asyncio.gather(here.GetCatalog(), there.GetCatalog())

    revoked = await api.RevokeApiKey(key_id=made.key_id)

    assert revoked.api_key.HasField("revoked_at")
    with fails("UNAUTHENTICATED", "INVALID_API_KEY"):
        await here.GetCatalog()
    # Idle meanwhile, so that no call prompts an early refresh.
    monkeypatch.setattr(keyring, "TRUST_SECONDS", TRUST_SECONDS)
    monkeypatch.setattr(keyring, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + 4.5))
    with fails("UNAUTHENTICATED", "INVALID_API_KEY"):
        await there.GetCatalog()


@pytest.mark.parametrize("key", [None, "wrong", "qk_" + "0" * 64])
@pytest.mark.usefixtures("each_transport")
async def test_every_method_needs_a_key(api, key):
    for name in METHODS:
        with fails("UNAUTHENTICATED"):
            await getattr(api.using(key), name)()


READ = {"GetEntitlements", "ListUsage", "GetSubscription", "ListSubscriptions", "GetCatalog"}
READ |= {"ListGrants", "ListEntities", "WatchEntitlements", "BatchCheckAndConsume", "QueryUsage"}
SOLD = ("Customer", "Product", "RecurringSale", "Order")
ALLOWED = {
    "read": READ,
    "consume": {
        *("CheckAndConsume", "BatchCheckAndConsume", "Release", "Refund"),
        *("SettleReservation", "ExtendReservation", "RenewLeases"),
    },
    "budget": {"SetBudget", "SetSpendCap"},
    "record": {"RecordUsage"},
    "gateway": {"ApplyGatewayEvent"},
    "provision": {
        *("CreateTenant", "GetTenant", "UpdateTenant", "GetCatalog", "CreateWidgetToken"),
        *("CreateSubscription", "GetSubscription", "ChangePlan", "CancelSubscription"),
        *("ListSubscriptions", "RecordPayment", "ExtendTrial", "UndoCancellation"),
        *("PauseSubscription", "ResumeSubscription", "DeleteSubscription", "ChangeQuantities"),
        *("CreateCheckout", "CreatePortal"),
        *("SetBudget", "SetSpendCap"),
    },
    "support": READ
    | {"GetTenant", "ListTenants", "ListApiKeys", "ListBillingEvents", "ListParkedEvents"}
    | {"ExportTenant", "GetEndpoint", "ListEndpoints", "ListDeliveries", "GetDelivery"}
    | {"ListOverrides", "ExplainTenant", "ListCostBatches", "GetCostBatch", "ReadLedger"}
    | {f"Get{each}" for each in (*SOLD, "OrderSettings")}
    | {f"List{each}s" for each in SOLD},
    "admin": set(METHODS),
}


@pytest.mark.parametrize("scope", ALLOWED)
async def test_a_scope_opens_its_methods_and_no_others(api, scope):
    holder = await api.new_key(scope)

    results = await asyncio.gather(
        *(getattr(holder, name)() for name in METHODS), return_exceptions=True
    )

    opened = {
        name
        for name, result in zip(METHODS, results, strict=True)
        if not isinstance(result, Exception) or result.code().name != "PERMISSION_DENIED"
    }
    assert opened == ALLOWED[scope]


async def test_a_read_key_may_ask_for_a_dry_run(api):
    reader = await api.new_key("read")

    assert (await reader.consume(await api.new_tenant(), dry_run=True, api_calls=1)).allowed


@pytest.mark.usefixtures("each_transport")
async def test_a_bound_key_reaches_no_other_tenant_whether_or_not_it_exists(api):
    own, other = await api.new_tenant("pro"), await api.new_tenant()
    bound = await api.new_key("read", "consume", tenant=own)

    assert (await bound.consume(own, api_calls=1)).allowed
    assert await bound.plan(own) == "pro"
    for name, method in METHODS.items():
        if "tenant_id" in method.input_type.fields_by_name:
            for tenant in (other, "nobody", ""):
                with fails("PERMISSION_DENIED"):
                    await getattr(bound, name)(tenant_id=tenant)


async def test_bad_keys_are_not_made(api):
    tenant = await api.new_tenant()

    with fails("INVALID_ARGUMENT", "SCOPE_NOT_BINDABLE"):
        await api.new_key("read", "provision", tenant=tenant)
    with fails("INVALID_ARGUMENT", "UNKNOWN_SCOPE"):
        await api.new_key("root")
    with fails("INVALID_ARGUMENT", "MISSING_FIELD"):
        await api.new_key()
    with fails("NOT_FOUND", "TENANT_NOT_FOUND"):
        await api.new_key("read", tenant="nobody")
