import socket

import pytest

from quotum.admin.audit.model import Status
from quotum.billing.gateways import requests
from quotum.billing.gateways.asaas import api as asaas_api
from quotum.billing.gateways.stripe import api as stripe_api
from tests.admin.audit.rehearsing import checked, finding
from tests.billing.gateways.mirrors import as_if_imported, day, new_customer
from tests.billing.settlement.scenes import metered
from tests.support import asaas_events
from tests.support.asaas_events import event, payment
from tests.support.fake_asaas import fake_asaas
from tests.support.fake_stripe import fake_stripe, price
from tests.support.stripe_events import send, subscription, update

AT_STRIPE = ("catalog.stripe_prices", "catalog.meters", "subscriptions.stripe")
AT_ASAAS = ("catalog.asaas_prices", "subscriptions.asaas")


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(requests, "READ_ATTEMPTS", 1)
    monkeypatch.setattr(stripe_api, "CALLS_PER_SECOND", 1000)
    monkeypatch.setattr(asaas_api, "CALLS_PER_SECOND", 1000)


@pytest.fixture(scope="module")
async def accounts():
    async with fake_stripe() as stripe, fake_asaas() as asaas:
        yield stripe, asaas


@pytest.fixture
def stripe(accounts):
    accounts[0].__init__()
    yield accounts[0]
    assert all(each.startswith("GET ") for each in accounts[0].requests)


@pytest.fixture
def asaas(accounts):
    accounts[1].__init__()
    yield accounts[1]
    assert all(each.startswith("GET ") for each in accounts[1].requests)


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def statuses(outcomes):
    return [each.status.value for each in outcomes]


async def test_a_gateway_that_cannot_be_asked_is_not_run_if_it_is_in_use(
    api, deployment, rehearsal, stripe, closed_port
):
    unused = await rehearsal.asking(*AT_STRIPE, *AT_ASAAS)
    assert statuses(unused) == ["not_run", *["not_applicable"] * 4]

    await deployment.apply(metered())
    await send(api, update(await new_customer(api)))
    stripe.broken["GET"] = 503
    for settings, words in [
        ({}, "Set QUOTUM_STRIPE_API_KEY"),
        (stripe.settings, "status 503"),
        (stripe.settings | {"stripe_api_base": closed_port}, "did not answer"),
        (stripe.settings | {"stripe_api_key": "sk_test_Zq81wrongKeyLm4x"}, "refused the key"),
    ]:
        for outcome in await rehearsal.asking(*AT_STRIPE, **settings):
            assert outcome.status is Status.NOT_RUN
            assert words in outcome.reason


async def test_prices_and_meters_that_differ_from_stripes_are_found(deployment, rehearsal, stripe):
    await deployment.apply(metered())
    stripe.meters.define("tokens_used")
    assert statuses(await rehearsal.asking(*AT_STRIPE, **stripe.settings)) == ["passed"] * 3

    stripe.sells(price("price_pro_monthly", 5900))
    del stripe.prices["price_enterprise"]
    stripe.meters.defined.clear()
    prices, meters, _ = await rehearsal.asking(*AT_STRIPE, **stripe.settings)

    finding(prices, "price_pro_monthly is 5900 BRL", "no price 'price_enterprise'")
    finding(meters, "'tokens_used': Stripe has none")


async def test_each_subscription_that_differs_from_stripes_is_found(api, deployment, owner, stripe):
    names = "same", "overdue", "imported", "ended", "upgraded", "edited", "lost", "revived"
    for name in names:
        await api.new_tenant(id=name, stripe_customer_id=name)
    await as_if_imported(api, owner, "imported", "stripe")
    await send(api, *(update(name) for name in ("same", "ended", "upgraded", "edited", "lost")))
    await send(api, update("overdue", "past_due"), update("revived", "canceled"))
    await owner.execute("UPDATE quotum.subscriptions SET quantity = 9 WHERE tenant_id = 'edited'")
    await api.set_clock(day(8))  # Quotum calls it unpaid, and Stripe still past due.
    stripe.holds(
        *(subscription(name) for name in ("same", "imported", "edited", "revived", "stranger")),
        subscription("overdue", "past_due"),
        subscription("ended", "canceled"),
        subscription("upgraded", "active", "price_enterprise"),
        subscription("gone", "canceled"),
        *(subscription(f"cus_{n}", "active", "price_of_another_product") for n in range(100)),
    )

    [outcome] = await checked(deployment, "subscriptions.stripe", **stripe.settings)

    assert sorted(finding(outcome).evidence) == [
        "'sub_of_edited' of tenant 'edited': quantity is 9, not 1.",
        "'sub_of_ended' of tenant 'ended': status is active, not canceled.",
        "'sub_of_lost' is live in Quotum, and Stripe lacks it.",
        "'sub_of_revived' of tenant 'revived' has ended in Quotum, but Stripe still runs it.",
        "'sub_of_stranger' is live at Stripe, and no tenant has it.",
        "'sub_of_upgraded' of tenant 'upgraded': plan is pro, not enterprise.",
    ]


async def test_an_event_that_overtakes_the_listing_is_no_difference(api, deployment, stripe):
    tenant = await new_customer(api)
    await send(api, update(tenant))
    stripe.holds(subscription(tenant))
    stripe.before_answering = lambda: send(api, update(tenant, "canceled", at=day(0, seconds=1)))

    outcomes = await checked(deployment, "subscriptions.stripe", **stripe.settings)

    assert (statuses(outcomes), await api.plan(tenant)) == (["passed"], "free")


async def test_what_was_found_before_a_gateway_failed_is_kept_and_marked(rehearsal, stripe):
    stripe.holds(*(subscription(f"cus_{n}") for n in range(101)))
    stripe.failures = [None, 500]

    [outcome] = await rehearsal.asking("subscriptions.stripe", **stripe.settings)

    assert (outcome.status, outcome.finding.count) == (Status.FAILED, 100)
    assert "status 500" in outcome.reason


async def test_asaass_refunds_and_prices_are_found_from_one_listing(api, rehearsal, asaas):
    same, refunded, cheap = tenants = [await new_customer(api) for _ in range(3)]
    for each in tenants:
        held = asaas_events.subscription(each)
        asaas.holds(held)
        asaas.bills(payment(each, status="RECEIVED"))
        await asaas_events.send(api, event("CREATED", held), event("RECEIVED", payment(each)))
    assert statuses(await rehearsal.asking(*AT_ASAAS, **asaas.settings)) == ["passed"] * 2

    asaas.bills(payment(refunded, status="REFUNDED"))
    asaas.holds(asaas_events.subscription(cheap, value=39.9))
    asaas.requests.clear()
    prices, mirrors = await rehearsal.asking(*AT_ASAAS, **asaas.settings)

    assert finding(prices, cheap, "Asaas charges 3990").count == 1
    assert finding(mirrors, refunded, "status is active").count == 1
    assert same not in str(mirrors)
    assert asaas.requests.count("GET /v3/subscriptions") == 1
