from datetime import timedelta

from starlette.responses import RedirectResponse, Response

from quotum.base.outbox.model import MAX_ATTEMPTS, wait_seconds
from tests.delivery.webhooks.deliveries import (
    SHARED_TOKEN,
    deliveries,
    expire_memberships,
    member,
    state,
    tried,
)
from tests.support.api import when
from tests.support.processes import quotum
from tests.support.receivers import dead_port
from tests.support.workers import working

SHORTEST, LONGEST = timedelta(hours=4, minutes=15), timedelta(hours=4, minutes=55)


def test_the_waits_stay_within_their_span_whatever_the_jitter(monkeypatch):
    for luck in (0, 1):
        monkeypatch.setattr("random.random", lambda luck=luck: luck)
        total = sum(map(wait_seconds, range(1, MAX_ATTEMPTS)))
        assert SHORTEST < timedelta(seconds=total) < LONGEST


async def test_a_partner_that_always_refuses_gets_ten_attempts_and_then_a_replay(
    deployment, api, worker, partner, monkeypatch
):
    monkeypatch.setattr("random.random", lambda: 0.5)  # So that both fall due together.

    async def refuse(posted):
        return Response(status_code=int(posted.path[1:]))

    partner.answer = refuse
    codes = {
        (await partner.subscribe(api, "membership.expired", path="/500")).id: 500,
        (await partner.subscribe(api, path="/401", format=SHARED_TOKEN)).id: 401,
    }
    await member(api, "ana")
    await expire_memberships(api, worker)
    while waiting := await deliveries(api, status="DELIVERY_STATUS_PENDING"):
        await api.set_clock(when(waiting[0].next_attempt_at))
        await worker.idle()

    failed = await deliveries(api, status="DELIVERY_STATUS_FAILED")
    [mail] = [each for each in failed if each.kind == "mail"]
    first, second = [each for each in failed if each.kind == "webhook"]
    assert (mail.attempt_count, "QUOTUM_SMTP_URL" in mail.detail) == (10, True)
    for delivery in (first, second):
        attempts = (await api.GetDelivery(delivery_id=delivery.id)).attempts
        expected = [(number, codes[delivery.endpoint_id]) for number in range(1, 11)]
        assert [(each.number, each.status_code) for each in attempts] == expected
        assert SHORTEST < when(attempts[-1].attempted_at) - when(attempts[0].attempted_at) < LONGEST
        assert partner.ids.count(delivery.id) == 10

    await api.ReplayDelivery(delivery_id=first.id)
    await worker.idle()
    again = (await api.GetDelivery(delivery_id=first.id)).delivery
    assert (state(again), again.attempt_count) == ("pending", 11)

    partner.answer = None
    assert (await api.ReplayFailedDeliveries(endpoint_id=second.endpoint_id)).count == 1
    await api.ReplayDelivery(delivery_id=first.id)
    await worker.idle()
    delivered = await deliveries(api, status="DELIVERY_STATUS_DELIVERED")
    assert {each.id for each in delivered} == set(partner.ids[-2:]) == {first.id, second.id}


async def test_410_disables_only_a_standard_endpoint_and_commands_replay_what_failed(
    deployment, api, worker, partner
):
    signed, legacy = await partner.subscribe(api), await partner.subscribe(api, format=SHARED_TOKEN)
    partner.status = 503
    waiting = await tried(api, worker, signed)
    partner.status = 410
    gone, retried = await tried(api, worker, signed), await tried(api, worker, legacy)
    await api.ReplayDelivery(delivery_id=waiting.id)
    await worker.idle()

    assert (state(gone), state(retried), len(partner.received)) == ("failed", "pending", 3)
    disabled = {each.id: each.disabled_reason for each in (await api.ListEndpoints()).endpoints}
    assert disabled == {signed.id: "It answered 410 Gone.", legacy.id: ""}

    async def command(*arguments):
        return await quotum("delivery", *arguments, env=deployment.env)

    listed = (await command("list", "--status", "failed")).succeeded().splitlines()[1:]
    assert [line.split("\t")[0] for line in listed] == [gone.id, waiting.id]
    assert "\t503\t" in (await command("show", waiting.id)).succeeded()
    (await command("list", "--endpoint", "misspelt")).refused("no endpoint")
    (await command("replay")).refused("--failed", code=2)

    partner.status = 200
    await api.UpdateEndpoint(endpoint={"id": signed.id}, update_mask={"paths": ["disabled"]})
    assert "Queued 2" in (await command("replay", "--failed", "--endpoint", signed.id)).succeeded()
    (await command("replay", retried.id)).succeeded()
    await worker.idle()
    assert [state(each) for each in await deliveries(api)] == ["delivered"] * 3


async def test_a_410_from_a_url_that_was_just_replaced_is_retried_at_the_new_one(
    api, worker, partner
):
    endpoint = await partner.subscribe(api)

    async def move_away(posted):
        await api.UpdateEndpoint(endpoint={"id": endpoint.id, "url": f"{partner.url}/new"})
        return Response(status_code=410)

    partner.answer = move_away

    assert state(await tried(api, worker, endpoint)) == "pending"
    assert not (await api.GetEndpoint(endpoint_id=endpoint.id)).endpoint.disabled


async def test_a_redirect_is_not_followed_and_like_a_dead_port_is_retried(
    api, worker, partner, own_ports
):
    async def redirect(posted):
        return RedirectResponse("/elsewhere") if posted.path == "/hooks" else Response()

    partner.answer = redirect
    redirected = await tried(api, worker, await partner.subscribe(api))
    with dead_port() as port:
        own_ports.add(port)
        made = await api.CreateEndpoint(endpoint={"url": f"http://127.0.0.1:{port}/"})
        refused = await tried(api, worker, made.endpoint)

    assert [each.path for each in partner.received] == ["/hooks"]
    assert (state(redirected), redirected.detail) == ("pending", "The endpoint answered 307.")
    assert (state(refused), "could not be reached" in refused.detail) == ("pending", True)


async def test_a_production_worker_posts_to_a_private_address_only_if_a_setting_allows_it(
    deployment, redis_url, api, partner
):
    async def resolve(host):
        return ["127.0.0.1"]

    endpoint = await partner.subscribe(api, url=partner.url.replace("127.0.0.1", "partner.invalid"))
    production = {"environment": "production", "resolve": resolve}

    async with working(deployment, redis_url, **production) as worker:
        assert "not public" in (await tried(api, worker, endpoint)).detail
    assert partner.received == []
    production["webhook_allowed_networks"] = "127.0.0.1/32"
    async with working(deployment, redis_url, **production) as worker:
        assert state(await tried(api, worker, endpoint)) == "delivered"
