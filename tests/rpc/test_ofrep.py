import asyncio

import httpx
import pytest
from openfeature import api as openfeature
from openfeature.contrib.provider.ofrep import OFREPProvider
from openfeature.evaluation_context import EvaluationContext

from tests.clients.observing import answered
from tests.support.deployment import catalog_data
from tests.support.examples import example

FLAGS = "/ofrep/v1/evaluate/flags"


@pytest.fixture
async def catalog(deployment):
    data = catalog_data()
    data["plans"]["enterprise"]["features"] |= {"audit": True, "days": 90, "region": "eu"}
    data["add_ons"] = {"branding": {"name": "Branding", "features": {"logos": 2}}}
    await deployment.apply(data)
    return data


@pytest.fixture
def evaluate(api):
    """Through the SDK and its stock provider."""
    headers = {"authorization": f"Bearer {api.key}"}
    provider = OFREPProvider(api.replica.http_url, headers_factory=lambda: headers, timeout=60)
    openfeature.set_provider_and_wait(provider)
    kinds = {bool: "boolean", int: "integer", str: "string"}

    async def evaluate(tenant, key, default):
        details = getattr(openfeature.get_client(), f"get_{kinds[type(default)]}_details")
        context = EvaluationContext(tenant, {"email": "ana@example.com", "score": 1e300})
        found = await asyncio.to_thread(details, key, default, context)
        return found.error_code.name if found.error_code else found.value

    yield evaluate
    openfeature.clear_providers()
    provider.session.close()


def calling(api):
    headers = {"x-api-key": api.key}
    return httpx.AsyncClient(base_url=api.replica.http_url, headers=headers, timeout=60)


@pytest.fixture
async def http(api):
    async with calling(api) as client:
        yield client


def about(tenant):
    return {"context": {"targetingKey": tenant}}


def failure(response):
    assert response.json()["errorDetails"]
    return response.status_code, response.json()["errorCode"]


async def test_a_feature_of_another_plan_is_zero_and_never_the_codes_default(
    api, catalog, evaluate
):
    free, enterprise = await api.new_tenant(), await api.new_tenant("enterprise")
    defaults = {"audit": True, "days": 7, "region": "us", "logos": 1, "support": "none"}

    for tenant, expected in (
        (free, [False, 0, "", 0, "community"]),
        (enterprise, [True, 90, "eu", 0, "phone"]),
    ):
        assert [await evaluate(tenant, *each) for each in defaults.items()] == expected


async def test_a_feature_that_only_an_old_version_has_is_still_known(
    api, deployment, catalog, evaluate
):
    earlier = await api.new_tenant("enterprise")
    del catalog["plans"]["enterprise"]["features"]["audit"]
    await deployment.apply(catalog)

    assert await evaluate(earlier, "audit", False) is True
    assert await evaluate(await api.new_tenant("enterprise"), "audit", True) is False


async def test_the_sdk_tells_the_mistakes_apart(api, evaluate):
    tenant = await api.new_tenant()

    assert await evaluate(tenant, "ssso", False) == "FLAG_NOT_FOUND"
    assert await evaluate(tenant, "a/b", False) == "FLAG_NOT_FOUND"
    assert await evaluate(tenant, "support", False) == "TYPE_MISMATCH"
    assert await evaluate("nobody", "sso", False) == "INVALID_CONTEXT"
    assert await evaluate(None, "sso", False) == "TARGETING_KEY_MISSING"


async def test_all_flags_are_sent_again_only_when_they_have_changed(api, http):
    tenant = await api.new_tenant()
    first = await http.post(FLAGS, json=about(tenant))
    tag = first.headers["etag"]

    async def poll(held):
        return await http.post(FLAGS, json=about(tenant), headers={"if-none-match": held})

    await api.consume(tenant, api_calls=1)
    for held in (tag, f'"other", W/{tag}'):
        same = await poll(held)
        assert (same.status_code, same.content, same.headers["etag"]) == (304, b"", tag)
    await api.subscribe(tenant, "enterprise")
    changed = await poll(tag)

    assert [each["value"] for each in first.json()["flags"]] == [False, "community"]
    assert changed.headers["etag"] != tag
    assert changed.json()["flags"][0] == {
        "key": "sso",
        "value": True,
        "reason": "TARGETING_MATCH",
        "variant": "true",
        "metadata": {"plan": "enterprise"},
    }


