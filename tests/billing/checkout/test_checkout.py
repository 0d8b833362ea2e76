import asyncio
from datetime import timedelta

import pytest
from starlette.responses import JSONResponse

from quotum.billing.gateways.stripe import api as stripe_api
from tests.support import stripe_events
from tests.support.api import fails
from tests.support.deployment import START
from tests.support.fake_billing import Item
from tests.support.fake_checkout import metered_price, one_time_price
from tests.support.fake_stripe import KEY, fake_stripe, price
from tests.support.pricing import price_list

DONE = "https://app.example.com/done?session={CHECKOUT_SESSION_ID}"
BACK = "https://app.example.com/billing"


class Shop:
    def __init__(self, api, stripe):
        self.api, self.stripe, self.pages = api, stripe, stripe.checkout

    def checkout(self, tenant="acme", **fields):
        return self.api.CreateCheckout(**{"tenant_id": tenant, "success_url": DONE, **fields})

    async def session(self, tenant="acme", **fields):
        return self.pages.at((await self.checkout(tenant, **fields)).url)

    async def parameters(self, tenant="acme", **fields):
        return self.pages.parameters[(await self.session(tenant, **fields))["id"]]

    async def deliver(self):
        events, self.stripe.billing.events = self.stripe.billing.events, []
        await stripe_events.send(self.api, *events)

    async def subscribe(self, *items, tenant="acme", customer="cus_acme"):
        held = self.stripe.billing.subscribe(tenant, customer, *items)
        await self.deliver()
        return held


@pytest.fixture
async def stripe(monkeypatch):
    monkeypatch.setattr(stripe_api, "CALLS_PER_SECOND", 10_000)
    async with fake_stripe() as fake:
        fake.sells(
            price("price_pro", 2000, currency="usd"),
            price("price_team", 3000, currency="usd"),
            price("price_team_yearly", 30000, "year", "usd"),
            metered_price("price_minutes", 10, "minutes"),
            metered_price("price_team_minutes", 8, "minutes"),
            one_time_price("price_credits_500", 1000),
            one_time_price("price_credits_brl", 5000, "brl"),
        )
        yield fake


@pytest.fixture
def settings():
    return {}


@pytest.fixture
async def shop(deployment, stripe, settings):
    catalog = price_list()
    yearly = {"amount_minor": 30000, "currency": "USD", "interval": "year"}
    catalog["plans"]["team"]["prices"].append(yearly | {"stripe_price_id": "price_team_yearly"})
    catalog["packs"]["credits_500"]["prices"].append(
        {"amount_minor": 5000, "currency": "BRL", "stripe_price_id": "price_credits_brl"}
    )
    await deployment.apply(catalog)
    secrets = {"stripe_webhook_secrets": stripe_events.SECRET}
    async with deployment.server(**stripe.settings | secrets | settings) as api:
        await api.new_tenant(id="acme")
        yield Shop(api, stripe)


async def test_a_plan_is_sold_with_its_metered_prices_and_gives_the_tenant_a_portal(shop):
    with fails("FAILED_PRECONDITION", "NO_STRIPE_CUSTOMER"):
        await shop.api.CreatePortal(tenant_id="acme", return_url=BACK)

    session = await shop.session(plan="team", quantity=5, cancel_url=BACK)

    assert shop.pages.parameters[session["id"]] == {
        "mode": "subscription",
        "client_reference_id": "acme",
        "metadata": {"tenant_id": "acme"},
        "subscription_data": {"metadata": {"tenant_id": "acme"}},
        "line_items": [{"price": "price_team", "quantity": "5"}, {"price": "price_team_minutes"}],
        "success_url": DONE,
        "cancel_url": BACK,
    }
    assert await shop.api.plan("acme") == "free"
    shop.pages.pay(session)
    await shop.deliver()
    assert await shop.api.remaining("acme", "credits") == 5000
    answer = await shop.api.CreatePortal(tenant_id="acme", return_url=BACK)
    [portal] = shop.pages.portal_sessions
    assert (portal["url"], portal["return_url"]) == (answer.url, BACK)
    assert portal["customer"] == session["customer"]


async def test_a_packs_session_names_the_tenant_the_pack_and_the_customer(shop):
    await shop.api.new_tenant(id="known", stripe_customer_id="cus_known")

    first = await shop.parameters(pack="credits_500")
    second = await shop.parameters("known", pack="credits_500", quantity=3, currency="brl")

    assert (first["mode"], first["customer_creation"]) == ("payment", "always")
    assert first["line_items"] == [{"price": "price_credits_500", "quantity": "1"}]
    assert second["metadata"] == {"tenant_id": "known", "pack": "credits_500", "pack_quantity": "3"}
    assert second["line_items"] == [{"price": "price_credits_brl", "quantity": "3"}]
    assert second["customer"] == "cus_known"


