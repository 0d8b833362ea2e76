"""Properties through the Python clients, their leases, and what is built on them."""

from collections import Counter

import pytest

from quotum_client import AsyncClient, _leases
from quotum_client.asgi import QuotaMiddleware
from tests.clients.test_asgi import get
from tests.support.usage import sums

ONE, LIMIT = {"api_calls": 1}, 100_000
LARGE, SMALL = {"model": "large"}, {"model": "small"}


@pytest.fixture
async def tenant(api, tenant):
    await api.override(tenant, "LIMIT", "api_calls", limit=LIMIT)
    return tenant


def by_model(api, tenant):
    return sums(api, tenant, "api_calls", "property.model")


async def until_leased(client, tenant, properties):
    calls = 1
    while not (await client.consume(tenant, ONE, properties=properties)).leased:
        calls += 1
    return calls


async def test_every_use_keeps_its_properties(api, client, tenant):
    await client.check_and_consume(tenant, ONE, properties=LARGE)
    await client.consume(tenant, {"api_calls": 2}, properties=LARGE)
    await client.record_usage(tenant, {"api_calls": 4}, properties=LARGE)
    changing = dict(SMALL)
    async with client.reserve(tenant, ONE, properties=changing, record_excess=True) as held:
        changing.clear()
        held.use({"api_calls": 8})
    async with client.hold(tenant, {"projects": 1}, properties=SMALL) as hold:
        assert hold.decision._request.properties == SMALL

    assert await by_model(api, tenant) == {"large": 7, "small": 8}


@pytest.mark.parametrize("lease", [(), ONE])
async def test_what_is_not_text_is_refused_by_name(api, connect, tenant, lease):
    client = connect(lease=lease)
    for wrong, words in [
        ({"size": 7}, "'size' must be a string, not int"),
        ({"size": None}, "leave it out"),
        ({"size": ["a"]}, "not list"),
        ({7: "a", "b": "c"}, "name of a property"),
        (["model"], "by name"),
    ]:
        for call in (client.consume, client.record_usage):
            with pytest.raises(TypeError, match=words):
                await call(tenant, ONE, properties=wrong)

    assert await api.used(tenant, "api_calls") == 0


async def test_each_set_of_properties_has_a_lease_of_its_own(api, connect, tenant):
    client, calls = connect(lease=ONE), Counter()
    for properties in (LARGE, SMALL, {}):
        calls[properties.get("model", "")] = await until_leased(client, tenant, properties)
    assert min(calls.values()) > _leases.BUSY_CALLS
    await client.close()

    assert await by_model(api, tenant) == calls


async def test_blocks_for_other_properties_do_not_deny_a_large_call(connect, tenant):
    client = connect(lease=ONE)
    calls = await until_leased(client, tenant, LARGE) + await until_leased(client, tenant, SMALL)

    assert await client.check_and_consume(tenant, {"api_calls": LIMIT - calls})


async def test_values_that_are_always_new_get_no_lease_and_fill_no_memory(api, tenant, monkeypatch):
    monkeypatch.setattr(_leases, "MAX_SEEN", 8)
    monkeypatch.setattr(_leases, "BUSY_SECONDS", 1e12)
    async with AsyncClient(api.replica.grpc_address, api_key=api.key, lease=ONE) as client:
        for number in range(20):
            await client.consume(tenant, ONE, properties={"request": str(number)})
        leases = client._renewer.leases
        assert (len(leases), len(leases._seen)) == (0, 4)
        await until_leased(client, tenant, LARGE)


async def test_the_middleware_passes_them_on_and_refuses_a_malformed_one(api, tenant):
    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": 204})
        await send({"type": "http.response.body"})

    async with AsyncClient(api.replica.grpc_address, api_key=api.key) as quotum:

        def ask(model):
            return get(
                QuotaMiddleware(app, quotum, lambda _: (tenant, ONE, None, {"model": model}))
            )

        assert (await ask("large")).status_code == 204
        for malformed in ("x" * 256, "\ud800", "a\0"):
            told = (await ask(malformed)).json()
            assert (told["status"], told["reason"]) == (400, "invalid_property")

    assert await by_model(api, tenant) == {"large": 1}
