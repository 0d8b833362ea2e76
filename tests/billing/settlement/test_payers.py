"""Usage belongs to the subscription item that pays for it."""

from datetime import timedelta

import pytest

from quotum.base.schema.migrate import migrate
from quotum.base.settings import Environment
from tests.billing.settlement.scenes import RENEWAL, batches, payer, states, unlimited
from tests.releases import record
from tests.releases.restoring import restored
from tests.support import stripe_events
from tests.support.api import at, fails, when
from tests.support.deployment import START, connected
from tests.support.fake_billing import PRO, PRO_YEARLY, TOKENS, Item
from tests.support.stripe_events import send, update


@pytest.fixture
async def acme(api, shop):
    return await api.new_tenant(id="acme")


async def late(api):
    return [batch.late for batch in await batches(api)]


@pytest.mark.parametrize("items", [(PRO, TOKENS), (PRO,)], ids=["metered item", "plan alone"])
async def test_a_returning_buyers_usage_goes_to_the_customer_of_its_time(
    api, shop, acme, stripe, settle, items
):
    first = await shop.buy(acme, "cus_a", *items, by_link=True)
    shop.billing.cancel_at_period_end(first)
    await shop.move_to(RENEWAL - timedelta(minutes=5))
    await api.consume(acme, "before", tokens=100)
    await shop.wait(minutes=10)
    await shop.buy(acme, "cus_b", *items, by_link=True)
    await api.consume(acme, tokens=4000)
    await settle()
    await api.refund(acme, "before", tokens=10)
    await settle()

    assert stripe.meters.totals() == {"cus_a": 90, "cus_b": 4000}
    assert await late(api) == [False] * 3
    assert len(await shop.findings()) == (0 if TOKENS in items else 2)


async def test_two_tenants_on_one_customer_are_both_reported_for_it(
    api, shop, stripe, settle, command
):
    for tenant, items in (("one", (PRO, TOKENS)), ("two", (PRO,))):
        await shop.buy(await api.new_tenant(id=tenant), "cus_a", *items)
        await api.consume(tenant, tokens=5)

    await settle()

    assert stripe.meters.totals() == {"cus_a": 10}
    assert "agree" in (await command("verify")).succeeded()


@pytest.mark.parametrize("renewals_are_reported", [True, False])
@pytest.mark.parametrize(("sent_at", "is_late"), [("00:30", False), ("01:01", True)])
async def test_a_monthly_metered_item_beside_a_yearly_plan_sets_the_period(
    api, shop, acme, stripe, settle, renewals_are_reported, sent_at, is_late
):
    await shop.move_to(at("2027-02-01"))
    await shop.buy(acme, "cus_a", PRO_YEARLY, TOKENS)
    for moment, tokens in (("2027-03-31T23:55", 700), ("2027-04-01T00:05", 30)):
        await shop.move_to(at(moment))
        await api.consume(acme, tokens=tokens)
    if renewals_are_reported:
        await shop.deliver()
    await shop.move_to(at(f"2027-04-01T{sent_at}"))

    await settle()

    found = [(each.value, when(each.period_end), each.late) for each in await batches(api)]
    assert found == [("700", at("2027-04-01"), is_late), ("30", at("2027-05-01"), False)]


@pytest.mark.parametrize(
    ("marking", "named"),
    [
        ({"price": {"id": "price_t", "recurring": {"usage_type": "metered"}}}, []),
        ({"price": {"id": "price_t", "recurring": {"meter": "mtr_unlisted"}}}, []),
        ({"plan": {"id": "price_t", "usage_type": "metered", "interval": "month"}}, []),
        ({"price": "price_t"}, ["price_t"]),
    ],
)
async def test_a_metered_price_bought_apart_pays_however_it_is_marked(
    deployment, api, shop, acme, stripe, settle, marking, named
):
    await deployment.apply(unlimited(stripe_price_ids=named))
    await shop.buy(acme, "cus_a", PRO)
    apart = update("cus_b", "active", marking, metadata={"tenant_id": acme})
    assert await send(api, apart) == ["applied"]
    await api.consume(acme, tokens=5)

    await settle()

    assert (stripe.meters.totals(), await api.plan(acme)) == ({"cus_b": 5}, "pro")


async def test_each_meter_is_paid_for_by_its_own_item(deployment, api, shop, acme, stripe, settle):
    catalog = unlimited()
    catalog["dimensions"]["api_calls"]["meter"] = {"event_name": "calls"}
    await deployment.apply(catalog)
    stripe.meters.define("calls")
    await shop.buy(acme, "cus_a")
    await shop.buy(acme, "cus_b", Item("price_calls", "week", "calls"))
    await shop.wait(days=15)
    await api.consume(acme, tokens=5, api_calls=7)

    await settle()

    found = {each.value: when(each.period_end) for each in await batches(api)}
    assert found == {"5": RENEWAL, "7": START + timedelta(weeks=3)}
    assert stripe.meters.totals() == {"cus_a": 5, "cus_b": 7}