@pytest.mark.parametrize("path", [FLAGS, f"{FLAGS}/sso"])
async def test_a_bad_body_gets_the_protocols_code(http, path):
    for body, expected in {
        "{": (400, "PARSE_ERROR"),
        "[]": (400, "PARSE_ERROR"),
        "[" * 60_000: (400, "PARSE_ERROR"),
        b"\xff\xfe\x00": (400, "PARSE_ERROR"),
        "": (400, "TARGETING_KEY_MISSING"),
        '{"context": {"targetingKey": ""}}': (400, "TARGETING_KEY_MISSING"),
        '{"context": []}': (400, "INVALID_CONTEXT"),
        '{"context": {"targetingKey": 7}}': (400, "INVALID_CONTEXT"),
        '{"context": {"targetingKey": {}}}': (400, "INVALID_CONTEXT"),
        r'{"context": {"targetingKey": "\ud800"}}': (400, "INVALID_CONTEXT"),
        r'{"context": {"targetingKey": "a\u0000"}}': (400, "INVALID_CONTEXT"),
        '{"context": {"targetingKey": "%s"}}' % ("a" * 999): (400, "INVALID_CONTEXT"),
        " " * 70_000: (413, "GENERAL"),
    }.items():
        response = await http.post(path, content=body)
        assert failure(response) == expected, body[:50]
        assert response.json().get("key") == (None if path == FLAGS else "sso")


@pytest.mark.parametrize("path", [FLAGS, f"{FLAGS}/sso"])
async def test_keys_scopes_and_metrics_are_those_of_get_entitlements(api, http, path):
    own, other = await api.new_tenant(), await api.new_tenant()
    bound = (await api.new_key("read", tenant=own)).key
    consumer = (await api.new_key("consume")).key
    before = answered("GetEntitlements")

    for key, tenant, status in (
        (bound, own, 200),
        (bound, other, 403),
        (bound, "nobody", 403),
        (consumer, own, 403),
        ("qk_wrong", own, 401),
        ("", own, 401),
    ):
        response = await http.post(path, json=about(tenant), headers={"x-api-key": key})
        assert response.status_code == status
    assert answered("GetEntitlements") == before + 1


async def test_it_is_off_with_the_http_api_and_that_is_no_missing_flag(deployment):
    async with deployment.server(http_api=False) as api, calling(api) as http:
        response = await http.post(f"{FLAGS}/sso", json=about(await api.new_tenant()))

    assert failure(response) == (501, "GENERAL")
    assert "QUOTUM_HTTP_API=true" in response.text


async def test_a_page_can_poll_only_from_an_origin_that_is_allowed(deployment):
    ours = "https://app.example.com"
    asking = {
        "access-control-request-method": "POST",
        "access-control-request-headers": "x-api-key, if-none-match",
    }
    async with deployment.server(http_api_origins=ours) as api, calling(api) as http:
        body = about(await api.new_tenant())
        asked = await http.options(FLAGS, headers={"origin": ours, **asking})
        allowed = await http.post(FLAGS, json=body, headers={"origin": ours})
        refused = await http.post(FLAGS, json=body, headers={"origin": "https://example.org"})

    assert (asked.status_code, allowed.status_code) == (200, 200)
    assert "etag" in allowed.headers["access-control-expose-headers"]
    assert failure(refused) == (403, "GENERAL")


async def test_the_documented_example_reads_the_plan(api, monkeypatch):
    await api.new_tenant("enterprise", id="demo")
    monkeypatch.setenv("QUOTUM_API_KEY", api.key)
    printed = []

    code = example("docs/guides/openfeature.md", "OFREPProvider")
    code = code.replace("http://127.0.0.1:8080", api.replica.http_url)
    await asyncio.to_thread(exec, code, {"print": printed.append})
    openfeature.clear_providers()

    assert printed == [True]
