import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

import grpc
import pytest
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from quotum_client import AsyncClient, Client, QuotaExceeded
from quotum_client.interceptors import AsyncQuotaInterceptor, QuotaInterceptor
from tests.support.integrations import dead_address, documented
from tests.support.pricing import price_list

SHAPES = ("unary_unary", "unary_stream", "stream_unary", "stream_stream")
KINDS = ("threaded", "asyncio", "asyncio with writes", "asyncio with threads")


def work(request):
    if request == b"deny":
        raise ExceptionGroup("", [QuotaExceeded("acme", "relatório\n", "not_in_plan", 1, 0)])
    if request == b"bug":
        raise KeyError("the bug")
    return b"done"


def shop(kind):
    """Each method does as its request says. One that streams first sends a message."""

    def answer(request, context):
        return work(request if isinstance(request, bytes) else next(iter(request)))

    def stream(request, context):
        yield b"first"
        yield answer(request, context)

    async def answer_async(request, context):
        context.set_trailing_metadata([("own", "kept")])
        return work(request if isinstance(request, bytes) else await context.read())

    async def stream_async(request, context):
        yield b"first"
        yield await answer_async(request, context)

    async def write(request, context):
        await context.write(b"first")
        await context.write(await answer_async(request, context))

    one, many = {
        "asyncio": (answer_async, stream_async),
        "asyncio with writes": (answer_async, write),
    }.get(kind, (answer, stream))
    methods = {
        shape: getattr(grpc, f"{shape}_rpc_method_handler")(
            many if shape.endswith("stream") else one
        )
        for shape in SHAPES
    }
    return [grpc.method_handlers_generic_handler("shop.Shop", methods)]


def charge(method, request, context):
    tenant = dict(context.invocation_metadata()).get("tenant")
    assert (request is None) == ("/stream_" in method)
    if member := dict(context.invocation_metadata()).get("member"):
        return tenant, {"credits": 600}, {"member": member}
    return tenant and (tenant, {"api_calls": 25})


@asynccontextmanager
async def serving(kind, address, **options):
    with ThreadPoolExecutor(2) as threads:
        if kind == "threaded":
            with Client(address, **options) as client:
                server = grpc.server(threads, shop(kind), [QuotaInterceptor(client, charge)])
                health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), server)
                port = server.add_insecure_port("127.0.0.1:0")
                server.start()
                try:
                    yield f"127.0.0.1:{port}"
                finally:
                    await asyncio.to_thread(server.stop(None).wait)
        else:
            async with AsyncClient(address, **options) as client:
                interceptors = [AsyncQuotaInterceptor(client, charge)]
                async with started(grpc.aio.server(threads, shop(kind), interceptors)) as own:
                    yield own


@asynccontextmanager
async def started(server):
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    try:
        yield f"127.0.0.1:{port}"
    finally:
        await server.stop(None)


async def call(server, shape, request=b"work", service="shop.Shop", **metadata):
    """Returns the status, the messages and the trailers."""

    def blocking():
        sent = iter([request]) if shape.startswith("stream") else request
        with grpc.insecure_channel(server) as own:
            method = getattr(own, shape)(f"/{service}/{shape}")
            start = method if shape.endswith("stream") else method.future
            rpc, messages = start(sent, metadata=tuple(metadata.items()), timeout=20), []
            with suppress(grpc.RpcError):
                messages.extend(rpc if shape.endswith("stream") else [rpc.result()])
            return rpc.code().name, messages, dict(rpc.trailing_metadata())

    return await asyncio.to_thread(blocking)


