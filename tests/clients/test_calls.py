import asyncio
import pickle
from contextlib import nullcontext
from datetime import datetime

import pytest
from grpc import StatusCode

from quotum_client import AsyncClient, Client, QuotaExceeded, QuotumError
from quotum_client.v1.tenant_service_pb2 import GetTenantRequest
from tests.clients.observing import ONE, until_cached
from tests.support.api import at


async def test_each_call_gets_a_key_of_its_own_and_a_given_key_replays(client, tenant):
    first, second = [await client.check_and_consume(tenant, ONE) for _ in range(2)]
    again = await client.consume(tenant, ONE, idempotency_key=first.idempotency_key)

    assert [each.quotas[0].used for each in (first, second, again)] == [1, 2, 1]
    assert [each.replayed for each in (first, second, again)] == [False, False, True]


async def test_a_denial_is_false_or_raises_what_an_upgrade_dialog_needs(client, tenant):
    await client.consume(tenant, {"api_calls": 900})

    decision = await client.check_and_consume(tenant, {"api_calls": 101})
    with pytest.raises(QuotaExceeded, match="900 of 1000") as caught:
        await client.consume(tenant, {"api_calls": 101})

    assert not decision
    assert (decision.denied_dimension, decision.upgrade_plan) == ("api_calls", "enterprise")
    assert vars(pickle.loads(pickle.dumps(caught.value))) == {
        "tenant_id": tenant,
        "dimension": "api_calls",
        "reason": "limit_exceeded",
        "requested": 101,
        "used": 900,
        "limit": 1000,
        "upgrade_plan": "enterprise",
        "payment_required": False,
        "resets_at": at("2027-02-01"),
        "remaining": 100,
        "entity": None,
        "packs": (),
    }


async def test_no_reset_is_promised_where_waiting_would_not_help(client, api):
    tenant = await api.new_tenant()
    for items in ({"api_calls": 101}, {"projects": 4}, {"emails": 1}, {"tokens": 1}):
        with pytest.raises(QuotaExceeded) as caught:
            await client.consume(tenant, items)
        assert caught.value.retry_after is None
    assert (caught.value.reason, caught.value.limit) == ("not_in_plan", None)


async def test_dry_runs_releases_refunds_and_late_usage_reach_the_counter(client, api, tenant):
    assert await client.check_and_consume(tenant, {"projects": 9}, dry_run=True)
    await client.consume(tenant, {"projects": 3})
    await client.release(tenant, {"projects": 1})
    used = await client.consume(tenant, {"api_calls": 10})
    await client.refund(tenant, used.idempotency_key, {"api_calls": 4})
    await client.record_usage(tenant, {"emails": 70})

    assert [await api.used(tenant, name) for name in ("projects", "api_calls", "emails")] == [
        2,
        6,
        70,
    ]


async def test_features_have_their_own_types(client, api, tenant):
    assert await client.feature(tenant, "support") == "email"
    assert await client.feature(tenant, "sso") is False
    assert await client.feature(tenant, "unheard_of") is None
    assert await client.has_feature(tenant, "support")
    assert not await client.has_feature(tenant, "sso")


async def test_the_other_services_take_fields_or_a_message(client):
    await client.tenants.CreateTenant(tenant={"id": "acme", "name": "Acme"})

    found = await client.tenants.GetTenant(GetTenantRequest(tenant_id="acme"))

    assert found.tenant.name == "Acme"
    with pytest.raises(AttributeError, match="GetTenent"):
        await client.tenants.GetTenent()


async def test_an_error_has_the_servers_code_and_reason(client):
    with pytest.raises(QuotumError) as caught:
        await client.consume("nobody", ONE)

    assert (caught.value.code, caught.value.reason) == (StatusCode.NOT_FOUND, "TENANT_NOT_FOUND")


@pytest.mark.parametrize(
    ("options", "saying"),
    [
        ({"occurred_at": datetime.fromisoformat("2027-01-15")}, "time zone"),
        ({"timeout": float("nan")}, "timeout"),
        ({"timeout": float("inf")}, "timeout"),
    ],
)
async def test_a_bad_argument_is_refused_before_anything_is_sent(client, options, saying):
    with pytest.raises(ValueError, match=saying):
        await client.consume("acme", ONE, fail_open=True, **options)


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_bad_settings_say_what_to_do_and_do_not_show_the_key(kind):
    with pytest.raises(ValueError, match="QUOTUM_ADDRESS"):
        kind()
    with pytest.raises(TypeError, match="takes dimensions"):
        kind("127.0.0.1:1", fail_open="api_calls")
    with pytest.raises(ValueError, match="timeout"):
        kind("127.0.0.1:1", timeout=0)
    with pytest.raises(ValueError, match="Copy it again") as caught:
        kind("127.0.0.1:1", api_key="secret\nkey")
    assert "secret" not in str(caught.value)


async def test_a_closed_client_refuses_even_what_it_had_cached(client, tenant):
    await until_cached(lambda: client.feature(tenant, "support"))
    await client.close()

    for call in (
        lambda: client.feature(tenant, "support"),
        lambda: client.consume(tenant, ONE, fail_open=True),
    ):
        with pytest.raises(QuotumError, match="CLIENT_CLOSED"):
            await call()


@pytest.mark.parametrize(
    ("uses", "has_failed", "kept"),
    [([], False, 100), ([], True, 0), ([30], False, 30), ([10, 30], True, 30), ([0], False, 0)],
)
async def test_a_reservation_settles_or_gives_back(client, api, tenant, uses, has_failed, kept):
    with pytest.raises(KeyError) if has_failed else nullcontext():
        async with client.reserve(tenant, {"tokens": 100}) as held:
            assert (await api.quota(tenant, "tokens")).reserved == 100
            for quantity in uses:
                held.use({"tokens": quantity})
            if has_failed:
                raise KeyError

    quota = await api.quota(tenant, "tokens")
    assert (quota.used, quota.reserved) == (kept, 0)


async def test_a_reservation_that_does_not_fit_never_runs_its_block(client, tenant):
    with pytest.raises(QuotaExceeded):
        async with client.reserve(tenant, {"tokens": 5001}):
            pytest.fail("It ran.")


async def test_a_wrong_use_loses_nothing_of_what_was_said_before(client, api, tenant):
    async with client.reserve(tenant, {"tokens": 100, "emails": 5}) as held:
        held.use({"tokens": 40})
        with pytest.raises(ValueError, match="record_usage"):
            held.use({"emails": 6})

    assert [await api.used(tenant, name) for name in ("tokens", "emails")] == [40, 5]


async def test_a_cancelled_block_settles_what_it_used(api, tenant):
    async def work():
        async with client.reserve(tenant, {"tokens": 100}) as held:
            held.use({"tokens": 7})
            asyncio.current_task().cancel()
            await asyncio.Event().wait()

    async with AsyncClient(api.replica.grpc_address, api_key=api.key) as client:
        with pytest.raises(asyncio.CancelledError):
            await asyncio.create_task(work())

    assert await api.used(tenant, "tokens") == 7


async def test_a_block_that_outlasts_its_reservation_raises(client, api, tenant):
    with pytest.raises(QuotumError, match="FAILED_PRECONDITION"):
        async with client.reserve(tenant, {"tokens": 100}, reserve_for=60):
            await api.set_clock("2027-01-15T12:01:00")

    assert await api.used(tenant, "tokens") == 0
