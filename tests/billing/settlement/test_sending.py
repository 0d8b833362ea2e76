"""What becomes of a batch on its way to Stripe, and afterwards."""

import asyncio
from datetime import timedelta

import asyncpg
import pytest

from quotum.billing.settlement import sending
from tests.billing.settlement.scenes import batches, payer, state, states
from tests.support import stripe_events
from tests.support.api import fails
from tests.support.deployment import START
from tests.support.fake_stripe import KEY
from tests.support.metrics import scraped
from tests.support.waiting import eventually
from tests.support.workers import working

HOUR = timedelta(hours=1)
EVENTS = "POST /v1/billing/meter_events"


@pytest.fixture
async def used(api, acme):
    await api.consume(acme, tokens=10)


@pytest.fixture
async def settled(api, used, settle):
    await settle()
    return (await batches(api))[0].id


async def crowd(api, size):
    for number in range(size):
        await api.consume(await payer(api, f"t{number:02}"), tokens=1)


@pytest.mark.parametrize("lost", [1, 3])
async def test_a_lost_reply_settles_once_and_the_next_batch_goes_out(
    api, used, stripe, settle, lost
):
    stripe.meters.lose_replies = lost
    await settle()
    assert await states(api) == ["settled" if lost == 1 else "unknown"]

    await api.consume("acme", tokens=5)
    await settle()

    assert (await states(api), stripe.meters.values) == (["settled"] * 2, [10, 5])
    assert len(stripe.meters.sent) == lost + 2
    assert len(await api.events("acme", "cost_batch.settled")) == 2


async def test_rate_limits_back_off_and_never_make_a_doubt(api, used, stripe, settle):
    stripe.broken[EVENTS] = 429
    await settle()
    first, second, third, _ = stripe.requested_at
    assert (second - first >= 0.01, third - second >= 0.05) == (True, True)
    assert await states(api) == ["pending"]

    stripe.broken.clear()
    await api.set_clock(START + 48 * HOUR)
    await settle()
    assert stripe.meters.values == [10]


@pytest.mark.parametrize("arrived", [True, False])
async def test_a_day_old_doubt_is_held_and_compared_but_not_resent(
    api, used, stripe, settle, arrived
):
    stripe.meters.lose_replies = 99
    stripe.broken = {} if arrived else {EVENTS: 500}
    await settle()
    await api.set_clock(START + 22 * HOUR)
    await settle()
    stripe.broken.clear()
    stripe.meters.lose_replies, attempts = 0, stripe.requests.count(EVENTS)

    await api.set_clock(START + 23 * HOUR)
    await settle()
    await settle()

    assert (attempts, stripe.requests.count(EVENTS)) == (6, 6)
    assert sum("event_summaries" in each for each in stripe.requests) == 1
    assert len(await api.events("acme", "cost_batch.held")) == 1
    assert await states(api) == ["settled" if arrived else "held not_in_summary"]
    assert (await scraped(api))["cost_batches", "held"] == (not arrived)
    if not arrived:
        [held] = await batches(api)
        await api.RetryCostBatch(cost_batch_id=held.id, reason="Stripe lacks it")
        await settle()
        assert list(stripe.meters.events) == [held.identifier]


async def test_a_refusal_after_a_lost_reply_is_a_doubt_and_no_failure(api, used, stripe, worker):
    stripe.meters.lose_replies = 3
    await worker.sweep("settlement")
    stripe.meters.refused_customers["cus_acme"] = 400

    await worker.sweep("settlement")

    assert await states(api) == ["held not_compared"]
    with fails("FAILED_PRECONDITION", "NOT_COMPARED"):
        await api.RetryCostBatch(cost_batch_id=(await batches(api))[0].id)


async def test_a_doubt_is_not_weighed_against_a_summary_that_may_lag(api, used, stripe, settle):
    stripe.meters.lose_replies = 99
    await settle()
    stripe.meters.lose_replies = 0
    await api.set_clock(START + 23 * HOUR)
    await api.consume("acme", tokens=10, occurred_at=START)

    await settle()
    assert await states(api) == ["held not_compared", "settled"]
    await api.set_clock(START + 24 * HOUR)
    await settle()

    assert await states(api) == ["settled"] * 2


