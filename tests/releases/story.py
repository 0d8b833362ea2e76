"""Twelve days in the life of a deployment, told through the API. They leave rows in every table."""

from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from quotum.accounts.keys.keys import create_key
from quotum.base.caller import Caller
from quotum.base.db.clock import set_test_clock
from quotum.base.schema.migrate import migrate
from quotum.base.settings import Environment
from quotum.limits.reports.summing import sum_usage
from quotum.plans.catalog.applying import apply_catalog
from quotum.plans.catalog.reading import read_catalog
from tests.billing.orders.shop import Shop
from tests.releases import studio
from tests.support import asaas_events, guards, stripe_events
from tests.support.api import fails, items
from tests.support.console import console_at
from tests.support.deployment import ENCRYPTION_KEY, START, connected
from tests.support.fake_stripe import fake_stripe
from tests.support.receivers import partner_server, smtp_server
from tests.support.subscriptions import hold
from tests.support.workers import working

CATALOG = Path(__file__).parent / "catalog.yaml"
SECRETS = {
    "encryption_keys": ENCRYPTION_KEY,
    "stripe_webhook_secrets": stripe_events.SECRET,
    "asaas_webhook_token": asaas_events.TOKEN,
}
SWEEPS = ("trial-warning", "downgrade", "membership-expiry", "orders", "settlement")
ACME = {
    "id": "acme",
    "name": "Acme Ltd",
    "email": "billing@example.com",
    "time_zone": "America/Sao_Paulo",
    "stripe_customer_id": "cus_acme",
}


@dataclass
class Story:
    api: object
    partner: object
    keys: dict = field(default_factory=dict)
    endpoint_secret: str = ""
    reservation_id: str = ""
    credit_reservation_id: str = ""
    cursor: str = ""
    purchase: dict = field(default_factory=dict)
    gateway_events: list = field(default_factory=list)


@asynccontextmanager
async def told(deployment, redis_url):
    """On an empty database. Its server runs on, with no worker."""
    await migrate(deployment.owner_url, deployment.runtime_url, Environment.DEVELOPMENT)
    async with deployment.database() as database:
        # A transaction keeps the time at which it began, so the clock is set in one of its own.
        async with database.writing(Caller("cli")) as tx:
            await set_test_clock(tx, START, production=False)
        async with database.writing(Caller("cli")) as tx:
            await apply_catalog(tx, read_catalog(CATALOG))
            deployment.admin_key = (await create_key(tx, ["admin"])).secret
    async with (
        deployment.server(**SECRETS) as api,
        partner_server() as partner,
        smtp_server() as mailbox,
        fake_stripe() as stripe,
        connected(deployment.owner_url) as owner,
    ):
        story = Story(api, partner, {"admin": api.key})
        story.endpoint_secret = (await partner.subscribe(api)).secret
        await partner.subscribe(api, "membership.expired", format="WEBHOOK_FORMAT_SHARED_TOKEN")
        await _usage(story)
        await _subscriptions(api)
        await _guard(api, owner)
        await _keys(story)
        await _gateways(story, stripe)
        shop = await _shop(api)
        await _removals(api, owner)
        await studio.first_day(story, stripe, owner)

        settings = {**SECRETS, **stripe.settings, "smtp_url": mailbox.url}
        async with working(deployment, redis_url, **settings) as worker:
            await worker.idle()
            await api.set_clock(START + timedelta(days=2))
            await worker.sweep("dunning")
            await worker.idle()
            await api.set_clock(START + timedelta(days=12))
            await studio.last_day(story)
            await _sweeps(api, worker, stripe, shop)
            await sum_usage(worker.database)
        # What is left for the next release to finish: a delivery, and usage to settle and sum.
        await api.UpdateTenant(
            tenant={"id": "acme", "locale": "pt-BR"}, update_mask={"paths": ["locale"]}
        )
        await api.consume("acme", "unsettled", tokens=7)
        yield story


async def _usage(story):
    api = story.api
    await api.CreateTenant(tenant=ACME, idempotency_key="sign-up")
    await api.subscribe("acme", "pro", quantity=3, add_ons={"more_calls": 2})
    await api.consume("acme", "first", api_calls=1600, tokens=250, exports=1, reports=1, imports=1)
    await api.consume("acme", "observed", emails=1)
    await api.consume("acme", "seats", seats=3)
    await api.release("acme", "seat", seats=1)
    await api.refund("acme", "first", "refund", api_calls=5)
    await api.grant("acme", "exports", 5, "2027-06-01")
    await api.consume("acme", "granted", exports=13)
    await api.RecordUsage(tenant_id="acme", idempotency_key="recorded", items=items(imports=2))
    await api.SetUsage(tenant_id="acme", dimension="reports", used=2, reason="counted again")
    await api.override("acme", "LIMIT", "reports", limit=9)
    await api.override("acme", "LIMIT", "seats", limit=99)
    await api.DeleteOverride(tenant_id="acme", kind="OVERRIDE_KIND_LIMIT", name="seats", reason="x")
    mistaken = await api.grant("acme", "api_calls", 1)
    await api.RevokeGrant(tenant_id="acme", grant_id=mistaken.id, reason="a mistake")
    held = await api.reserve("acme", "held", seconds=20 * 86400, api_calls=40)
    story.reservation_id = held.reservation_id


