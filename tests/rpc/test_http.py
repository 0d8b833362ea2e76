import asyncio
import gzip
import json
import re
import socket
import ssl
from codecs import BOM_UTF8
from contextlib import asynccontextmanager, closing

import httpx
import pytest
from prometheus_client import REGISTRY

from quotum_client import _connect, _hosting, _http1
from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.clients.observing import answered
from tests.support.api import items
from tests.support.certificates import Identity
from tests.support.examples import example, paste
from tests.support.processes import sidecar
from tests.support.waiting import eventually

CONSUME = "/quotum.v1.EntitlementService/CheckAndConsume"
JSON = {"content-type": "application/json"}


@asynccontextmanager
async def calling(url, key, **options):
    headers = {"authorization": f"Bearer {key}"}
    async with httpx.AsyncClient(base_url=url, headers=headers, timeout=60, **options) as client:
        yield client


@pytest.fixture
async def http(api):
    async with calling(api.replica.http_url, api.key) as client:
        yield client


@pytest.fixture
async def use(api):
    tenant = await api.new_tenant("pro")
    return {"tenantId": tenant, "idempotency_key": "k", "items": items_of(1)}


def connect(api):
    return asyncio.open_connection(*api.replica.http_url[7:].split(":"))


def raw(api, fields, more=""):
    body = json.dumps(fields)
    return (
        f"POST {CONSUME} HTTP/1.1\r\nhost: here\r\nauthorization: Bearer {api.key}\r\n{more}"
        f"content-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n{body}"
    ).encode()


async def until_closed(api, sent):
    reader, writer = await connect(api)
    with closing(writer):
        writer.write(sent)
        return await reader.read()


def items_of(quantity):
    return [{"dimension": "api_calls", "quantity": quantity}]


def refusal(response):
    (detail,) = response.json()["details"]
    assert detail["debug"]["reason"] == response.headers["x-quotum-reason"]
    return response.status_code, detail["debug"]["reason"]


async def test_a_call_shares_its_keys_and_its_metrics_with_grpc(api, http, use):
    before = answered("CheckAndConsume")

    first = (await http.post(CONSUME, json=use)).json()
    again = await api.consume(use["tenantId"], "k", api_calls=1)

    assert (first["allowed"], first["replayed"], first["quotas"][0]["used"]) == (True, False, "1")
    assert again.replayed
    assert answered("CheckAndConsume") == before + 2


async def test_a_denial_is_a_200_that_says_so(http, use):
    response = await http.post(CONSUME, json=use | {"items": items_of(str(2**62))})

    assert (response.status_code, response.json()["allowed"]) == (200, False)
    assert response.json()["denialReason"] == "DENIAL_REASON_LIMIT_EXCEEDED"


async def test_protobuf_is_answered_with_protobuf_and_may_be_compressed(http, use):
    request = pb.CheckAndConsumeRequest(
        tenant_id=use["tenantId"], idempotency_key="k", items=items(api_calls=3)
    )
    headers = {"content-type": "application/proto", "content-encoding": "gzip"}

    response = await http.post(
        CONSUME, content=gzip.compress(request.SerializeToString()), headers=headers
    )

    assert response.headers["content-type"] == "application/proto"
    assert pb.CheckAndConsumeResponse.FromString(response.content).quotas[0].used == 3


async def test_errors_have_grpcs_reasons(api, http, use):
    reader = (await api.new_key("read")).key
    await http.post(CONSUME, json=use)

    for change, key, expected in (
        ({}, "", (401, "MISSING_API_KEY")),
        ({}, f"Bearer {reader}", (403, "MISSING_SCOPE")),
        ({"tenantId": "nobody"}, f"Bearer {api.key}", (404, "TENANT_NOT_FOUND")),
        ({"items": items_of(2)}, f"Bearer {api.key}", (409, "IDEMPOTENCY_KEY_REUSED")),
    ):
        response = await http.post(CONSUME, json=use | change, headers={"authorization": key})
        assert refusal(response) == expected
        assert response.headers["x-correlation-id"]


def _quantity(text):
    return '{"items": [{"dimension": "api_calls", "quantity": %s}]}' % text  # noqa: UP031