@pytest.mark.parametrize("is_known_when_sent", [True, False])
async def test_usage_sent_after_a_cancellation_at_once_is_on_no_invoice(
    api, shop, acme, settle, command, is_known_when_sent
):
    bought = await shop.buy(acme, "cus_a")
    await api.consume(acme, tokens=1)
    await settle()
    await shop.wait(days=3)
    await api.consume(acme, tokens=20)
    shop.billing.cancel(bought, invoice_now=True)
    await shop.wait(minutes=10)
    if not is_known_when_sent:
        await settle()
    await shop.deliver()

    await settle()

    assert (await late(api), shop.billing.invoiced()) == ([False, True], [("cus_a", 1)])
    [finding] = await shop.findings()
    assert "20 for tokens_used went to 'cus_a' after the metered subscription had ended" in finding


async def test_a_cancellation_with_no_final_invoice_is_found_until_it_is_billed_by_hand(
    api, shop, acme, settle, command
):
    bought = await shop.buy(acme, "cus_a")
    await api.consume(acme, tokens=20)
    await settle()
    await shop.wait(days=3)
    shop.billing.cancel(bought)
    await shop.deliver()
    [batch] = await batches(api)

    assert f"no final invoice. Batches: {batch.id}" in (await command("verify")).refused()
    await api.VoidCostBatch(cost_batch_id=batch.id, reason="invoice 17")

    assert await states(api) == ["voided billed_by_hand"]
    assert "agree" in (await command("verify")).succeeded()
    with fails("FAILED_PRECONDITION", "NOT_RETRYABLE"):
        await api.RetryCostBatch(cost_batch_id=batch.id)


@pytest.mark.parametrize("stripe_is_down", [False, True])
async def test_quotums_own_cancellation_settles_first_and_asks_for_a_final_invoice(
    deployment, api, shop, acme, stripe, worker, settle, stripe_is_down
):
    catalog = unlimited()
    catalog["policy"]["cancel_at_gateway"] = True
    await deployment.apply(catalog)
    bought = await shop.buy(acme, "cus_a")
    await shop.wait(days=1)
    shop.billing.fail_payment(bought)
    await shop.deliver()
    await api.consume(acme, tokens=70)
    await shop.wait(days=7)
    stripe.meters.refused_customers = {"cus_a": 503} if stripe_is_down else {}

    await worker.sweep("downgrade")
    await worker.idle()
    if stripe_is_down:
        assert stripe.cancellations == []
        stripe.meters.refused_customers = {}
        await shop.wait(minutes=1)
        await worker.idle()
    await settle()

    assert shop.billing.invoiced() == [("cus_a", 70)]
    assert (await late(api), await shop.findings()) == ([False], [])


async def test_a_metered_price_that_the_catalog_names_raises_no_warning_or_drift(
    deployment, api, shop, acme, worker
):
    await deployment.apply(unlimited(stripe_price_ids=[TOKENS.price]))
    shop.billing.subscribe(acme, "cus_a")

    assert not (await stripe_events.apply(api, shop.billing.events.pop())).warnings
    await worker.idle()
    assert (await worker.sweep("reconcile")).findings == []
    [tokens] = [each for each in (await api.GetCatalog()).dimensions if each.id == "tokens"]
    assert tokens.meter.stripe_price_ids == [TOKENS.price]


async def test_another_products_metered_subscription_raises_no_drift_and_is_never_canceled(
    deployment, shop, acme, stripe, worker, settle
):
    catalog = unlimited(stripe_price_ids=[TOKENS.price])
    catalog["policy"]["cancel_at_gateway"] = True
    await deployment.apply(catalog)
    stripe.meters.define("minutes")
    ours = await shop.buy(acme, "cus_a", TOKENS)
    theirs = await shop.buy(acme, "cus_a", Item("price_minutes", event_name="minutes"))
    await settle()
    assert (await worker.sweep("reconcile")).findings == []

    await shop.wait(days=1)
    for each in (ours, theirs):
        shop.billing.fail_payment(each)
    await shop.deliver()
    await shop.wait(days=7)
    await worker.sweep("downgrade")
    await worker.idle()

    assert (ours.status, theirs.status) == ("canceled", "past_due")


async def test_usage_that_went_astray_before_a_purchase_was_known_can_be_sent_again(
    api, shop, stripe, worker, settle
):
    tenant = await payer(api, "old")
    shop.billing.subscribe(tenant, "cus_new")
    await api.consume(tenant, "k", tokens=20)
    await settle()
    await shop.deliver()
    await api.refund(tenant, "k", tokens=5)
    await settle()
    assert stripe.meters.totals() == {"cus_old": 15}
    assert "'cus_old', who had no live metered subscription" in (await shop.findings())[0]

    for batch in await batches(api):
        await api.VoidCostBatch(cost_batch_id=batch.id, reason="wrong customer")
        await worker.idle()
        await api.RetryCostBatch(cost_batch_id=batch.id)
    await settle()

    assert (stripe.meters.totals(), await shop.findings()) == ({"cus_new": 15}, [])


