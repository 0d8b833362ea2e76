"""What a tenant gets from several items, and from several subscriptions."""

import pytest

from tests.billing.gateways.mirrors import (
    assert_pro_ends,
    day,
    mirrored,
    new_customer,
    owes,
    parked,
)
from tests.limits.rights.test_adjustments import limits, seat_catalog
from tests.support import asaas_events as asaas
from tests.support.api import when
from tests.support.stripe_events import event, invoice, metered, send, update
from tests.support.subscriptions import hold

PRO = "price_pro_monthly"


@pytest.fixture(autouse=True)
async def catalog(api, deployment):
    catalog = seat_catalog()
    prices = catalog["plans"]["pro"]["prices"]
    prices.append(prices[0] | {"stripe_price_id": "price_pro_usage", "currency": "USD"})
    await deployment.apply(catalog)


def times(count, price):
    return {"price": price, "quantity": count}


async def api_calls(api, tenant):
    return (await limits(api, tenant))["api_calls"]


async def test_a_metered_item_is_never_a_seat(api):
    for usage in (
        metered("price_pro_usage"),
        metered("price_pro_usage") | {"quantity": 1},
        {"price": "price_pro_usage"},
    ):
        seated, unseated = await new_customer(api), await new_customer(api)
        await send(api, update(seated, "active", usage, times(5, "price_pro_yearly")))
        await send(api, update(unseated, "active", usage))

        held = await mirrored(api, seated)
        assert (held.quantity, held.interval) == (5, "year")
        assert (await mirrored(api, unseated)).quantity == 1


async def test_paying_at_stripe_ends_quotums_own_trial(api, acme):
    trial = await hold(api, tenant=acme, trial=True)
    await api.consume(acme, tokens=5000)
    await api.set_clock(day(3))
    items = (PRO, times(2, "price_boost"))

    await send(api, update(acme, "incomplete", *items, at=day(3), start=day(3)))
    assert await trial.status_and_plan() == ("trialing", "pro")
    await send(api, update(acme, "active", *items, at=day(3), start=day(3)))

    assert (await api_calls(api, acme), await api.remaining(acme, "tokens")) == (1200, 5000)
    assert await trial.status_and_plan(day(15)) == ("canceled", "pro")
    assert await trial.logged() == ["subscription.created", "subscription.canceled"]


async def test_paying_at_asaas_ends_quotums_own_trial(api, acme):
    trial = await hold(api, tenant=acme, trial=True)

    await asaas.send(api, asaas.event("CREATED", asaas.subscription(acme)))
    assert await trial.status_and_plan() == ("trialing", "pro")
    await asaas.send(api, asaas.event("RECEIVED", asaas.payment(acme)))

    assert await trial.status_and_plan() == ("canceled", "pro")


async def test_a_trial_outlasts_an_add_on_and_the_renewal_of_a_lower_plan(api, deployment, acme):
    catalog = seat_catalog()
    catalog["plans"]["enterprise"]["trial_days"] = 14
    await deployment.apply(catalog)
    await send(api, update(acme))
    trial = await hold(api, "enterprise", acme, trial=True)

    await send(api, update(acme, at=day(1)), update(acme, "active", "price_boost", id="sub_2"))
    assert await trial.status_and_plan() == ("trialing", "enterprise")

    await send(api, update(acme, "active", "price_enterprise", at=day(2)))
    assert await trial.status_and_plan() == ("canceled", "enterprise")


async def test_on_one_plan_paid_wins_then_what_gives_more_then_the_newer(api, acme):
    await send(api, update(acme, "trialing", times(9, PRO), id="sub_trial"), update(acme))
    assert await api_calls(api, acme) == 1100

    await send(api, update(acme, "active", times(3, PRO), id="sub_big"))
    await send(api, update(acme, "active", times(2, PRO), id="sub_small"))
    assert await api_calls(api, acme) == 1300

    newest = await api.subscribe(acme, "pro", quantity=3)
    assert (await api.GetEntitlements(tenant_id=acme)).subscription_id == newest.id


async def test_an_add_on_bought_apart_adds_to_any_plan_while_in_good_standing(api, acme):
    boosts = times(2, "price_boost")
    assert await send(api, update(acme, "active", boosts, id="sub_2")) == ["applied"]
    rights = await api.GetEntitlements(tenant_id=acme)
    assert (rights.plan, rights.subscription_id, rights.features["sso"]) == ("free", "", True)
    assert (await api.consume(acme, api_calls=200)).allowed
    assert not (await api.consume(acme, api_calls=1)).allowed

    await send(api, update(acme, "active", PRO, "price_boost"))
    await send(api, update(acme, "past_due", boosts, id="sub_2", at=day(1)))
    assert await api_calls(api, acme) == 1250
    assert when((await api.GetEntitlements(tenant_id=acme)).valid_until) == day(8)

    await api.set_clock(day(8))
    assert (await api_calls(api, acme), await owes(api, acme)) == (1150, False)


async def test_a_subscription_that_drops_its_plan_keeps_only_its_add_ons(api, acme):
    await send(api, update(acme, "active", PRO, "price_boost"))
    await send(api, update(acme, "active", "price_boost", at=day(1)))

    assert (await api.plan(acme), await api_calls(api, acme)) == ("free", 150)


async def test_an_unknown_metered_price_keeps_the_plan_only_if_it_took_its_place(api, acme):
    other = await new_customer(api)
    await send(api, update(acme, "active", PRO, metered()), update(other))

    moves = [update(each, "active", metered(), at=day(1)) for each in (acme, other)]

    assert await send(api, *moves) == ["applied", "parked"]
    assert (await api.plan(acme), await api.plan(other)) == ("free", "pro")


async def test_a_metered_price_alone_is_mirrored_and_settles_no_debt(api, acme):
    await send(api, update(acme, "unpaid"))

    assert await send(api, update(acme, "active", metered(), id="sub_2")) == ["applied"]

    assert (await api.plan(acme), await owes(api, acme), await parked(api)) == ("free", True, [])


@pytest.mark.parametrize("due", [{"due_date": int(day(30).timestamp())}, {}])
async def test_grace_starts_when_a_sent_invoice_is_due(api, acme, due):
    await send(
        api,
        update(acme, collection_method="send_invoice"),
        event("invoice.payment_failed", invoice(acme, **due), day(2)),
        update(acme, "past_due", at=day(30), collection_method="send_invoice"),
    )

    await assert_pro_ends(api, acme, day(37))


@pytest.mark.parametrize(("reported_on", "grace_ends_on"), [(34, 40), (58, 65)])
async def test_a_declined_invoice_dates_grace_only_if_arrears_follow_its_due_date(
    api, acme, reported_on, grace_ends_on
):
    renewed = {"start": day(31), "collection_method": "send_invoice"}
    await send(
        api,
        event("invoice.payment_failed", invoice(acme, due_date=int(day(33).timestamp())), day(2)),
        update(acme, at=day(31), **renewed),
        update(acme, "past_due", at=day(reported_on), **renewed),
    )

    await assert_pro_ends(api, acme, day(grace_ends_on))