async def test_a_malformed_body_is_a_400_that_names_the_cause(http):
    for body, cause in {
        "": "not valid JSON",
        '{"tenantId": ': "not valid JSON",
        b"\xff\xfe\x00": "not valid JSON",
        "[]": "JSON object",
        '{"tenant": "acme"}': 'no field named "tenant". It has tenantId, idempotencyKey,',
        '{"tenantId": "a", "tenantId": "b"}': "twice",
        '{"tenantId": "a", "tenant_id": "b"}': "both of its spellings",
        '{"tenantId": 7}': "tenantId",
        '{"tenantId": "\\ud800"}': "surrogate",
        '{"\\ud800": 1}': "CheckAndConsumeRequest",
        '{"dryRun": "false"}': "dryRun",
        '{"items": [7]}': "items",
        '{"items": [""]}': "items",
        '{"occurredAt": "yesterday"}': "occurredAt",
        _quantity("1.5"): "1.5",
        _quantity('"1.5"'): "1.5",
        _quantity("1.00000000000000000001"): "too many digits",
        _quantity(2**63): "out of range",
        _quantity("1e999999999"): "too many digits",
        _quantity("9" * 5000): "not valid JSON",
        _quantity("NaN"): "NaN",
        _quantity("true"): "quantity",
        '{"entities": ' + "[" * 100_000: "nested too deeply",
    }.items():
        response = await http.post(CONSUME, content=body, headers=JSON)
        assert refusal(response) == (400, "MALFORMED_REQUEST"), body[:80]
        assert cause in response.json()["message"], body[:80]


async def test_a_long_number_is_not_rounded(api, http):
    tenant = await api.new_tenant()
    await api.override(tenant, "LIMIT", "api_calls", unlimited=True)
    body = (
        _quantity("9007199254740993.0")[:-1] + f', "tenantId": "{tenant}", "idempotencyKey": "k"}}'
    )

    await http.post(CONSUME, content=body, headers=JSON)

    assert await api.used(tenant, "api_calls") == 9007199254740993


async def test_a_features_number_is_refused_rather_than_rounded(api, http):
    override = {"kind": "OVERRIDE_KIND_FEATURE", "name": "n", "reason": "r", "value": 2**53 + 1}
    request = {"tenantId": await api.new_tenant(), "override": override}

    response = await http.post("/quotum.v1.TenantService/SetOverride", json=request)

    assert refusal(response) == (400, "MALFORMED_REQUEST")
    assert "rounded" in response.json()["message"]


async def test_a_request_of_the_wrong_form_is_told_what_to_send(http, use):
    async def endless():
        for _ in range(80):
            yield b" " * 65536

    zipped, bomb = JSON | {"content-encoding": "gzip"}, gzip.compress(b" " * 5_000_000)
    for request, status, advice in (
        (http.get(CONSUME), 405, "POST"),
        (http.post(CONSUME, data={"a": "b"}), 415, "application/json"),
        (http.post(CONSUME[:-1], json=use), 404, CONSUME),
        (http.post("/quotum.v1.Other/Call", json=use), 404, "quotum.v1.TenantService"),
        (http.post(CONSUME, json=use, headers={"connect-timeout-ms": "1s"}), 400, "whole number"),
        (http.post(CONSUME, json=use, headers={"content-encoding": "br"}), 415, "gzip"),
        (http.post(CONSUME, content=b"{}", headers=zipped), 400, "gzip"),
        (http.post(CONSUME, content=bomb, headers=zipped), 413, "4,194,304"),
        (http.post(CONSUME, content=b" " * 5_000_000, headers=JSON), 413, "4,194,304"),
        (http.post(CONSUME, content=endless(), headers=JSON), 413, "4,194,304"),
    ):
        response = await request
        assert (response.status_code, advice in response.json()["message"]) == (status, True)


@pytest.mark.parametrize("sent", ["POST /quo", f"POST {CONSUME} HTTP/1.1\r\n%s\r\n\r\n{{"])
async def test_a_slow_sender_is_cut_off(api, monkeypatch, sent):
    monkeypatch.setattr(_http1, "SENDING_SECONDS", 0.2)
    headers = "host: here\r\ncontent-type: application/json\r\ncontent-length: 9"
    reader, writer = await connect(api)

    writer.write(sent.replace("%s", headers).encode())

    assert (await reader.read()).startswith(b"HTTP/1.1 408")
    writer.close()


