import asyncio
import json
import os
import re
from contextlib import asynccontextmanager, nullcontext

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from quotum.limits.rights import watching
from quotum_client import AsyncClient
from quotum_client.sidecar import _relay, _server, main
from tests.clients.observing import age, answered, metric, news, until, until_cached, watch
from tests.support.api import Api, fails, items
from tests.support.certificates import Identity
from tests.support.examples import last_answer, paste
from tests.support.pricing import price_list
from tests.support.processes import sidecar
from tests.support.proxy import proxying
from tests.support.stripe_events import http_client
from tests.support.usage import sums
from tests.support.waiting import eventually


@pytest.fixture
async def relay(api, proxy):
    """`async with relay(**options)` runs the sidecar's service in this process."""

    @asynccontextmanager
    async def relay(key=api.key, channel_options=(), **options):
        async with AsyncClient(proxy.address, api_key=key, timeout=60, **options) as client:
            server = grpc.aio.server(handlers=[_relay.Relay(client).handler()])
            address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
            await server.start()
            async with grpc.aio.insecure_channel(address, channel_options) as channel:
                local = Api(channel, None)
                local.upstream = client
                yield local
            await server.stop(None)

    return relay


def use(tenant, key="k", dimension="api_calls"):
    return {"tenant_id": tenant, "idempotency_key": key, "items": items(**{dimension: 1})}


async def test_a_real_one_serves_on_a_unix_socket_over_mutual_tls(api, tmp_path_factory):
    tenant = await api.new_tenant(id="demo")
    folder = tmp_path_factory.mktemp("pod")
    identity, listen = Identity(folder), f"unix://{folder}/quotum.sock"
    flags = ["--tls-ca", identity.certificate, "--tls-cert", identity.certificate]
    flags += ["--tls-key", identity.key, "--metrics-listen", "127.0.0.1:0", "--fail-open", "emails"]
    async with (
        proxying(api.replica.grpc_address, identity.server_context(is_mutual=True)) as proxy,
        sidecar(proxy.address, api.key, *flags, listen=listen) as running,
        http_client("") as http,
    ):
        local, health = running.api, health_pb2_grpc.HealthStub(running.api.channel)
        method = "quotum.v1.EntitlementService/CheckAndConsume"
        request = json.dumps(use(tenant))
        call = f"grpcurl -plaintext -d '{request}' {listen} {method}"
        assert last_answer(await paste(call))["allowed"]  # grpcurl needs reflection.
        assert await until_cached(lambda: local.used(tenant, "api_calls")) == 1
        assert _server._is_answered(listen)  # So a second one leaves the socket alone.

        metrics_url = re.search("Metrics are at (.+)", running.stdout)[1]
        # A read that a slow machine held up has been served stale too.
        earlier = re.search(r"stale_reads_total (\d+)", (await http.get(metrics_url)).text)[1]

        proxy.go_away()
        await eventually(lambda: is_stale(local, tenant))
        assert (await local.CheckAndConsume(**use(tenant, "e", "emails"))).failed_open
        for service in ("", "quotum.v1.EntitlementService"):
            checked = await health.Check(health_pb2.HealthCheckRequest(service=service))
            assert checked.status == checked.SERVING
        page = (await http.get(metrics_url)).text

        proxy.target = api.replica.grpc_address
        await local.consume(tenant, dry_run=True, api_calls=1)  # Waits for the connection.
        async with watch(local) as stream:
            stopping = asyncio.create_task(running.stop())
            with fails("UNAVAILABLE", "SHUTTING_DOWN"):
                await news(stream)
        stopped = await stopping

    for line in (
        'quotum_sidecar_calls_total{code="OK",method="CheckAndConsume"} 2.0',
        "quotum_sidecar_failed_open_total 1.0",
        f"quotum_sidecar_stale_reads_total {int(earlier) + 1}.0",
        "quotum_sidecar_cached_tenants 1.0",
    ):
        assert line in page
    assert api.key not in stopped.succeeded() + stopped.stderr + page


def give_up_early(monkeypatch):
    """The answer then has nearly all of the caller's deadline in which to arrive."""
    assert _relay.DEADLINE_SHARE < 1
    monkeypatch.setattr(_relay, "DEADLINE_SHARE", 0.005)


async def is_stale(local, tenant):
    return (await local.GetEntitlements(tenant_id=tenant)).stale


async def test_plain_calls_share_batches_and_are_retried(relay, proxy, api, tenant):
    async with relay() as local:
        await local.consume(tenant, api_calls=1)
        before = answered("BatchCheckAndConsume")
        with proxy.holding_answers():
            calls = asyncio.gather(*(local.consume(tenant, api_calls=1) for _ in range(40)))
            await eventually(lambda: asyncio.sleep(0, answered("BatchCheckAndConsume") > before))
            proxy.cut()

        assert sorted(each.quotas[0].used for each in await calls) == [*range(2, 42)]


