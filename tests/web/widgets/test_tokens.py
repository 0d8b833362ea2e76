import gzip
from datetime import UTC, datetime, timedelta

import pytest

from quotum.accounts.keys import widget_tokens as tokens
from quotum.base.errors import Invalid, Unauthenticated
from quotum.base.sealing import Sealer
from quotum.base.settings import load_settings
from tests.support.api import fails, when
from tests.support.browser import WEB
from tests.support.deployment import ENCRYPTION_KEY
from tests.support.pricing import price_list
from tests.support.stripe_events import http_client


@pytest.fixture
async def http(api):
    async with http_client(api.replica.http_url) as client:
        yield client


async def mint(api, tenant, **fields):
    return (await api.CreateWidgetToken(tenant_id=tenant, **fields)).token


async def read(http, tenant, token):
    headers = {"authorization": f"Bearer {token}".encode()}
    return await http.get("/widgets/v1/usage", params={"tenant_id": tenant}, headers=headers)


def refusal(response):
    assert response.json().keys() == {"reason", "message"}
    return response.status_code, response.json()["reason"]


async def test_a_token_reads_its_tenant_exactly_and_nothing_else(api, http):
    own, other = await api.new_tenant("enterprise", id="a b/ç&d"), await api.new_tenant()
    await api.consume(own, api_calls=2**63 - 1)
    token = await mint(await api.new_key("provision"), own)

    answer = await read(http, own, token)

    assert answer.json()["quotas"][0]["used"] == str(2**63 - 1)
    assert answer.headers["cache-control"] == "no-store"
    assert "sandbox" not in answer.text.lower()
    assert "price_pro" not in answer.text
    for tenant in (other, "nobody"):
        assert refusal(await read(http, tenant, token)) == (403, "OTHER_TENANT")
    with fails("UNAUTHENTICATED"):
        await api.using(token).GetEntitlements(tenant_id=own)


async def test_a_token_shows_the_entities_that_it_names_and_no_other(api, deployment, http):
    await deployment.apply(price_list())
    tenant = await api.new_tenant("team", id="a?member=ana b")
    await api.consume(tenant, by={"member": "ana"}, credits=7)
    asking = {"tenant_id": tenant, "member": "ana", "entities": '{"member": "ana"}'}

    async def shown(**entities):
        headers = {"authorization": f"Bearer {await mint(api, tenant, entities=entities)}"}
        usage = (await http.get("/widgets/v1/usage", params=asking, headers=headers)).json()
        return [q["used"] for q in usage["quotas"] if q["dimension"] == "member_credits"]

    assert await shown(member="ana") == ["7"]
    assert await shown() == []
    for other in ("bo", "bo&member=ana", "ana b", "%61na", "aná"):
        assert await shown(member=other) == ["0"]
    with fails("INVALID_ARGUMENT", "UNKNOWN_ENTITY_KIND", "'member'"):
        await shown(membre="ana")
    with fails("INVALID_ARGUMENT", saying="entities.member"):
        await shown(member="")


def test_a_token_of_the_last_release_is_still_read(deployment):
    settings = deployment.settings()
    signed = tokens._keys(settings)[0].encrypt(b"2999-01-01T00:00:00+00:00 a?member=ana b")

    assert tokens.viewer_of(settings, f"qw_{signed.decode()}") == tokens.Viewer("a?member=ana b")


async def test_nothing_else_passes_for_a_token(api, http):
    tenant = await api.new_tenant()
    token = await mint(api, tenant)
    sealed = Sealer(api.replica.backend.settings).seal(f"2999-01-01T00:00:00+00:00 {tenant}")
    altered = token[:40] + ("B" if token[40] == "A" else "A") + token[41:]

    for wrong in ("x", "qw_", "qw_é", token[:-9], token[3:], altered, api.key, f"qw_{sealed}"):
        assert refusal(await read(http, tenant, wrong)) == (401, "INVALID_WIDGET_TOKEN")


async def test_a_token_expires_by_the_real_clock_alone(api, http, monkeypatch):
    tenant, before = await api.new_tenant(), datetime.now(UTC)
    made = await api.CreateWidgetToken(tenant_id=tenant)
    assert before <= when(made.expires_at) - timedelta(minutes=15) <= datetime.now(UTC)

    await api.set_clock("2040-01-01")
    assert (await read(http, tenant, made.token)).status_code == 200
    monkeypatch.setattr(tokens, "_real_time", lambda: when(made.expires_at))
    assert refusal(await read(http, tenant, made.token)) == (401, "WIDGET_TOKEN_EXPIRED")


async def test_a_token_lasts_while_its_key_is_listed(api, deployment):
    token, new = await mint(api, await api.new_tenant(id="acme")), "n" * 32

    rotating = deployment.settings(encryption_keys=f"{new},{ENCRYPTION_KEY}")
    assert tokens.viewer_of(rotating, token).tenant_id == "acme"
    for keys in (new, None):
        with pytest.raises(Unauthenticated):
            tokens.viewer_of(deployment.settings(encryption_keys=keys), token)


async def test_bad_tokens_are_not_made(api):
    tenant = await api.new_tenant()

    with fails("NOT_FOUND"):
        await mint(api, "nobody")
    for seconds in (-1, 0, 3601):
        with fails("INVALID_ARGUMENT", saying="lifetime"):
            await mint(api, tenant, lifetime=timedelta(seconds=seconds))


async def test_only_the_listed_origins_are_allowed(http):
    allowed = ["https://acme.example.com", "https://shop.test"]
    others = ["https://example.com", "http://acme.example.com", "https://a.b.example.com", "null"]
    others += ["https://acme.example.com.test", "https://shopxtest", "https://shop.test:8443"]

    for origin in allowed + others:
        asking = {"origin": origin, "access-control-request-method": "GET"}
        for method in ("OPTIONS", "GET"):
            headers = (await http.request(method, "/widgets/v1/usage", headers=asking)).headers
            assert ("access-control-allow-origin" in headers) == (origin in allowed), origin


@pytest.mark.parametrize(
    "origin", ["*", "app.example.com", "https://a.test/app", "https://a*.test"]
)
def test_a_malformed_origin_is_explained(monkeypatch, origin):
    monkeypatch.setenv("QUOTUM_WIDGET_ORIGINS", origin)

    with pytest.raises(Invalid, match="QUOTUM_WIDGET_ORIGINS: write each as https://"):
        load_settings()


async def test_the_package_s_own_files_are_served_in_under_25_kb(http):
    sizes = []
    for file in (WEB / "src").iterdir():
        served = await http.get(f"/widgets/v1/{file.name}")
        assert served.content == file.read_bytes(), "Link it in quotum/web/widgets/scripts."
        sizes.append(len(gzip.compress(served.content)))
        kept = {"if-none-match": served.headers["etag"]}
        assert (await http.get(served.url, headers=kept)).status_code == 304

    assert 0 < sum(sizes) < 25_000
    assert (await http.get("/widgets/v1/other.js")).status_code == 404
