"""Windows that another dispatcher has aggregated in Redis."""

import asyncio
import hashlib
import uuid
from decimal import Decimal
from functools import partial

import pytest
import redis
from pydantic import ValidationError

from quotum_jobs import cost_windows
from tests.billing.settlement.scenes import states
from tests.support.workers import working


@pytest.fixture
def theirs(redis_url):
    with redis.Redis.from_url(redis_url) as client:
        yield client


@pytest.fixture
def work(deployment, redis_url, stripe):
    settings = stripe.settings | {"cost_window_redis_url": redis_url}
    return lambda **more: working(deployment, redis_url, **settings | more)


@pytest.fixture
async def worker(warm_worker, deployment, redis_url, stripe):
    settings = stripe.settings | {"cost_window_redis_url": redis_url}
    return await warm_worker.working(deployment, redis_url, **settings)


def key_for(customer="cus_1"):
    return f"cost_batch_window_ref:org:{customer}:BRL:tokens_used:{uuid.uuid4()}"


def window(theirs, key=None, **fields):
    key = key or key_for()
    theirs.hset(key, mapping=fields or {"quantity": 7, "amount": "1.25"})
    theirs.set(f"{key}:control", 1)
    return key


def left(theirs):
    return {key.decode(errors="replace") for key in theirs.keys("cost_batch*")}


async def test_two_sweeps_at_once_make_one_batch_of_each_window(api, theirs, stripe, work):
    keys = [window(theirs, key_for(f"cus_{n}")) for n in range(20)]
    theirs.set(other := "cost_batch_window_ref:org:index", 1)

    async with work() as one, work() as two:
        runs = await asyncio.gather(one.sweep("settlement"), two.sweep("settlement"))

    assert sorted(stripe.meters.sent) == sorted(
        hashlib.sha256(k.encode()).hexdigest() for k in keys
    )
    assert (stripe.meters.values, left(theirs)) == ([7] * 20, {other})
    assert [run.findings for run in runs] == [[], []]


async def test_the_layout_and_the_field_are_settings(deployment, theirs, stripe, work):
    window(theirs, f"w[1]/tokens_used/cus_9/{uuid.uuid4()}", amount="0.30000000000000004")

    layout = "w[1]/{event_name}/{customer}/{uuid}"
    async with work(cost_window_key=layout, cost_window_field="amount") as worker:
        await worker.sweep("settlement")

    assert stripe.meters.totals() == {"cus_9": Decimal("0.3")}
    for bad in (
        "{customer}:{uuid}",
        "{uuid}:{customer}:{event_name}",
        "{customer}{{event_name}{uuid}",
    ):
        with pytest.raises(ValidationError):
            deployment.settings(cost_window_key=bad)


async def test_a_malformed_window_stays_and_is_reported(theirs, stripe, settle):
    for fields in ({"amount": 1}, {"quantity": "1,5"}, {"quantity": -1}, {"quantity": "NaN"}):
        window(theirs, **fields)
    window(theirs, quantity=10**15)
    window(theirs, f"cost_batch_window_ref:short:{uuid.uuid4()}")
    theirs.set(key_for(), "text")
    theirs.hset(key_for("cus_?").encode().replace(b"?", b"\xff\0"), "quantity", 1)
    before = left(theirs)
    window(theirs)

    run = await settle()

    assert (stripe.meters.values, left(theirs), len(run.findings)) == ([7], before, 8)


async def test_a_window_that_returns_is_dropped_only_if_it_is_the_same(theirs, stripe, settle):
    same, other = window(theirs), window(theirs)
    await settle()
    window(theirs, same)
    window(theirs, other, quantity=8, amount="1.25")

    run = await settle()

    assert (stripe.meters.values, left(theirs)) == ([7, 7], {other, f"{other}:control"})
    assert [other in each for each in run.findings] == [True]


async def test_a_window_that_grows_while_its_batch_commits_is_not_deleted(
    theirs, stripe, settle, monkeypatch
):
    async def grow_meanwhile(take_in, *arguments):
        theirs.hincrby(key, "quantity", 1)
        return await take_in(*arguments)

    key = window(theirs)
    monkeypatch.setattr(cost_windows, "take_in", partial(grow_meanwhile, cost_windows.take_in))

    run = await settle()

    assert (stripe.meters.values, theirs.hget(key, "quantity")) == ([7], b"8")
    assert "contents differ" in run.findings[0]


async def test_a_window_stays_until_its_batch_has_committed(theirs, owner, worker):
    key = window(theirs)
    await owner.execute("ALTER TABLE quotum.cost_batches ADD CHECK (false)")

    run = await worker.sweep("settlement")

    assert (run.status, left(theirs)) == ("failed", {key, f"{key}:control"})


async def test_a_window_may_name_a_tenant_and_waits_for_it(api, theirs, stripe, settle):
    window(theirs, key_for("acme"))
    await settle()
    assert await states(api) == ["waiting no_customer"]

    await api.new_tenant(id="acme", stripe_customer_id="cus_acme")
    window(theirs, key_for("acme"))
    await settle()

    assert stripe.meters.totals() == {"cus_acme": 14}
    assert await states(api, "acme") == ["settled"] * 2


async def test_the_ledger_is_settled_though_that_redis_refuses(api, acme, redis_url, stripe, work):
    await api.consume(acme, tokens=1)

    async with work(cost_window_redis_url=redis_url.replace("@", "wrong@")) as worker:
        run = await worker.sweep("settlement")

    assert (run.status, stripe.meters.values) == ("failed", [1])
    assert "QUOTUM_COST_WINDOW_REDIS_URL" in run.error