@pytest.mark.parametrize("kind", KINDS)
async def test_every_shape_of_call_is_charged_once_and_then_denied_with_the_facts(api, kind):
    await api.set_clock("2090-01-15T00:00:00")
    tenant = await api.new_tenant()

    async with serving(kind, api.replica.grpc_address, api_key=api.key) as server:
        allowed = [await call(server, shape, tenant=tenant) for shape in SHAPES]
        denied = [await call(server, shape, tenant=tenant) for shape in SHAPES]
        stranger = await call(server, "unary_unary", tenant="nobody")

    assert [each[:2] for each in allowed] == [("OK", [b"done"]), ("OK", [b"first", b"done"])] * 2
    for status, messages, trailers in denied:
        assert (status, messages) == ("RESOURCE_EXHAUSTED", [])
        assert int(trailers.pop("retry-after")) > 3600
        assert trailers == {
            "quota-dimension": "api_calls",
            "quota-reason": "limit_exceeded",
            "quota-used": "100",
            "quota-remaining": "0",
            "quota-limit": "100",
            "quota-requested": "25",
            "quota-upgrade-plan": "pro",
            "quota-payment-required": "false",
            "quota-resets-at": "2090-02-01T00:00:00Z",
        }
    assert stranger == ("PERMISSION_DENIED", [], {"quota-reason": "unknown_tenant"})


@pytest.mark.parametrize("kind", KINDS)
async def test_a_handlers_denial_and_quotums_absence_get_their_statuses_and_a_bug_does_not(kind):
    with dead_address() as address:
        async with serving(kind, address, timeout=0.02) as server:
            for shape in SHAPES:
                status, messages, trailers = await call(server, shape, b"deny")
                assert status == "RESOURCE_EXHAUSTED"
                assert messages == ([b"first"] if shape.endswith("stream") else [])
                assert trailers["quota-dimension"] == "relat%C3%B3rio%0A"
                assert not {"retry-after", "quota-limit"} & set(trailers)
                assert ("own" in trailers) == ("thread" not in kind)

                away = {"quota-reason": "unavailable", "retry-after": "5"}
                assert await call(server, shape, tenant="acme") == ("UNAVAILABLE", [], away)
            assert (await call(server, "unary_unary", b"bug"))[0] == "UNKNOWN"
            assert (await call(server, "unary_unary", service="None"))[0] == "UNIMPLEMENTED"


@pytest.mark.parametrize("kind", KINDS)
async def test_a_member_is_charged_and_told_of_their_budget(api, deployment, kind):
    await deployment.apply(price_list())
    tenant = await api.new_tenant("team")
    await api.SetBudget(tenant_id=tenant, dimension="member_credits", entity="a b", limit=599)

    async with serving(kind, api.replica.grpc_address, api_key=api.key) as server:
        _, _, told = await call(server, "unary_unary", tenant=tenant, member="a b")
        assert (await call(server, "unary_unary", tenant=tenant, member="bo"))[0] == "OK"

    assert (told["quota-reason"], told["quota-entity"]) == ("budget_exceeded", "a%20b")
    assert "quota-upgrade-plan" not in told


async def test_a_handler_that_answers_through_a_callback_still_works():
    with dead_address() as unused:
        async with serving("threaded", unused) as address, grpc.aio.insecure_channel(address) as to:
            watch = health_pb2_grpc.HealthStub(to).Watch(health_pb2.HealthCheckRequest())
            assert (await watch.read()).status == health_pb2.HealthCheckResponse.SERVING


def test_a_threaded_server_refuses_an_async_client():
    with pytest.raises(TypeError, match="needs a Client"):
        QuotaInterceptor(AsyncClient("never-called:1"), charge)


async def test_the_documented_server_charges_its_calls(api, monkeypatch):
    tenant = await api.new_tenant()
    names = documented("AsyncQuotaInterceptor(", api, monkeypatch)
    names["server"].add_generic_rpc_handlers(shop("asyncio"))

    async with names["quotum"], started(names["server"]) as server:
        assert (await call(server, "unary_unary", tenant=tenant))[0] == "OK"
        assert (await call(server, "unary_unary"))[0] == "PERMISSION_DENIED"

    assert await api.used(tenant, "api_calls") == 1