async def test_a_late_batch_that_may_have_arrived_in_time_says_so(api, acme, stripe, settle):
    renewal = START + timedelta(days=31)
    await api.consume(acme, tokens=10)
    await api.set_clock(renewal)
    stripe.meters.lose_replies = 3
    await settle()
    await api.set_clock(renewal + 2 * HOUR)
    await api.consume(acme, tokens=1, occurred_at=renewal - HOUR)

    await settle()

    found = [(each.late, "invoice may have it" in each.detail) for each in await batches(api)]
    assert found == [(True, True), (True, False)]


async def test_a_refused_batch_holds_up_no_other_and_can_go_to_a_corrected_customer(
    api, used, stripe, worker, settle
):
    await crowd(api, 2)
    stripe.meters.refused_customers |= {"cus_acme": 400, "cus_t00": 500}

    run = await worker.sweep("settlement")

    assert (run.status, run.selected, run.changed, run.failed) == ("succeeded", 3, 1, 1)
    assert await states(api) == ["failed rejected", "unknown", "settled"]
    failed = (await batches(api))[0]
    assert "No such customer" in failed.detail
    await api.UpdateTenant(tenant={"id": "acme", "stripe_customer_id": "cus_right"})
    await api.RetryCostBatch(cost_batch_id=failed.id)
    await settle()
    assert stripe.meters.totals()["cus_right"] == 10


async def test_an_outage_puts_only_a_few_batches_in_doubt(api, acme, stripe, settle, monkeypatch):
    monkeypatch.setattr(sending, "MAX_FAILURES_IN_A_ROW", 2)
    await crowd(api, 12)
    stripe.broken[EVENTS] = 503

    await settle()
    found = await states(api)
    assert (set(found), found.count("unknown") <= 6) == ({"pending", "unknown"}, True)

    stripe.broken.clear()
    await settle()
    assert stripe.meters.values == [1] * 12


@pytest.mark.parametrize(
    ("settings", "saying"),
    [
        ({"stripe_api_key": "sk_test_wrong"}, "refused the key"),
        ({"environment": "production"}, "test-mode key"),
        ({"stripe_api_key": None}, "Set QUOTUM_STRIPE_API_KEY"),
    ],
)
async def test_without_a_good_key_batches_stay_pending(
    deployment, redis_url, api, used, stripe, settings, saying
):
    async with working(deployment, redis_url, **stripe.settings | settings) as worker:
        run = await worker.sweep("settlement")

    told = " ".join([run.error, *run.findings])
    assert (saying in told, "sk_test" in told) == (True, False)
    assert (await states(api), stripe.meters.sent) == (["pending"], [])


@pytest.mark.parametrize("senders", [5, 2])
async def test_two_workers_keep_to_the_senders_the_buffer_and_one_call_for_each_customer(
    deployment, redis_url, api, acme, owner, stripe, senders
):
    async def slowly():
        async with turn:
            claimed.append(await owner.fetchval(in_doubt))
        await eventually(lambda: asyncio.sleep(0, stripe.meters.most_at_once >= senders))
        await asyncio.sleep(0.02)  # Time for one too many to show itself.

    in_doubt = "SELECT count(*) FROM quotum.cost_batches WHERE state = 'unknown'"
    claimed, turn, stripe.meters.while_recording = [], asyncio.Lock(), slowly
    async with working(deployment, redis_url) as keyless:
        for _ in range(4):
            await api.consume(acme, tokens=1)
            await keyless.sweep("settlement")
    await crowd(api, 16)
    settings = stripe.settings | {"settlement_senders": senders, "settlement_buffer": 9}
    async with (
        working(deployment, redis_url, **settings) as one,
        working(deployment, redis_url, **settings) as two,
    ):
        first = asyncio.create_task(one.sweep("settlement"))
        while not claimed:
            await asyncio.sleep(0.005)
        await asyncio.gather(first, two.sweep("settlement"))

    assert (stripe.meters.most_at_once, stripe.meters.clashes) == (senders, 0)
    assert (len(stripe.meters.sent), len(stripe.meters.events)) == (20, 20)
    # Each was committed before it was sent. Those just sent may not be recorded yet.
    assert 1 <= min(claimed) <= max(claimed) <= 9 + senders