async def test_other_methods_and_errors_pass_through_with_its_key(relay, api, tenant):
    async with relay((await api.new_key("consume", "read", tenant=tenant)).key) as local:
        await local.settle(tenant, await local.reserve(tenant, tokens=9), tokens=4)
        batch = await local.BatchCheckAndConsume(
            requests=[use("other"), use(tenant), use(tenant, "")]
        )
        assert [e.error.reason for e in batch.results] == ["OTHER_TENANT", "", "MISSING_FIELD"]
        assert await local.used(tenant, "tokens") == 4
        with fails("PERMISSION_DENIED", "MISSING_SCOPE"):
            await local.using(api.key).RecordUsage(**use(tenant))
        with fails("INVALID_ARGUMENT", "TOO_MANY_REQUESTS"):
            await local.BatchCheckAndConsume(requests=[{}] * 1001)
        with fails("INVALID_ARGUMENT", "MALFORMED_REQUEST"):
            await local.channel.unary_unary("/quotum.v1.EntitlementService/Release")(b"\xff")


@pytest.mark.parametrize("fault", ["gone", "silent"])
async def test_consumption_fails_closed_before_the_deadline(
    relay, proxy, tenant, fault, monkeypatch
):
    async with relay(max_stale=60) as local:
        await local.plan(tenant)
        give_up_early(monkeypatch)
        if fault == "gone":
            proxy.go_away()
        with proxy.holding_answers() if fault == "silent" else nullcontext(), fails("UNAVAILABLE"):
            await local.CheckAndConsume(**use(tenant))


async def test_reads_are_stale_only_for_a_time(relay, proxy, tenant, monkeypatch):
    async with relay(max_stale=600, max_usage_age=0) as local:

        async def is_kept():
            """An answer is not kept if the stream's first message overtakes it."""
            assert not await is_stale(local, tenant)
            return len(local.upstream._cache)

        await eventually(is_kept)
        proxy.go_away()
        assert await is_stale(local, tenant)

        age(local.upstream, 600)
        give_up_early(monkeypatch)
        with fails("UNAVAILABLE"):
            await local.GetEntitlements(tenant_id=tenant)


async def test_who_is_told_of_a_change_does_not_then_read_the_old_entry(relay, api):
    tenant = await api.new_tenant()
    async with relay(max_usage_age=60) as local, watch(local) as stream:
        await until_cached(lambda: local.plan(tenant))
        # Its own stream, as from another replica, has not told it yet.
        cache = local.upstream._cache
        cache.hear = lambda told, hear=cache.hear: hear(type(told)())

        await api.subscribe(tenant, "pro")

        assert await news(stream) == {tenant}
        assert await local.plan(tenant) == "pro"


async def test_calls_and_watchers_have_bounds(relay, tenant, monkeypatch):
    monkeypatch.setattr(_relay, "MAX_CALLS", 0)
    monkeypatch.setattr(_relay, "MAX_WATCHERS", 1)
    async with relay() as local, watch(local):
        with fails("UNAVAILABLE", "QUEUE_FULL"):
            await local.consume(tenant, api_calls=1)
        with fails("UNAVAILABLE", "TOO_MANY_WATCHERS"):
            await local.WatchEntitlements()


async def test_a_watcher_that_stops_reading_is_disconnected(relay, api, monkeypatch):
    much = frozenset(f"{number:0128}" for number in range(watching.MAX_TENANTS))

    async def watchers():
        for watcher in api.replica.backend.changes._watchers:
            watcher.tell(much)
        return metric("quotum_watchers")

    async with (
        relay(channel_options=[("grpc.http2.bdp_probe", 0)]) as local,
        watch(local) as stream,
    ):
        monkeypatch.setattr(_relay, "WRITE_TIMEOUT_SECONDS", 0.1)
        await until(watchers, 0)
        with fails("UNAVAILABLE", "WATCHER_TOO_SLOW"):
            while await stream.read():
                pass


@pytest.fixture
def started(monkeypatch):
    """The options with which it would have run. Nothing is bound."""
    runs = []
    monkeypatch.setattr(_server, "run", runs.append)
    monkeypatch.setenv("QUOTUM_API_KEY", "key")
    monkeypatch.setenv("QUOTUM_ADDRESS", "127.0.0.1:1")
    return runs


@pytest.mark.parametrize("listen", ["0.0.0.0:1", "[::]:1", "192.0.2.1:1", "localhost.example:1"])
def test_it_listens_beyond_loopback_only_if_told_to(started, capsys, listen):
    with pytest.raises(SystemExit):
        main(["--listen", listen])
    assert "--allow-remote" in capsys.readouterr().err.splitlines()[-1]
    assert not started

    main(["--listen", listen, "--allow-remote"])
    assert started[0].listen == listen