async def test_a_caller_that_does_not_read_gives_up_its_place(monkeypatch):
    monkeypatch.setattr(_http1, "READING_SECONDS", 0.1)
    load, has_ended = _http1.Load(), asyncio.Event()

    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": bytes(20_000_000), "more_body": True})
        await send({"type": "http.response.body"})
        has_ended.set()

    async with _hosting.hosting(app, socket.create_server(("127.0.0.1", 0)), load=load) as port:
        with socket.create_connection(("127.0.0.1", port)) as caller:
            caller.sendall(b"GET / HTTP/1.1\r\n\r\n")
            await asyncio.wait_for(has_ended.wait(), 20)

            assert not load.answering


async def test_a_caller_that_offers_to_upgrade_is_answered_all_the_same(http, use):
    """Java's HttpClient does so by default."""
    offer = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AA"}

    async def in_chunks():
        yield json.dumps(use).encode()

    assert (await http.post(CONSUME, json=use, headers=offer)).json()["allowed"]
    assert (await http.post(CONSUME, content=in_chunks(), headers=offer | JSON)).json()["replayed"]


async def test_requests_sent_together_are_answered_in_order(api, use):
    offer = "connection: upgrade\r\nupgrade: h2c\r\n"
    sent = raw(api, use, offer) + raw(api, {"x": 1}) + raw(api, use, "connection: close\r\n")

    statuses = re.findall(rb"HTTP/1.1 (\d+)", await until_closed(api, sent))

    assert statuses == [b"200", b"400", b"200"]


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"GET / HTTP/1.1\r\nx: " + b"a" * 66_000, b"431"),
        (b"GET /healthz HTTP/1.1\r\n\r\n" * 20, b""),
        (b"CONNECT here:80 HTTP/1.1\r\n\r\n", b"400"),
        (b"POST / HTTP/1.1\r\ncontent-length: 1\r\ntransfer-encoding: chunked\r\n\r\n", b"400"),
    ],
    ids=["endless headers", "a long pipeline", "a tunnel", "two lengths"],
)
async def test_what_is_not_sound_http_ends_the_connection(api, sent, status):
    assert (await until_closed(api, sent))[9:12] == status


@pytest.mark.parametrize(("calls", "connections"), [(1, 100), (100, 2)])
async def test_a_full_server_refuses_at_once_and_counts_it_and_still_answers_probes(
    deployment, owner, use, monkeypatch, calls, connections
):
    def sample(name, **labels):
        return REGISTRY.get_sample_value(f"quotum_rpc_{name}", labels)

    monkeypatch.setattr(_http1, "REST_SECONDS", 0.01)
    monkeypatch.setattr(_hosting, "MAX_CONNECTIONS", connections)
    async with (
        deployment.server(max_calls_in_flight=calls) as api,
        calling(api.replica.http_url, api.key) as http,
    ):
        before = sample("calls_total", method="CheckAndConsume", code="UNAVAILABLE")
        async with owner.transaction():
            await owner.execute("SELECT FROM quotum.tenants FOR UPDATE")
            first = asyncio.create_task(http.post(CONSUME, json=use))
            await eventually(lambda: asyncio.sleep(0, sample("in_flight")))
            refused, probe = await http.post(CONSUME, json=use), await http.get("/healthz")

        assert (refusal(refused), refused.headers["retry-after"]) == ((503, "SERVER_FULL"), "1")
        assert sample("calls_total", method="CheckAndConsume", code="UNAVAILABLE") == before + 1
        assert (probe.status_code, (await first).json()["allowed"]) == (200, True)
        assert (await http.post(CONSUME, json=use)).json()["replayed"]


async def test_an_idle_connection_gives_way_to_a_new_one(deployment, use, monkeypatch):
    monkeypatch.setattr(_hosting, "MAX_CONNECTIONS", 1)
    async with deployment.server() as api, calling(api.replica.http_url, api.key) as http:
        reader, writer = await connect(api)
        with closing(writer):
            writer.write(b"GET /healthz HTTP/1.1\r\n\r\n")
            await reader.readuntil(b"alive\n")

            assert (await http.post(CONSUME, json=use)).json()["allowed"]
            assert await asyncio.wait_for(reader.read(), 30) == b""


