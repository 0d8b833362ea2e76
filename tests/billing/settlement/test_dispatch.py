"""What is reported, and in which batch."""

import asyncio
import hashlib
from datetime import timedelta

import pytest

from quotum.base.caller import Caller
from quotum.base.errors import Invalid
from quotum.billing.settlement import dispatching
from quotum.limits.decisions import requests
from tests.billing.settlement.scenes import RENEWAL, SECOND, batches, metered, payer, states
from tests.support import stripe_events
from tests.support.api import fails, items, when
from tests.support.deployment import START, catalog_data, connected
from tests.support.guards import install
from tests.support.metrics import scraped
from tests.support.subscriptions import hold


async def test_usage_is_sent_once_under_the_hash_of_its_reference(api, acme, stripe, settle):
    await api.consume(acme, tokens=30, api_calls=7)
    await api.RecordUsage(tenant_id=acme, idempotency_key="r", items=items(tokens=12))

    assert [(await settle()).changed for _ in range(2)] == [1, 0]

    [batch] = await batches(api)
    [(identifier, sent)] = stripe.meters.events.items()
    assert (sent.event_name, sent.customer, sent.value) == ("tokens_used", "cus_acme", 42)
    assert identifier == hashlib.sha256(batch.window_reference.encode()).hexdigest()
    assert (batch.external_reference, batch.value, batch.late) == (identifier, "42", False)
    [event] = await api.events(acme, "cost_batch.settled")
    assert (event.data["cost_batch_id"], event.data["value"]) == (batch.id, "42")


@pytest.mark.parametrize("dimension", ["tokens", "api_calls"])
@pytest.mark.parametrize("renewal_is_reported", [True, False])
async def test_usage_on_both_sides_of_a_renewal_makes_two_batches(
    deployment, api, stripe, settle, dimension, renewal_is_reported
):
    await deployment.apply(metered(dimension))
    tenant = await api.new_tenant(id="a", stripe_customer_id="a")
    await stripe_events.send(api, stripe_events.update("a"))
    for moment, quantity in ((RENEWAL - SECOND / 2, 1), (RENEWAL, 2), (RENEWAL + SECOND, 4)):
        await api.set_clock(moment)
        await api.consume(tenant, **{dimension: quantity})
    await api.consume(tenant, occurred_at=RENEWAL - 60 * SECOND, **{dimension: 8})
    if renewal_is_reported:
        await stripe_events.send(api, stripe_events.update("a", at=RENEWAL, start=RENEWAL))

    await settle()

    sent = [(each.value, each.at) for each in stripe.meters.counted]
    assert sent == [(9, RENEWAL - SECOND), (6, RENEWAL + SECOND)]
    assert when((await batches(api))[0].period_end) == RENEWAL


async def test_a_stamp_never_falls_before_a_period_that_starts_within_a_second(
    deployment, api, stripe, settle
):
    await deployment.apply(metered())
    await api.set_clock(START + SECOND / 2)
    await api.consume(await payer(api, "a"), tokens=1)

    await settle()

    assert [each.at for each in stripe.meters.counted] == [START + SECOND]


async def test_a_refund_is_never_reported_or_is_corrected_later(api, acme, stripe, settle):
    await api.consume(acme, "early", tokens=10)
    await api.refund(acme, "early")
    await settle()
    assert stripe.meters.sent == []

    await api.consume(acme, "late", tokens=10)
    await settle()
    await api.set_clock(RENEWAL + 7200 * SECOND)
    await api.refund(acme, "late", tokens=4)
    await api.consume(acme, tokens=1)
    await settle()

    sent = [(each.value, each.at < RENEWAL) for each in stripe.meters.counted]
    assert sent == [(10, True), (-4, True), (1, False)]
    assert [batch.late for batch in await batches(api)] == [False, False, True, False]
    assert (await scraped(api))["cost_batches_late_total",] == 1


async def test_only_what_a_reservation_really_used_is_sent(api, acme, stripe, settle):
    held = await api.reserve(acme, tokens=100, seconds=3600)
    await api.reserve(acme, tokens=50, seconds=1)
    await api.SetUsage(tenant_id=acme, dimension="tokens", used=4000, reason="recount")
    await settle()
    assert stripe.meters.sent == []

    await api.set_clock(START + 60 * SECOND)
    await api.settle(acme, held, tokens=35)
    await settle()

    assert stripe.meters.values == [35]