async def test_a_void_cancels_at_stripe_and_a_retry_then_needs_a_new_identifier(
    api, settled, stripe, worker, settle
):
    asked = [await api.VoidCostBatch(cost_batch_id=settled, reason="our bug") for _ in range(2)]
    await worker.idle()

    assert state(asked[0].cost_batch) == "voiding"
    assert (await states(api), stripe.meters.values) == (["voided canceled"], [])
    requested, voided = await api.events("acme", "cost_batch.void_requested", "cost_batch.voided")
    assert (requested.actor[:4], requested.reason, voided.reason) == ("key:", "our bug", "our bug")

    await api.RetryCostBatch(cost_batch_id=settled)
    await settle()
    assert (stripe.meters.values, len(stripe.meters.events)) == ([10], 2)


async def test_a_void_does_not_overtake_the_sender(api, used, stripe, worker, settle):
    async def void_the_next():
        stripe.meters.while_recording = None
        await api.VoidCostBatch(cost_batch_id=(await batches(api))[1].id, reason="our bug")
        await worker.idle()

    await api.set_clock(START + timedelta(days=31))
    await api.consume("acme", tokens=5)
    stripe.meters.while_recording = void_the_next
    await settle()

    await api.set_clock(START + timedelta(days=31) + HOUR)
    await worker.idle()

    assert (await states(api), stripe.meters.values) == (["settled", "voided canceled"], [10])


async def test_a_refund_of_voided_usage_earns_no_credit(api, acme, stripe, worker, settle):
    await api.consume(acme, "k", tokens=10)
    await settle()
    await api.VoidCostBatch(cost_batch_id=(await batches(api))[0].id, reason="our bug")
    await worker.idle()

    await api.refund(acme, "k")
    await settle()

    assert stripe.meters.values == []


async def test_a_void_outlasts_an_outage_and_a_failed_one_is_counted(api, settled, stripe, worker):
    stripe.failures = [503, 400]
    await api.VoidCostBatch(cost_batch_id=settled, reason="our bug")
    await worker.idle()
    assert await states(api) == ["voiding"]

    await api.set_clock(START + HOUR)
    await worker.idle()

    assert (await states(api), stripe.meters.values) == (["settled"], [10])
    assert len(await api.events("acme", "cost_batch.void_failed")) == 1
    assert (await scraped(api))["cost_batch_void_failures_total",] == 1


async def test_what_cannot_be_done_to_a_settled_batch_is_refused(api, settled, runtime):
    with fails("FAILED_PRECONDITION", "NOT_RETRYABLE"):
        await api.RetryCostBatch(cost_batch_id=settled)
    with fails("INVALID_ARGUMENT", "MISSING_FIELD", "reason"):
        await api.VoidCostBatch(cost_batch_id=settled)
    with fails("NOT_FOUND", "COST_BATCH_NOT_FOUND"):
        await api.GetCostBatch(cost_batch_id="cb_none")
    await api.set_clock(START + 24 * HOUR)
    with fails("FAILED_PRECONDITION", "TOO_LATE_TO_VOID"):
        await api.VoidCostBatch(cost_batch_id=settled, reason="our bug")
    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        await runtime.execute("UPDATE quotum.cost_batches SET value = 1")


async def test_an_error_that_stripe_reports_later_fails_its_batch_and_is_counted(
    api, settled, stripe, worker, settle
):
    report = stripe.meters.discount(*stripe.meters.events, "no_meter", unnamed=2)
    event = stripe_events.thin_event("v1.billing.meter.no_meter_found", "mtr_1") | {"id": report}

    outcomes = [stripe_events.outcome(await stripe_events.apply(api, event)) for _ in range(2)]
    await worker.idle()

    assert (outcomes, await states(api)) == (["applied", "duplicate"], ["failed no_meter"])
    assert (await scraped(api))["meter_errors_total",] == 3
    await api.RetryCostBatch(cost_batch_id=settled)
    await settle()
    assert stripe.meters.values == [10]


async def test_a_key_that_stripe_quotes_is_not_stored(api, used, stripe, worker):
    stripe.broken[EVENTS] = stripe.error(400, f"Not with {KEY}.\0")

    run = await worker.sweep("settlement")

    assert KEY[-6:] not in f"{await batches(api)} {run.findings}"
    assert await states(api) == ["failed rejected"]
