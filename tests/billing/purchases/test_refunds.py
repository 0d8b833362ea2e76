import random
from datetime import timedelta

import pytest

from tests.admin.audit.rehearsing import checked
from tests.billing.gateways.mirrors import day, parked
from tests.billing.purchases.shop import grants, left, told
from tests.support.deployment import START
from tests.support.stripe_events import bought, disputed, event, pack_session, refunded, send


@pytest.fixture
async def session(api, buyer):
    await send(api, bought(paid := pack_session(buyer)))
    return paid


@pytest.mark.parametrize(("amount", "revoked"), [(1000, 300), (500, 250), (999, 300), (3, 1)])
async def test_a_refund_takes_its_share_and_at_most_what_is_left(
    api, buyer, session, amount, revoked
):
    await api.consume(buyer, credits=200)

    assert await send(api, refunded(session, amount)) == ["applied"]

    assert await left(api, buyer) == [300 - revoked]
    assert not (await api.consume(buyer, credits=301 - revoked)).allowed
    [refund] = await told(api, buyer, "refunded")
    assert dict(refund["revoked"]) == {"credits": str(revoked)}
    assert len(await api.events(buyer, "grant.revoked")) == (amount == 1000)


async def test_nothing_is_usable_of_a_pack_whose_refund_came_first(api, buyer):
    session = pack_session(buyer)

    assert await send(api, refunded(session, 1000), bought(session)) == ["ignored", "applied"]

    assert not (await api.consume(buyer, credits=1)).allowed


async def test_each_dimension_of_a_pack_loses_its_share(api, buyer):
    await send(api, bought(bundle := pack_session(buyer, "bundle")))
    assert await api.remaining(buyer, "projects") == 8

    await send(api, refunded(bundle, 500))

    assert await left(api, buyer) == [50, 26, 3]
    assert await api.remaining(buyer, "projects") == 6


async def test_only_a_lost_dispute_takes_a_pack_back(api, buyer, session, stripe, work):
    await send(api, disputed(session, "needs_response"), disputed(session, "warning_closed"))
    assert await left(api, buyer) == [500]

    assert await send(api, disputed(session, "lost")) == ["applied"]

    assert await left(api, buyer) == [0]
    stripe.charges["ch_1"] = {"id": "ch_1", "customer": None}
    async with work(**stripe.settings) as worker:
        await worker.idle()
    assert len(await api.events(buyer, "payment.disputed")) == 3


async def test_units_that_come_back_make_up_for_the_refund_first(api, deployment, buyer, session):
    await api.consume(buyer, "use", credits=100)
    for _ in range(2):
        await api.reserve(buyer, seconds=5, credits=180)
    await send(api, refunded(session, 500))
    assert await left(api, buyer) == [0]

    await api.refund(buyer, "use")
    assert await api.remaining(buyer, "credits") == 0
    await api.set_clock(START + timedelta(seconds=6))

    assert await api.remaining(buyer, "credits") == 250
    assert not (await api.consume(buyer, credits=251)).allowed
    assert (await api.consume(buyer, credits=250)).allowed
    for outcome in await checked(deployment, "enforcement.counters", "enforcement.credit"):
        assert outcome.finding is None


async def test_prepaid_units_of_a_meter_come_back_less_the_refund(api, buyer):
    await api.subscribe(buyer, "pro")
    await send(api, bought(bundle := pack_session(buyer, "bundle")))
    await api.consume(buyer, "use", minutes=151)
    await send(api, refunded(bundle, 500))

    [quota] = (await api.refund(buyer, "use")).quotas

    assert quota.remaining == await api.remaining(buyer, "minutes") == 526


async def test_a_refund_is_applied_long_after_other_events_were_pruned(
    api, owner, buyer, session, work, prune
):
    await send(api, refunded(pack_session(None), 5))
    async with work() as worker:
        await prune(worker, day(400))
    assert await owner.fetchval("SELECT count(*) FROM quotum.gateway_events") == 1

    await send(api, refunded(session, 100))

    assert await left(api, buyer) == [450]


@pytest.mark.parametrize("seed", range(3))
async def test_any_order_and_repetition_of_events_leaves_the_same(api, buyer, seed):
    rng, events, expected = random.Random(seed), [], {}
    for _ in range(6):
        count = rng.randint(1, 3)
        paid = pack_session(buyer, quantity=str(count), amount_subtotal=1000 * count)
        unpaid = paid | {"payment_status": "unpaid"}
        way = rng.choice(["at once", "at once", "delayed", "failed"])
        events.append(bought(paid if way == "at once" else unpaid))
        if way == "failed":
            events.append(event("checkout.session.async_payment_failed", unpaid))
            continue
        if way == "delayed":
            events.append(event("checkout.session.async_payment_succeeded", paid))
        totals = rng.sample(range(1, 1001), rng.randint(0, 3))
        ending = rng.choice(["lost", "won", None, None])
        events += [refunded(paid, total) for total in totals]
        events += [disputed(paid, each) for each in ("needs_response", ending) if ending]
        returned = 1000 if ending == "lost" else max(totals, default=0)
        expected[paid["id"]] = 500 * count - 500 * count * returned // 1000
    events += rng.choices(events, k=5)
    rng.shuffle(events)

    await send(api, *events)

    remaining = {each.id: each.remaining for each in await grants(api, buyer)}
    purchases = await told(api, buyer, "purchased")
    assert {e["session_id"]: remaining[e["grant_ids"]["credits"]] for e in purchases} == expected
    assert len(remaining) == len(expected)
    assert await api.remaining(buyer, "credits") == sum(expected.values())
    assert await parked(api) == []