@pytest.mark.parametrize("seconds_later", [0, 60])
async def test_usage_from_before_the_meter_is_never_sent_nor_is_its_refund(
    deployment,
    api,
    stripe,
    settle,
    run_import,
    seconds_later,
):
    await api.consume(await payer(api, "a"), "before", tokens=1000)
    await api.set_clock(START + seconds_later * SECOND)
    await deployment.apply(metered())

    await api.consume("a", "after", tokens=50)
    await api.consume("a", tokens=7, occurred_at=START - SECOND)
    await run_import("id,usage_tokens", "a,300")
    await api.refund("a", "before")
    await api.refund("a", "after", tokens=5)
    await settle()

    assert stripe.meters.values == [45]


async def test_a_test_clock_set_back_does_not_silence_a_meter(deployment, api, stripe, settle):
    await deployment.apply(metered())
    await api.set_clock("2026-03-01")
    await api.consume(await payer(api, "a"), tokens=5)

    await settle()

    assert stripe.meters.values == [5]


async def test_usage_goes_to_the_meter_of_its_time(deployment, api, acme, stripe, settle):
    await api.consume(acme, "old", tokens=10)
    await deployment.apply(metered(event_name="renamed"))
    await api.consume(acme, tokens=20)
    await api.refund(acme, "old", tokens=1)
    await deployment.apply(catalog_data())
    await api.consume(acme, tokens=40)

    await settle()

    sent = {each.event_name: each.value for each in stripe.meters.counted}
    assert sent == {"tokens_used": 9, "renamed": 20}


async def test_another_subscriptions_start_makes_no_correction_late(
    deployment, api, stripe, settle
):
    await deployment.apply(metered())
    await api.new_tenant(id="a", stripe_customer_id="a")
    await stripe_events.send(api, stripe_events.update("a"))
    await api.consume("a", "k", tokens=10)
    await settle()
    await api.set_clock(START + timedelta(days=1))
    await hold(api, "enterprise", "a")
    await api.set_clock(START + timedelta(days=2))
    await api.refund("a", "k")

    await settle()

    found = [(each.value, when(each.period_end), each.late) for each in await batches(api)]
    assert found == [("10", RENEWAL, False), ("-10", RENEWAL, False)]


async def test_a_reservation_is_billed_in_the_period_in_which_it_was_made(
    api, acme, stripe, settle
):
    await api.set_clock(RENEWAL - SECOND)
    held = await api.reserve(acme, tokens=100, seconds=3600)
    await api.set_clock(RENEWAL + SECOND)
    await api.settle(acme, held, tokens=35)

    await settle()

    assert [(each.value, each.at) for each in stripe.meters.counted] == [(35, RENEWAL - SECOND)]


async def test_a_payer_with_no_customer_waits_and_a_free_tenant_is_never_billed(
    deployment, api, stripe, settle
):
    await deployment.apply(metered("api_calls"))
    await hold(api, tenant=await api.new_tenant(id="trying"), trial=True)
    for tenant in (await api.new_tenant(id="free"), await api.new_tenant("pro", id="paying")):
        await api.consume(tenant, api_calls=5)
    await api.consume("trying", api_calls=5)
    await api.consume(await payer(api, "zed"), api_calls=1)

    run = await settle()
    assert await states(api) == [
        *("unbilled no_customer", "waiting no_customer", "unbilled no_customer", "settled")
    ]
    assert "1 waiting" in run.findings[0]
    await api.set_clock(START + 600 * SECOND)
    shown = await scraped(api)
    assert shown["cost_batches", "waiting"] == 1
    assert shown["settlement_oldest_unsettled_seconds",] == 600

    for tenant in ("free", "paying"):
        await api.UpdateTenant(tenant={"id": tenant, "stripe_customer_id": f"cus_{tenant}"})
    await settle()
    assert stripe.meters.totals() == {"cus_zed": 1, "cus_paying": 5}
    assert (await scraped(api))["settlement_oldest_unsettled_seconds",] == 0


async def test_usage_that_nothing_has_dispatched_ages_visibly(api, acme):
    await api.consume(acme, tokens=1)
    await api.set_clock(START + 3600 * SECOND)

    assert (await scraped(api))["settlement_oldest_unsettled_seconds",] == 3600