@pytest.mark.parametrize("listen", ["127.0.0.2:1", "[::1]:1", "localhost:1", "unix:a.sock"])
def test_loopback_needs_no_leave(started, listen):
    main(["--listen", listen])
    assert started[0].listen == listen


@pytest.mark.parametrize(
    ("arguments", "saying"),
    [
        (["--listen", "50052"], "HOST:PORT"),
        (["--listen", "::1:5005"], "HOST:PORT"),
        (["--listen", "unix:"], "unix:PATH"),
        (["--listen", "unix:/" + "x" * 200], "shorter"),
        (["--max-stale", "-1"], "number of seconds"),
        (["--tls-ca", "missing.pem"], "cannot read"),
        (["--tls-ca", os.devnull], "PEM file of certificates"),
        (["--tls-cert", __file__], "together"),
        (["--tls-cert", __file__, "--tls-key", __file__], "its own key"),
        (["--upstream", ""], "QUOTUM_ADDRESS"),
    ],
)
def test_a_bad_flag_says_what_to_do(started, capsys, arguments, saying):
    with pytest.raises(SystemExit):
        main(arguments)
    assert saying in capsys.readouterr().err.splitlines()[-1]


def test_it_needs_a_key(started, capsys, monkeypatch):
    monkeypatch.delenv("QUOTUM_API_KEY")
    with pytest.raises(SystemExit):
        main([])
    assert "set QUOTUM_API_KEY" in capsys.readouterr().err


async def test_a_member_is_never_served_another_s_cached_answer(relay, api, deployment):
    await deployment.apply(price_list())
    tenant, ana, bo = await api.new_tenant("team"), {"member": "ana"}, {"member": "bo"}

    async with relay(max_usage_age=60) as local:
        await local.consume(tenant, by=ana, credits=7)
        own = await until_cached(lambda: local.quota(tenant, "member_credits", ana))
        other = await local.quota(tenant, "member_credits", bo)

    assert [(each.entity, each.used) for each in (own, other)] == [("ana", 7), ("bo", 0)]


async def until_leased(local, tenant, **fields):
    """How many calls were allowed by then."""
    calls = 1
    while not (answer := await local.CheckAndConsume(**use(tenant, ""), **fields)).leased:
        assert answer.allowed
        calls += 1
    return calls


@pytest.fixture
async def busy(api, tenant):
    await api.override(tenant, "LIMIT", "api_calls", limit=100_000)
    return tenant


async def test_requests_without_a_key_are_served_from_leases_alone_or_in_a_batch(relay, api, busy):
    async with relay(lease=["api_calls"]) as local:
        calls = await until_leased(local, busy)
        requests = [use(busy, ""), use(busy, "mine"), use(busy, "")]
        results = (await local.BatchCheckAndConsume(requests=requests)).results

    assert [(e.response.allowed, e.response.leased) for e in results] == [
        (True, True),
        (True, False),
        (True, True),
    ]
    assert results[0].response.quotas[0].estimated
    assert await api.used(busy, "api_calls") == calls + 3


async def test_leases_keep_the_properties_of_their_requests(relay, api, busy):
    async with relay(lease=["api_calls"]) as local:
        calls = {each: await until_leased(local, busy, properties={"model": each}) for each in "ab"}

    assert await sums(api, busy, "api_calls", "property.model") == calls


async def test_a_request_that_needs_a_record_of_its_own_passes_its_lease_by(relay, api, busy):
    calls = 0
    async with relay(lease=["api_calls"]) as local:
        for options in ({"idempotency_key": "mine"}, {"reference": "order 1"}, {"dry_run": True}):
            calls += await until_leased(local, busy)
            answer = await local.CheckAndConsume(**use(busy, "") | options)
            assert (answer.allowed, answer.leased) == (True, False)
        assert (await local.CheckAndConsume(**use(busy, "mine"))).replayed

    assert await api.used(busy, "api_calls") == calls + 2
    entries = (await api.ExplainTenant(tenant_id=busy, entry_count=1000)).entries
    assert [each.reference for each in entries if each.reference] == ["order 1"]


async def test_a_dimension_that_is_not_leased_still_needs_a_key(relay, tenant):
    async with relay(lease=["api_calls"]) as local:
        for wanted in (items(emails=1), items(api_calls=1, emails=1)):
            with fails("INVALID_ARGUMENT", "MISSING_FIELD"):
                await local.CheckAndConsume(tenant_id=tenant, items=wanted)


async def test_a_real_one_reports_its_leases_on_sigterm_and_gives_back_the_rest(api, busy):
    async with sidecar(api.replica.grpc_address, api.key, "--lease", "api_calls") as running:
        calls = await until_leased(running.api, busy)
        (await running.stop()).succeeded()

    quota = await api.quota(busy, "api_calls")
    assert (quota.used, quota.reserved) == (calls, 0)