async def _subscriptions(api):
    async def company(name, **terms):
        tenant = await api.new_tenant(id=name, email=f"{name}@example.com", register_number=2**53)
        return await hold(api, tenant=tenant, **terms)

    trial = await company("trial", trial=True)
    await trial.ExtendTrial(trial_ends_at=START + timedelta(days=14, hours=1), reason="asked")
    await company("club", valid_until="2027-01-20")
    owing = await company("owing", unpaid=True)
    await owing.pay()
    await owing.PauseSubscription()
    await owing.ResumeSubscription()
    await owing.pay(succeeded=False, key="declined")
    leaving = await company("leaving")
    await leaving.pay(succeeded=False, key="declined")
    await leaving.pay(key="recovered")
    await leaving.ChangeQuantities(quantity=2)
    await leaving.ChangePlan(plan="free", at_period_end=True)
    await leaving.CancelSubscription(at_period_end=True)
    await leaving.UndoCancellation()
    await leaving.CancelSubscription(at_period_end=True)
    await (await company("renewing")).pay()
    await (await company("mistaken")).DeleteSubscription(reason="the wrong tenant")
    left = await company("left")
    await left.CancelSubscription()
    with fails("FAILED_PRECONDITION", "TRANSITION_REJECTED"):
        await left.pay()
    await api.EraseTenant(tenant_id=await api.new_tenant(id="erased"))


async def _shop(api):
    shop = await Shop.open(api, "acme", email="orders@example.com")
    sale = await shop.sell(bill_day=20, installments=3, discount_percent=10)
    await shop.change(sale, quantity=2)
    await shop.UpdateOrderSettings(settings={"send_emails": True})
    return shop


async def _removals(api, owner):
    shop = await Shop.open(api, "acme")
    for kind, id in (("Customer", shop.customer), ("Product", shop.product)):
        renamed = {kind.lower(): {"id": id, "name": "Old"}, "update_mask": {"paths": ["name"]}}
        await getattr(shop, f"Update{kind}")(**renamed)
    sale = await shop.sell(bill_day=START.day)
    await shop.change(sale, quantity=2)
    [order] = await shop.orders(customer_id=shop.customer)
    await shop.ReprocessOrder(order_id=order.id)
    await shop.CancelOrder(order_id=order.id)
    await shop.DeleteRecurringSale(recurring_sale_id=sale.id)
    await shop.DeleteCustomer(customer_id=shop.customer)
    await shop.DeleteProduct(product_id=shop.product)
    await owner.execute("CREATE TABLE drafts (tenant text)")
    await guards.install(owner, "drafts")
    await owner.execute("SELECT quotum.remove_guard('drafts', 'projects'); DROP TABLE drafts")


async def _guard(api, owner):
    await api.new_tenant(id="builder")
    await owner.execute("CREATE TABLE projects (tenant text, archived boolean DEFAULT false)")
    await owner.execute(guards.insert("builder", "builder", "builder", "not-yet-a-tenant"))
    await guards.install(owner, "projects", condition="NOT archived")


async def _keys(story):
    api = story.api
    story.keys["bound"] = (await api.new_key("read", "consume", tenant="acme")).key
    revoked = await api.CreateApiKey(scopes=["read"])
    await api.RevokeApiKey(key_id=revoked.key_id)
    story.keys["revoked"] = revoked.key
    for key in (api.key, "mistyped"):
        async with console_at(api.replica.http_url) as console:
            await console.sign_in(key)


async def _gateways(story, stripe):
    api = story.api
    await api.new_tenant(id="at-stripe", stripe_customer_id="cus_stripe")
    await api.new_tenant(id="at-asaas", asaas_customer_id="cus_asaas")
    stripe.holds(stripe_events.subscription("cus_stripe"))
    mirrored, parked = stripe_events.update("cus_stripe"), stripe_events.update("cus_unknown")
    stripe.holds(parked["data"]["object"])
    await stripe_events.send(api, mirrored, parked)
    paid = asaas_events.event("RECEIVED", asaas_events.payment("cus_asaas"))
    created = asaas_events.event("CREATED", asaas_events.subscription("cus_asaas"))
    await asaas_events.send(api, created, paid)
    story.gateway_events = [("stripe", mirrored), ("asaas", paid)]


async def _sweeps(api, worker, stripe, shop):
    await api.consume("at-stripe", "discounted", tokens=130)
    for sweep in SWEEPS:
        run = await worker.sweep(sweep)
        assert (run.status, run.failed) == ("succeeded", 0), run
    await shop.MarkOrderPaid(order_id=(await shop.orders(customer_id=shop.customer))[0].id)
    await api.UpdateTenant(tenant={"id": "club", "name": "Club"}, update_mask={"paths": ["name"]})
    [lost] = [id for id, event in stripe.meters.events.items() if event.customer == "cus_stripe"]
    report = stripe_events.thin_event("v1.billing.meter.no_meter_found", "mtr_tokens_used")
    await stripe_events.send(api, report | {"id": stripe.meters.discount(lost, "no_meter")})
    await worker.idle()
