import asyncio
import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import httpx
import pytest
from fastapi import Depends, FastAPI, Request, WebSocket
from fastapi.responses import PlainTextResponse, StreamingResponse

from quotum_client import AsyncClient, Client, QuotaExceeded, QuotumError
from quotum_client.asgi import QuotaMiddleware
from tests.support.examples import example
from tests.support.integrations import dead_address, documented

DENIAL = QuotaExceeded("acme", "seats", "limit_exceeded", 2, 3, 4, "pro")
IN_AN_HOUR = timedelta(hours=1)


@pytest.fixture
async def quotum(api):
    async with AsyncClient(api.replica.grpc_address, api_key=api.key) as client:
        yield client


async def get(app, path="/", headers=None, raises=True):
    transport = httpx.ASGITransport(app, raise_app_exceptions=raises)
    async with httpx.AsyncClient(transport=transport, base_url="http://app") as client:
        return await client.get(path, headers=headers)


async def converse(app, kind, **scope):
    """Returns the messages that the application sent."""
    sent = []

    async def receive():
        return {"type": "websocket.connect"}

    async def send(message):
        sent.append(message)

    await app(
        {"type": kind, "path": "/", "headers": [], "query_string": b"", **scope}, receive, send
    )
    return sent


async def hello(scope, receive, send):
    await PlainTextResponse("hello")(scope, receive, send)


def raising(error, after=()):
    async def app(scope, receive, send):
        for message in after:
            await send(message)
        raise error

    return QuotaMiddleware(app)


def charging(client, tenant, items=None, app=hello):
    return QuotaMiddleware(app, client, lambda scope: (tenant, items or {"api_calls": 1}))


async def test_the_documented_application_gives_the_documented_problem(api, monkeypatch):
    await api.set_clock("2090-01-15T00:00:00")
    tenant = await api.new_tenant()
    await api.consume(tenant, api_calls=99)
    names = documented("add_middleware", api, monkeypatch)
    app = names["app"]
    app.get("/")(lambda: "hello")

    @app.middleware("http")
    async def sign_in(request, call_next):
        request.state.tenant_id = request.headers.get("tenant")
        return await call_next(request)

    async with names["quotum"]:
        last, denied = [await get(app, headers={"tenant": tenant}) for _ in range(2)]
        free = await get(app)

    assert (last.status_code, denied.status_code, free.status_code) == (200, 429, 200)
    assert denied.json() == json.loads(example("docs/guides/integrations.md", "about:blank"))
    assert denied.headers["content-type"] == "application/problem+json"
    assert denied.headers["cache-control"] == "no-store"


async def test_an_end_users_idempotency_key_buys_no_free_replay(api, quotum):
    tenant = await api.new_tenant()
    app = charging(quotum, tenant, {"api_calls": 50})

    answers = [await get(app, headers={"idempotency-key": "same"}) for _ in range(3)]

    assert [each.status_code for each in answers] == [200, 200, 429]
    assert await api.used(tenant, "api_calls") == 100


async def test_an_async_callback_and_a_threaded_client_charge_and_the_handler_can_refund(api):
    tenant = await api.new_tenant()
    app = FastAPI()

    @app.get("/")
    def refund_one(request: Request):
        client.refund(tenant, request.state.quota_decision.idempotency_key, {"api_calls": 1})

    async def charge(scope):
        return tenant, {"api_calls": 5}

    with Client(api.replica.grpc_address, api_key=api.key) as client:
        await get(QuotaMiddleware(app, client, charge))

    assert await api.used(tenant, "api_calls") == 4


@pytest.mark.parametrize("items", [{"tokens": 1}, {"projects": 4}, {"api_calls": 101}])
async def test_a_denial_that_no_window_will_lift_is_a_402(api, quotum, items):
    answer = await get(charging(quotum, await api.new_tenant(), items))

    assert (answer.status_code, answer.json()["resets_at"]) == (402, None)
    assert "retry-after" not in answer.headers


async def test_waiting_is_advised_only_when_no_payment_is_due():
    resets_at = datetime.now(timezone(-3 * IN_AN_HOUR)) + IN_AN_HOUR
    waiting = await get(raising(replace(DENIAL, resets_at=resets_at)))
    paying = await get(raising(replace(DENIAL, resets_at=resets_at, payment_required=True)))

    assert (waiting.status_code, paying.status_code) == (429, 402)
    assert 3000 < int(waiting.headers["retry-after"]) <= 3600
    assert "retry-after" not in paying.headers
    told = datetime.fromisoformat(paying.json()["resets_at"])
    assert (told, told.tzinfo) == (resets_at, UTC)