async def test_a_checkout_gives_only_the_trial_that_is_still_due(shop):
    async def trial(after_days):
        await shop.api.set_clock(START + timedelta(days=after_days))
        terms = (await shop.parameters(plan="pro"))["subscription_data"]
        return {name: int(value) for name, value in terms.items() if name != "metadata"}

    assert await trial(0) == {"trial_period_days": 14}
    await shop.api.subscribe("acme", "pro", trial=True)
    assert await trial(4) == {"trial_end": (START + timedelta(days=14)).timestamp()}
    assert await trial(13.5) == {"trial_period_days": 1}
    assert await trial(14) == {}


async def test_a_paying_tenant_confirms_a_change_in_the_portal_and_keeps_its_seats(shop):
    held = await shop.subscribe(Item("price_pro", quantity=3))

    changed = await shop.checkout(plan="team", cancel_url=BACK)
    unchanged = await shop.checkout(plan="pro")

    confirmation, home = shop.pages.portal_sessions
    assert (changed.url, changed.is_portal) == (confirmation["url"], True)
    assert confirmation["flow"]["subscription_update_confirm"] == {
        "subscription": held.id,
        "items": [{"id": "si_price_pro", "price": "price_team", "quantity": "3"}],
    }
    assert confirmation["flow"]["after_completion"]["redirect"] == {"return_url": DONE}
    assert "cannot add price_team_minutes" in changed.warnings[0]
    assert (unchanged.url, home["flow"]) == (home["url"], None)
    assert not shop.pages.sessions


async def test_a_subscription_that_the_portal_cannot_change_is_not_joined_by_another(shop):
    held = await shop.subscribe(Item("price_pro"), Item("price_minutes", event_name="minutes"))
    shop.stripe.billing.fail_payment(held)
    await shop.deliver()

    with fails("FAILED_PRECONDITION", "PORTAL_CANNOT_CHANGE"):
        await shop.checkout(plan="team")
    assert not shop.pages.sessions

    shop.stripe.billing.cancel(held)  # Quotum has not heard of it yet.
    assert (await shop.session(plan="team"))["customer"] == "cus_acme"


async def test_of_several_tabs_one_can_pay_and_a_late_event_opens_no_other(shop):
    await asyncio.gather(*(shop.checkout(plan="pro") for _ in range(4)))

    [payable] = shop.pages.matching({"status": "open"})
    shop.pages.pay(payable)

    assert (await shop.checkout(plan="pro")).is_portal
    assert len(shop.pages.sessions) == 4


async def test_a_payment_in_the_midst_of_another_checkout_keeps_that_from_the_buyer(shop):
    first = await shop.session(plan="pro")

    async def pay():
        shop.stripe.before_answering = None
        shop.pages.pay(first)

    shop.stripe.before_answering = pay
    with fails("UNAVAILABLE", "JUST_SUBSCRIBED"):
        await shop.checkout(plan="pro")
    assert (await shop.checkout(plan="pro")).is_portal


@pytest.mark.parametrize("wanted", [{"plan": "pro"}, {"pack": "credits_500"}])
async def test_a_key_makes_one_session_for_each_tenant(shop, wanted):
    await shop.api.new_tenant(id="other")
    wanted = wanted | {"idempotency_key": "ação-1"}

    first, *repeats = await asyncio.gather(*(shop.session(**wanted) for _ in range(3)))
    others = await shop.session("other", **wanted)

    assert [*repeats, await shop.session(**wanted)] == [first] * 3
    assert (first["status"], others["metadata"]["tenant_id"]) == ("open", "other")
    assert len(shop.pages.sessions) == 2
    with fails("ALREADY_EXISTS", "IDEMPOTENCY_KEY_REUSED"):
        await shop.checkout(quantity=2, **wanted)


async def test_no_tenant_reaches_anothers_portal_or_checkout(shop):
    await shop.api.new_tenant(id="other")
    await shop.subscribe(Item("price_pro"))
    await shop.subscribe(Item("price_pro"), tenant="other")
    bound = await shop.api.new_key("read", "consume", "budget", tenant="other")

    for call in ("CreateCheckout", "CreatePortal"):
        with fails("PERMISSION_DENIED"):
            await getattr(bound, call)(tenant_id="acme")
    with fails("FAILED_PRECONDITION", "NO_STRIPE_CUSTOMER"):
        await shop.api.CreatePortal(tenant_id="other")
    with fails("FAILED_PRECONDITION", "NO_STRIPE_CUSTOMER"):
        await shop.checkout("other", plan="pro")
    with fails("NOT_FOUND", "TENANT_NOT_FOUND"):
        await shop.api.CreatePortal(tenant_id="nobody")
    assert (await shop.session("other", pack="credits_500"))["customer"] is None


