import asyncio
from collections import Counter

import pytest

from quotum.accounts.keys.sign_ins import MAX_FAILURES
from quotum.web import console as package
from quotum.web.console.serving import COOKIE
from tests.support.console import console_at, hidden_fields, marked_fields

WRONG = "qk_" + "0" * 64
PAGES = [each for each in package.routes if "{" not in each.path and "sign-" not in each.path]


async def test_a_sign_in_works_on_any_replica_until_its_key_is_revoked(api, other_api, owner):
    made = await api.CreateApiKey(scopes=["support"])
    elsewhere = f"{other_api.replica.http_url}/console"
    async with console_at(api.replica.http_url) as console:
        await console.get("/console/sign-in")
        before = console.cookies[COOKIE]
        cookie = (await console.sign_in(made.key)).headers["set-cookie"]

        assert "HttpOnly" in cookie
        assert made.key[3:] not in cookie
        assert before not in cookie
        stored = await owner.fetchval("SELECT sign_ins::text FROM quotum.sign_ins")
        assert console.cookies[COOKIE] not in stored
        assert (await console.get(elsewhere)).status_code == 200
        await api.RevokeApiKey(key_id=made.key_id)
        assert (await console.get(elsewhere)).status_code == 303


async def test_signing_out_and_time_each_end_a_sign_in(api, console, owner):
    await console.post("/console/sign-out", data=hidden_fields(await console.get("/console")))
    assert (await console.get("/console")).status_code == 303

    await console.sign_in(api.key)
    assert (await console.get("/console")).status_code == 200
    await owner.execute("UPDATE quotum.sign_ins SET ends_at = ends_at - interval '12 hours'")
    assert (await console.get("/console")).status_code == 303


async def test_only_support_and_admin_keys_sign_in_and_none_is_sent_back(api):
    bound = await api.new_key("read", "orders.read", tenant=await api.new_tenant())
    async with console_at(api.replica.http_url) as console:
        for key in (bound.key, (await api.new_key("read", "provision")).key, WRONG, "qk_\0"):
            refused = await console.sign_in(key)

            assert marked_fields(refused) == {"key"}
            assert key not in refused.text
            assert (await console.get("/console")).status_code == 303


async def test_failures_are_limited_across_replicas_and_lock_out_nobody_else(
    api, other_api, console, owner
):
    async with console_at(api.replica.http_url) as stranger:
        form = hidden_fields(await stranger.get("/console/sign-in")) | {"key": WRONG}
        urls = [f"{each.replica.http_url}/console/sign-in" for each in (api, other_api)]
        tries = await asyncio.gather(*(stranger.post(url, data=form) for url in urls * 7))

        assert Counter(each.status_code for each in tries) == {422: MAX_FAILURES, 429: 4}
        assert (await stranger.sign_in(api.key)).status_code == 429
        assert (await console.sign_in(api.key)).status_code == 303
        proxied = {"x-forwarded-for": "192.0.2.7"}
        async with console_at(api.replica.http_url, headers=proxied) as far:
            assert (await far.sign_in(api.key)).status_code == 303
        await owner.execute("UPDATE quotum.failed_sign_ins SET counted_until = now()")
        assert (await stranger.sign_in(api.key)).status_code == 303


async def test_no_page_shows_without_a_sign_in_and_support_cannot_act(api):
    support = await api.new_key("support")
    async with console_at(api.replica.http_url) as console:
        for page in PAGES:
            for method in page.methods:
                refused = await console.request(method, page.path)
                assert refused.headers["location"].startswith("/console/sign-in"), page.path
                assert "default-src 'none'" in refused.headers["content-security-policy"]

        await console.sign_in(support.key)
        form = hidden_fields(await console.get("/console"))
        for page in PAGES:
            if "POST" in page.methods:
                assert "needs the scope admin" in (await console.post(page.path, data=form)).text


async def test_a_form_needs_this_browsers_token_and_this_site(api, console):
    async with console_at(api.replica.http_url, api.key) as other:
        others = hidden_fields(await other.get("/console"))
    own = hidden_fields(await console.get("/console"))

    for path in [each.path for each in package.routes if "POST" in each.methods]:
        for form, site in (({}, "none"), (others, "same-origin"), (own, "same-site")):
            refused = await console.post(path, data=form, headers={"sec-fetch-site": site})
            assert refused.status_code == 403, path


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/console/tenants?query=a", "/console/tenants?query=a"), ("//example.invalid", "/console")],
)
async def test_signing_in_leads_only_into_the_console(api, wanted, reached):
    async with console_at(api.replica.http_url, headers={"origin": "https://127.0.0.1"}) as console:
        first = await console.get("/console/sign-in")
        answer = await console.post(
            "/console/sign-in",
            params={"next": wanted},
            data=hidden_fields(first) | {"key": api.key},
            headers={"cookie": f"{COOKIE}={console.cookies[COOKIE]}"},
        )

    assert answer.headers["location"] == reached
    assert "Secure" in answer.headers["set-cookie"]