@pytest.mark.parametrize(
    "tenant", ["nobody", "", None, "x" * 129, "a\0b", "a\r\nb", "\udcff"], ids=ascii
)
async def test_an_unknown_or_malformed_tenant_is_a_403(quotum, tenant):
    answer = await get(charging(quotum, tenant))

    assert (answer.status_code, answer.json()["reason"]) == (403, "unknown_tenant")


async def test_a_fault_of_the_applications_own_is_not_blamed_on_the_caller(api, quotum):
    with pytest.raises(QuotumError, match="UNKNOWN_DIMENSION"):
        await get(charging(quotum, await api.new_tenant(), {"tenant_id ": 1}))
    with pytest.raises(TypeError, match="both client and charge"):
        QuotaMiddleware(hello, quotum)


async def test_quotum_being_away_is_a_503_unless_the_client_fails_open():
    with dead_address() as address:
        async with AsyncClient(address, timeout=0.05, fail_open=["emails"]) as client:
            closed = await get(charging(client, "acme"))
            opened = await get(charging(client, "acme", {"emails": 1}))

    assert (closed.status_code, closed.headers["retry-after"]) == (503, "5")
    assert address not in closed.text
    assert opened.text == "hello"


def framework(placement):
    def deny():
        raise replace(DENIAL)

    async def deny_async():
        deny()

    async def deny_in_tasks():
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(deny_async())
            tasks.create_task(deny_async())

    async def pass_on(request, call_next):
        return await call_next(request)

    app, mounted = FastAPI(debug=placement == "outside a debug page"), FastAPI()
    app.get("/sync")(deny)
    app.get("/async")(deny_async)
    app.get("/group")(deny_in_tasks)
    app.get("/dependency", dependencies=[Depends(deny)])(lambda: None)
    app.get("/bug")(lambda: 1 / 0)
    app.get("/own")(lambda: PlainTextResponse("ours", 500))
    app.get("/long")(lambda: StreamingResponse(iter([b"x"] * 100), 500))
    mounted.get("/sync")(deny)
    app.mount("/mounted", mounted)
    if placement == "inside, around other middleware":
        app.middleware("http")(pass_on)
    if placement.startswith("outside"):
        return QuotaMiddleware(app)
    app.add_middleware(QuotaMiddleware)
    return app


@pytest.mark.parametrize(
    "placement", ["inside", "inside, around other middleware", "outside", "outside a debug page"]
)
async def test_under_fastapi_a_denial_is_never_a_500_and_a_500_stays_one(placement):
    app = framework(placement)

    for path in ("/sync", "/async", "/group", "/dependency", "/mounted/sync"):
        answer = await get(app, path)
        assert (answer.status_code, answer.json()["dimension"]) == (402, "seats"), path
    for path, text in (("/own", "ours"), ("/long", "x" * 100)):
        answer = await get(app, path)
        assert (answer.status_code, answer.text) == (500, text)
    assert (await get(app, "/bug", raises=False)).text
    with pytest.raises(ZeroDivisionError):
        await get(app, "/bug")


async def test_a_bug_beside_a_denial_is_logged(caplog):
    group = ExceptionGroup("", [KeyError("the bug"), ExceptionGroup("", [DENIAL])])

    assert (await get(raising(group))).status_code == 402
    assert "the bug" in caplog.text


@pytest.mark.parametrize(("status", "chunks"), [(200, 0), (500, 100)])
async def test_a_denial_in_mid_response_is_left_to_cut_the_connection(status, chunks):
    start = {"type": "http.response.start", "status": status}
    chunk = {"type": "http.response.body", "body": b"x", "more_body": True}

    with pytest.raises(QuotaExceeded):
        await converse(raising(DENIAL, [start, *[chunk] * chunks]), "http")


async def test_a_websocket_is_charged_at_its_handshake_and_refused_as_the_server_allows(
    api, quotum
):
    inner = FastAPI()

    @inner.websocket("/")
    async def chat(socket: WebSocket):
        await socket.accept()
        raise DENIAL

    app = charging(quotum, await api.new_tenant(), {"api_calls": 100}, inner)

    accepted, closed = await converse(app, "websocket")
    start, body = await converse(app, "websocket", extensions={"websocket.http.response": {}})
    [plain] = await converse(app, "websocket")

    assert accepted["type"] == "websocket.accept"
    assert closed == {"type": "websocket.close", "code": 1008, "reason": "limit_exceeded"}
    assert (start["type"], start["status"]) == ("websocket.http.response.start", 429)
    assert json.loads(body["body"])["used"] == 100
    assert (plain["type"], plain["code"]) == ("websocket.close", 1013)


async def test_lifespan_is_neither_charged_nor_answered(quotum):
    with pytest.raises(QuotaExceeded):
        await converse(charging(quotum, "nobody", app=raising(DENIAL)), "lifespan")