async def test_a_batch_that_spans_a_change_of_payer_learnt_too_late_is_found(
    api, shop, acme, settle
):
    await shop.buy(acme, "cus_a", PRO)
    between = shop.billing.subscribe(acme, "cus_b", TOKENS)
    await api.consume(acme, tokens=1)
    await shop.wait(minutes=5)
    shop.billing.cancel(between, invoice_now=True)
    shop.billing.subscribe(acme, "cus_a", TOKENS)
    await shop.wait(minutes=5)
    await api.consume(acme, tokens=2)
    await settle()

    await shop.deliver()

    [finding] = await shop.findings()
    assert "another customer pays for the first of it" in finding


async def test_a_batch_not_yet_sent_follows_late_word_of_its_payer(
    api, shop, owner, stripe, settle
):
    tenant = await payer(api, "old")
    shop.billing.subscribe(tenant, "cus_new")
    await api.consume(tenant, tokens=20)
    await owner.execute("SELECT quotum.has_unsettled_usage($1)", tenant)
    await shop.deliver()

    await settle()

    assert stripe.meters.totals() == {"cus_new": 20}


@pytest.mark.parametrize("quantity", [10**15, 2**63 - 1])
async def test_a_value_too_long_for_stripe_is_one_batch_held_for_a_person(
    api, shop, stripe, settle, quantity
):
    await api.consume(await payer(api, "a"), tokens=quantity)
    await api.consume(await payer(api, "b"), tokens=10**15 - 1)

    assert "1 held" in (await settle()).findings[0]

    assert await states(api) == ["held too_large", "settled"]
    assert stripe.meters.totals() == {"cus_b": 10**15 - 1}
    [batch] = await batches(api, "a")
    with fails("FAILED_PRECONDITION", "VALUE_TOO_LARGE"):
        await api.RetryCostBatch(cost_batch_id=batch.id)
    await api.VoidCostBatch(cost_batch_id=batch.id, reason="a caller's bug")
    assert await states(api, "a") == ["voided never_counted"]


async def test_what_the_first_release_stored_gives_the_payer_after_migrating(postgres):
    [release] = [each for each in record.RELEASES if str(each) == "0.1.0"]
    async with (
        restored(postgres, release.read("dump.sql", "http://127.0.0.1")) as deployment,
        connected(deployment.owner_url) as owner,
    ):
        # The tenant's own id is still that of an earlier purchase, and its usage went there.
        await owner.execute(
            """
            UPDATE quotum.gateway_events SET customer_id = 'cus_b', report = jsonb_insert(
                report, '{items,0}', '{"price_id": "price_tokens", "quantity": 1,
                    "period": ["2027-01-15T12:00:00Z", "2027-02-01T00:00:00Z"]}'
            ) WHERE tenant_id = 'at-stripe';
            UPDATE quotum.cost_batches SET state = 'settled' WHERE tenant_id = 'at-stripe';

            -- And another tenant's absurd value was split into parts, which are still to be sent.
            INSERT INTO quotum.cost_batches (
                tenant_id, window_reference, identifier, event_name, customer_id, value, stamped_at,
                state, unsettled_since, created_at, meter_id, first_entry
            )
            SELECT tenant_id, part, part, event_name, customer_id, 1e15 - 1, stamped_at, 'pending',
                created_at, created_at, meter_id, 99
            FROM quotum.cost_batches, generate_series(1, 2) AS part WHERE tenant_id = 'acme';

            -- Two Checkouts wait for a tenant, and only one of them is for a subscription.
            INSERT INTO quotum.gateway_events (
                gateway, id, type, as_of, subject, customer_id, named_tenant, report, source,
                outcome, parked_for, received_at
            )
            SELECT 'stripe', 'evt_' || subject, 'checkout.session.completed', now(), subject,
                'cus_x', '', '{"kind": "checkout", "client_reference_id": "order-7"}', 'event',
                'parked', 'unknown_tenant', now()
            FROM unnest(ARRAY['cs_once', 'sub_waiting']) AS subject
            """
        )
        await migrate(deployment.owner_url, deployment.runtime_url, Environment.DEVELOPMENT)

        found = await owner.fetchrow(
            """
            SELECT quotum.invoice_fault(batch), terms.customer, terms.period_end
            FROM quotum.cost_batches AS batch,
                quotum.billing_terms(tenant_id, event_name, stamped_at, stamped_at) AS terms
            WHERE tenant_id = 'at-stripe'
            """
        )
        held = await owner.fetch("SELECT reason FROM quotum.cost_batches WHERE state = 'held'")
        checkouts = await owner.fetch(
            "SELECT subject, outcome FROM quotum.gateway_events WHERE customer_id = 'cus_x'"
        )
    assert dict(checkouts) == {"cs_once": "ignored", "sub_waiting": "parked"}
    assert [row["reason"] for row in held] == ["too_large"] * 2
    assert tuple(found) == ("no_subscription", "cus_b", at("2027-02-01"))
