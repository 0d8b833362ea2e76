import pytest

from tests.support import stripe_events as events
from tests.support.api import at
from tests.support.fake_stripe import KEY, fake_stripe
from tests.support.processes import quotum
from tests.support.subscriptions import status_of


@pytest.fixture
async def stripe():
    async with fake_stripe() as account:
        yield account


@pytest.fixture
def run(deployment, stripe):
    return lambda *flags, **env: quotum(
        "import", "--from-stripe", *flags, env=deployment.env | stripe.env | env
    )


async def statuses(api, tenant):
    return list(map(status_of, (await api.ListSubscriptions(tenant_id=tenant)).subscriptions))


async def test_every_page_is_imported_once_and_a_dry_run_writes_nothing(api, owner, stripe, run):
    stripe.holds(*(events.subscription(f"cus_{n}") for n in range(101)))
    stripe.failures = [None, 429]
    made = "Tenants: 101 made\nSubscriptions: 101 made, 0 changed, 0 left alone, 0 skipped"

    assert made in (await run("--dry-run")).succeeded()
    assert not (await api.ListTenants()).tenants
    assert made in (await run()).succeeded()

    assert [await api.plan(f"cus_{n}") for n in (0, 100)] == ["pro", "pro"]
    actors = "SELECT array_agg(DISTINCT actor) FROM quotum.billing_events WHERE tenant_id <> ''"
    assert await owner.fetchval(actors) == ["import"]


async def test_a_rerun_changes_only_what_changed_at_stripe(api, stripe, run):
    stripe.holds(events.subscription("cus_1"), events.subscription("cus_2"))
    (await run()).succeeded()
    logged = await api.events("cus_1")
    stripe.holds(events.subscription("cus_2", "canceled"))

    assert "0 made, 1 changed, 1 left alone" in (await run()).succeeded()

    assert await api.events("cus_1") == logged
    assert (await statuses(api, "cus_2"), await api.plan("cus_2")) == (["canceled"], "free")


async def test_tenants_are_found_or_made(api, stripe, run):
    await api.new_tenant(id="known", name="Kept", stripe_customer_id="cus_known")
    stripe.customers = {
        "cus_known": {"name": "Not taken"},
        "cus_named": {
            "name": "Loja\nLtda",
            "email": "a@example.com, b@example.com",
            "preferred_locales": ["pt-BR"],
            "metadata": {"tenant_id": "loja"},
        },
    }
    stripe.holds(
        events.subscription("cus_known"),
        events.subscription("cus_named"),
        *(events.subscription("cus_agency", id=n, metadata={"tenant_id": n}) for n in "ab"),
        events.subscription("cus_other", "active", "price_of_another_product"),
    )

    printed = (await run()).succeeded()

    assert "1 skipped: The catalog has no stripe_price_id among 'price_of_another" in printed
    tenants = {tenant.id: tenant for tenant in (await api.ListTenants()).tenants}
    assert {name: await api.plan(name) for name in tenants} == dict.fromkeys(
        ["a", "b", "known", "loja"], "pro"
    )
    loja = tenants["loja"]
    assert (loja.name, loja.email, loja.locale) == ("Loja Ltda", "", "pt-BR")
    assert (loja.stripe_customer_id, tenants["known"].name) == ("cus_named", "Kept")


async def test_an_event_that_overtakes_a_page_is_not_undone(deployment, stripe, run):
    stripe.holds(events.subscription("cus_1"))
    async with deployment.server(stripe_webhook_secrets=events.SECRET) as api:
        await api.new_tenant(id="acme", stripe_customer_id="cus_1")
        stripe.before_answering = lambda: events.send(api, events.update("cus_1", "unpaid"))

        (await run()).succeeded()

        assert await statuses(api, "acme") == ["unpaid"]
        await events.send(api, events.update("cus_1", at=at("2027-01-16")))
        assert await statuses(api, "acme") == ["active"]


async def test_faults_say_what_to_do_and_show_no_key(api, stripe, run):
    stripe.holds(events.subscription("cus_1"))

    wrong = await run(QUOTUM_STRIPE_API_KEY=f"{KEY}x")

    assert KEY not in wrong.refused("Stripe refused the key")
    (await run(QUOTUM_STRIPE_API_KEY="")).refused("Set QUOTUM_STRIPE_API_KEY")
    (await run(QUOTUM_STRIPE_API_BASE="stripe")).refused("QUOTUM_STRIPE_API_BASE")
    (await run(QUOTUM_ENVIRONMENT="production")).refused("test-mode key")
    (await run("tenants.csv")).refused("Name a file", code=2)
    assert not (await api.ListTenants()).tenants