async def test_bodies_that_are_still_arriving_share_a_bound(api, http, use, monkeypatch):
    monkeypatch.setattr(_connect, "MAX_ARRIVING_BYTES", 30)
    start = raw(api, use).partition(b"{")[0] + b" " * 20
    _, writer = await connect(api)
    with closing(writer):
        writer.write(start)
        await eventually(lambda: asyncio.sleep(0, _connect.Call._arriving_bytes))

        refused = await until_closed(api, start.replace(b"host:", b"connection: close\r\nhost:"))

        assert b"SERVER_FULL" in refused
        assert (await http.post(CONSUME, json=use)).json()["allowed"]
    await eventually(lambda: asyncio.sleep(0, not _connect.Call._arriving_bytes))


async def test_a_page_can_call_only_from_an_origin_that_is_allowed(deployment, http, use):
    ours, other = "https://app.example.com", "https://app.example.org"
    asking = {
        "access-control-request-method": "POST",
        "access-control-request-headers": "authorization",
    }
    assert refusal(await http.post(CONSUME, json=use, headers={"origin": ours}))[0] == 403
    async with (
        deployment.server(http_api_origins="https://*.example.com") as api,
        calling(api.replica.http_url, api.key) as opened,
    ):
        for client, origin, is_allowed in ((http, ours, 0), (opened, ours, 1), (opened, other, 0)):
            asked = await client.options(CONSUME, headers={"origin": origin, **asking})
            called = await client.post(CONSUME, json=use, headers={"origin": origin})
            for response in (asked, called):
                assert response.is_success == is_allowed
                assert ("access-control-allow-origin" in response.headers) == is_allowed


@pytest.mark.parametrize(
    ("settings", "is_served"),
    [
        ({}, True),
        ({"http_api": False}, False),
        ({"environment": "staging"}, False),
        ({"environment": "staging", "http_api": True}, True),
    ],
)
async def test_outside_development_it_is_off_until_asked_for(deployment, use, settings, is_served):
    async with deployment.server(**settings) as api, calling(api.replica.http_url, api.key) as http:
        response, front_page = await http.post(CONSUME, json=use), (await http.get("/")).text

    assert response.status_code == (200 if is_served else 404)
    assert ("/openapi.json" in front_page, "/console" in front_page) == (is_served, True)
    assert is_served or "QUOTUM_HTTP_API=true" in response.text


async def test_the_sidecar_serves_it_to_programs_and_not_to_pages(api, use):
    flags = ("--http-listen", "127.0.0.1:0")
    async with (
        sidecar(api.replica.grpc_address, api.key, *flags) as running,
        httpx.AsyncClient(base_url=running.http_url, timeout=60) as http,
    ):
        assert (await http.post(CONSUME, json=use)).json()["replayed"] is False
        await api.new_tenant(id="demo")
        call = example("docs/guides/sidecar.md", "curl")
        await paste(call.replace("http://127.0.0.1:50053", running.http_url))
        assert await api.used("demo", "api_calls") == 1
        for options, expected in (
            ({"json": use | {"tenantId": "nobody"}}, (404, "TENANT_NOT_FOUND")),
            ({"json": {"tenant": "acme"}}, (400, "MALFORMED_REQUEST")),
            ({"json": use, "headers": {"origin": "null"}}, (403, "ORIGIN_NOT_ALLOWED")),
        ):
            assert refusal(await http.post(CONSUME, **options)) == expected


async def test_tls_covers_it_and_is_renewed_and_only_the_api_asks_for_a_certificate(
    deployment, use, tmp_path_factory
):
    ours, theirs = (Identity(tmp_path_factory.mktemp("tls")) for _ in range(2))
    for file in (ours.certificate, ours.key):
        file.write_bytes(BOM_UTF8 + file.read_bytes())
    files = {"tls_cert": ours.certificate, "tls_key": ours.key, "tls_client_ca": theirs.certificate}

    async def statuses(api, showing=None):
        context = ssl.create_default_context(cadata=ours.certificate.read_text("utf-8-sig"))
        if showing:
            context.load_cert_chain(showing.certificate, showing.key)
        async with calling(api.replica.http_url, api.key, verify=context) as http:
            responses = await http.get("/healthz"), await http.post(CONSUME, json=use)
        return [each.status_code for each in responses]

    async with deployment.server(http_api=True, **files) as api:
        assert api.replica.http_url.startswith("https:")
        assert await statuses(api) == [200, 401]
        Identity(ours.certificate.parent)
        assert await statuses(api, showing=theirs) == [200, 200]
    for settings in ({}, {"http_api": True, "allow_plaintext": True}):
        async with deployment.server(**files, **settings) as api:
            assert api.replica.http_url.startswith("http:")