async def test_an_entry_that_commits_after_a_later_one_is_not_passed_over(
    deployment, api, acme, owner, stripe, settle
):
    await owner.execute("CREATE TABLE projects (tenant text)")
    await install(owner, "projects")
    await api.consume(acme, tokens=1)
    slow = acme, "slow", requests.use(Caller("test"), requests.Operation.CONSUME, [("tokens", 2)])

    async with connected(deployment.runtime_url) as runtime, runtime.transaction():
        await runtime.execute(
            "SELECT quotum.decide(quotum.decoded($1, $2, $3, $4), true)", *requests.encoded([slow])
        )
        await owner.execute("INSERT INTO projects VALUES ('acme')")
        await api.consume(await payer(api, "other"), tokens=4)
        await settle()
    await settle()

    assert stripe.meters.totals() == {"cus_acme": 3, "cus_other": 4}


async def test_usage_beside_overlapping_sweeps_lands_in_exactly_one_batch(
    api, acme, stripe, settle, monkeypatch
):
    monkeypatch.setattr(dispatching, "ENTRIES_AT_ONCE", 25)
    monkeypatch.setattr(dispatching, "TENANTS_AT_ONCE", 2)
    tenants = [acme, await payer(api, "b"), await payer(api, "c")]

    async def use(tenant):
        for _ in range(60):
            await api.consume(tenant, tokens=1)

    async def keep_settling():
        while not using.done():
            await settle()

    using = asyncio.gather(*map(use, tenants * 2))
    await asyncio.gather(using, keep_settling(), keep_settling())
    await settle()

    assert stripe.meters.totals() == {f"cus_{each}": 120 for each in tenants}
    assert (len(stripe.meters.sent), stripe.meters.clashes) == (len(stripe.meters.events), 0)


async def test_a_tenant_whose_dispatch_fails_holds_up_no_other(api, acme, owner, stripe, worker):
    for tenant in (acme, await payer(api, "bad"), await payer(api, "c")):
        await api.consume(tenant, tokens=1)
    await owner.execute("ALTER TABLE quotum.cost_batches ADD CHECK (tenant_id <> 'bad')")

    run = await worker.sweep("settlement")

    assert (run.failed, sorted(stripe.meters.totals())) == (1, ["cus_acme", "cus_c"])
    assert "'bad'" in run.findings[0]


async def test_retention_and_erasure_spare_unsettled_usage(api, acme, owner, worker, settle):
    async def entries():
        await worker.sweep("retention")
        return await owner.fetchval("SELECT count(*) FROM quotum.ledger WHERE id > 0")

    await api.consume(acme, tokens=5, api_calls=1)
    await api.set_clock(START + timedelta(days=500))
    with fails("FAILED_PRECONDITION", "UNSETTLED_USAGE"):
        await api.EraseTenant(tenant_id=acme)
    assert await entries() == 1
    await settle()
    assert (await entries(), await states(api)) == (1, ["waiting too_old"])
    [batch] = await batches(api)
    with fails("FAILED_PRECONDITION", "USAGE_TOO_OLD"):
        await api.RetryCostBatch(cost_batch_id=batch.id)

    await api.VoidCostBatch(cost_batch_id=batch.id, reason="invoiced by hand")
    await api.set_clock(START + timedelta(days=1000))

    assert (await entries(), await states(api)) == (0, [])
    await api.EraseTenant(tenant_id=acme)


@pytest.mark.parametrize(
    ("dimension", "meter", "saying"),
    [
        ("seats", {}, "a stock has no meter"),
        ("tokens", {"event_name": "two words"}, "not a meter's event name"),
        ("tokens", {"include": 5}, "Did you mean 'included'"),
        ("tokens", {"included": -1}, "too small"),
        ("tokens", {"stripe_price_ids": "price_a"}, "must be a list"),
        ("tokens", {"stripe_price_ids": ["price a"]}, "not a Stripe price id"),
        ("tokens", {"stripe_price_ids": ["price_a", "price_a"]}, "already used by"),
    ],
)
async def test_a_bad_meter_is_refused(deployment, dimension, meter, saying):
    with pytest.raises(Invalid, match=saying):
        await deployment.apply(metered(dimension, **meter))


async def test_applying_a_meter_again_changes_nothing(deployment):
    assert await deployment.apply(metered(included=3))
    assert not await deployment.apply(metered(included=3))
    [change] = await deployment.apply(metered(included=3, stripe_price_ids=["price_a"]))
    assert str(change) == '~ dimensions.tokens.meter.stripe_price_ids: [] -> ["price_a"]'
    assert not await deployment.apply(metered(included=3, stripe_price_ids=["price_a"]))
