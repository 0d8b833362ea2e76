import asyncio
from contextlib import AsyncExitStack

import grpc
import pytest

from quotum.limits.rights import watching
from quotum.rpc import streams
from tests.clients.observing import answered, news, watch
from tests.faults.locks import plan_change_held
from tests.support.api import fails
from tests.support.deployment import catalog_data
from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(watching, "LOOK_EVERY_SECONDS", 0.01)


async def test_every_kind_of_change_is_told(api, deployment):
    tenant, catalog = await api.new_tenant(), catalog_data()
    catalog["plans"]["free"]["features"]["sso"] = True

    async with watch(api) as stream:
        held = await api.subscribe(tenant, "pro")
        assert await news(stream) == {tenant}
        await api.ChangePlan(tenant_id=tenant, subscription_id=held.id, plan="enterprise")
        assert await news(stream) == {tenant}
        grant = await api.grant(tenant, "emails", 5)
        assert await news(stream) == {tenant}
        await api.RevokeGrant(tenant_id=tenant, grant_id=grant.id, reason="mistake")
        assert await news(stream) == {tenant}
        await api.override(tenant, "LIMIT", "emails", limit=7)
        assert await news(stream) == {tenant}
        await deployment.apply(catalog)
        assert await news(stream) == "everything"
        await api.set_clock("2027-03-01")
        assert await news(stream) == "everything"


async def test_a_change_that_commits_after_a_later_one_is_told(api, deployment):
    slow, quick = await api.new_tenant("pro"), await api.new_tenant()
    held = (await api.ListSubscriptions(tenant_id=slow)).subscriptions[0]

    async with watch(api) as stream:
        async with plan_change_held(deployment, api, slow, held) as change:
            await api.subscribe(quick, "pro")
            assert await news(stream) == {quick}
        await change
        assert await news(stream) == {slow}


async def test_a_bound_key_hears_only_of_its_tenant(api, tenant):
    other = await api.new_tenant()

    async with watch(await api.new_key("read", tenant=tenant)) as stream:
        await api.subscribe(other, "pro")
        await api.grant(tenant, "emails", 5)
        assert await news(stream) == {tenant}


async def test_a_revoked_key_stops_hearing(api):
    made = await api.CreateApiKey(scopes=["read"])

    async with watch(api.using(made.key)) as stream:
        await api.RevokeApiKey(key_id=made.key_id)
        with fails("UNAUTHENTICATED"):
            await news(stream)


async def test_watchers_have_a_bound(api, monkeypatch):
    await eventually(lambda: asyncio.sleep(0, not api.replica.backend.changes._watchers))
    monkeypatch.setattr(watching, "MAX_WATCHERS", 1)

    async with watch(api):
        with fails("UNAVAILABLE", "TOO_MANY_WATCHERS"):
            await api.WatchEntitlements()


async def test_one_tenants_keys_cannot_take_every_place(api, monkeypatch):
    monkeypatch.setattr(watching, "MAX_BOUND_WATCHERS", 1)
    greedy, other = await api.new_tenant(), await api.new_tenant()
    first, second, others = [await api.new_key("read", tenant=t) for t in (greedy, greedy, other)]

    async with watch(first):
        with fails("UNAVAILABLE", "TOO_MANY_WATCHERS"):
            await second.WatchEntitlements()
        async with watch(others) as bound, watch(api), watch(api) as unbound:
            await api.grant(other, "emails", 5)
            assert await news(bound) == await news(unbound) == {other}


async def test_what_a_watcher_has_yet_to_hear_has_a_bound():
    watcher = watching.Watcher("")
    watcher.tell(None)
    await watcher.next()

    for number in range(watching.MAX_TENANTS + 1):
        watcher.tell(frozenset([str(number)]))

    assert await watcher.next() is None


async def test_a_watcher_that_stops_reading_is_disconnected(api, monkeypatch):
    much = frozenset(f"{number:0128}" for number in range(watching.MAX_TENANTS))
    before = answered("WatchEntitlements", "UNAVAILABLE")

    async def is_dropped():
        for watcher in api.replica.backend.changes._watchers:
            watcher.tell(much)
        return answered("WatchEntitlements", "UNAVAILABLE") > before

    options = [("grpc.http2.bdp_probe", 0)]
    async with (
        grpc.aio.insecure_channel(api.replica.grpc_address, options) as channel,
        watch(api, channel) as stream,
    ):
        monkeypatch.setattr(streams, "WRITE_TIMEOUT_SECONDS", 0.1)
        await eventually(is_dropped)
        assert not api.replica.backend.changes._watchers
        with fails("UNAVAILABLE", "WATCHER_TOO_SLOW"):
            while await stream.read():
                pass


async def test_a_look_that_fails_ends_the_stream_and_the_next_works(api, owner):
    async with watch(api) as stream, owner.transaction():
        await owner.execute("LOCK quotum.billing_events")
        waiting = (
            "FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))"
        )
        await eventually(lambda: owner.fetchval(f"SELECT true {waiting}"))
        api.replica.backend.changes._link.close()
        with fails("UNAVAILABLE", "DATABASE_UNAVAILABLE"):
            await news(stream)

    assert (await api.WatchEntitlements()).everything


async def test_a_server_that_stops_ends_its_streams(deployment):
    async with AsyncExitStack() as outer:
        async with deployment.server() as api:
            channel = grpc.aio.insecure_channel(api.replica.grpc_address)
            stream = await outer.enter_async_context(
                watch(api, await outer.enter_async_context(channel))
            )
        with fails("UNAVAILABLE", "SHUTTING_DOWN"):
            await news(stream)