async def test_bad_input_never_reaches_stripe(shop):
    pro, pack = {"plan": "pro"}, {"pack": "credits_500"}
    for reason, fields in [
        ("MISSING_FIELD", {}),
        ("MISSING_FIELD", pro | {"success_url": ""}),
        ("INVALID_FIELD", pro | pack),
        ("INVALID_FIELD", pack | {"interval": "month"}),
        ("INVALID_FIELD", pro | {"success_url": "/done"}),
        ("INVALID_FIELD", pro | {"cancel_url": "app.example.com/billing"}),
        ("FIELD_TOO_LONG", pro | {"idempotency_key": "k" * 256}),
        ("INVALID_QUANTITY", pack | {"quantity": 0}),
        ("INVALID_QUANTITY", pro | {"quantity": 10**6}),
        ("INTERVAL_NOT_OFFERED", pro | {"interval": "year"}),
        ("UNKNOWN_PLAN", {"plan": "gold"}),
        ("UNKNOWN_PACK", {"pack": "credits_50"}),
    ]:
        with fails("INVALID_ARGUMENT", reason):
            await shop.checkout(**fields)
    for fields in ({"plan": "free"}, pack | {"currency": "EUR"}):
        with fails("FAILED_PRECONDITION", "NOT_SOLD_AT_STRIPE"):
            await shop.checkout(**fields)
    with fails("NOT_FOUND", "TENANT_NOT_FOUND"):
        await shop.checkout("nobody", **pro)
    assert not shop.stripe.requests


async def test_stripes_failures_are_explained_and_never_quoted(shop, capfd):
    with fails("FAILED_PRECONDITION", "STRIPE_REFUSED", "one interval"):
        await shop.checkout(plan="team", interval="year")
    del shop.stripe.prices["price_minutes"]
    with fails("FAILED_PRECONDITION", "STRIPE_REFUSED", "line_items[1][price]"):
        await shop.checkout(plan="pro")

    for status in (200, 400, 401, 429, 500):
        error = dict.fromkeys(("type", "message", "param", "code"), KEY)
        shop.stripe.broken = {"POST": JSONResponse({"error": error}, status)}
        with fails("FAILED_PRECONDITION" if status in (400, 401) else "UNAVAILABLE") as caught:
            await shop.checkout(pack="credits_500")
        assert KEY[-8:] not in str(caught.value)
    assert KEY[-8:] not in "".join(capfd.readouterr())


@pytest.mark.parametrize("settings", [{"max_calls_in_flight": 3}])
async def test_a_silent_stripe_holds_no_transaction_and_no_decision(shop, superuser):
    asked, answer = asyncio.Event(), asyncio.Event()

    async def stall():
        asked.set()
        await answer.wait()

    shop.stripe.before_answering = stall
    waiting = asyncio.create_task(shop.checkout(plan="pro", idempotency_key="k", timeout=2))
    try:
        await asyncio.wait_for(asked.wait(), 10)
        assert not await superuser.fetchval(
            "SELECT count(*) FROM pg_stat_activity"
            " WHERE datname = current_database() AND state = 'idle in transaction'"
        )
        with fails("UNAVAILABLE", "GATEWAY_BUSY"):
            await shop.checkout(pack="credits_500")
        assert (await shop.api.consume("acme", requests=1)).allowed
        with fails("UNAVAILABLE", "NO_ANSWER_IN_TIME"):
            await waiting
    finally:
        answer.set()

    retried = await shop.session(plan="pro", idempotency_key="k")
    assert list(shop.pages.sessions.values()) == [retried]


async def test_a_server_with_no_key_says_so(api):
    tenant = await api.new_tenant()

    with fails("FAILED_PRECONDITION", "MISSING_SETTING", "QUOTUM_STRIPE_API_KEY"):
        await api.CreateCheckout(tenant_id=tenant, plan="pro", success_url=DONE)
    with fails("FAILED_PRECONDITION", "MISSING_SETTING", "QUOTUM_STRIPE_API_KEY"):
        await api.CreatePortal(tenant_id=tenant)


@pytest.mark.parametrize("settings", [{"environment": "production", "allow_plaintext": True}])
async def test_production_takes_only_https_and_a_live_key(shop):
    plain = "http://app.example.com/billing"

    for name in ("success_url", "cancel_url"):
        with fails("INVALID_ARGUMENT", "INVALID_FIELD", name):
            await shop.checkout(plan="pro", **{name: plain})
    with fails("INVALID_ARGUMENT", "INVALID_FIELD", "return_url"):
        await shop.api.CreatePortal(tenant_id="acme", return_url=plain)
    with fails("FAILED_PRECONDITION", "TEST_KEY_IN_PRODUCTION"):
        await shop.checkout(plan="pro")
    assert not shop.stripe.requests
