"""Whether what is sold is fit for production, and is what the gateways charge for."""

from sqlalchemy import RowMapping

from quotum.admin.audit.checks import Concern, Flaws
from quotum.admin.audit.model import P1, P2, Flaw, NotApplicable
from quotum.admin.audit.site import CALLER, IN_PAGE, Site
from quotum.admin.audit.subscriptions import mismatches
from quotum.billing.gateways.apis import stripe_among
from quotum.billing.gateways.drift import Mismatch
from quotum.billing.gateways.plans import PriceList
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.billing.gateways.stripe.meters import Meters
from quotum.billing.gateways.stripe.unit_prices import load_unit_prices, unit_price_differences
from quotum.billing.settlement.verifying import Verification
from quotum.plans.subscriptions.model import Gateway

_ON_TEST_PLANS = f"""
    SELECT tenant_id, id, plan, next_plan FROM quotum.subscriptions
    WHERE {IN_PAGE} AND ended_at IS NULL
        AND ARRAY[plan, next_plan] && ARRAY(SELECT id FROM quotum.plans WHERE test_only)
"""
_HAS_METERS = """
    SELECT true FROM quotum.meters WHERE until IS NULL
    UNION ALL SELECT true FROM quotum.cost_batches WHERE is_open LIMIT 1
"""


@Concern(
    id="catalog.environment",
    priority=P2,
    expects="The database was migrated for production",
    problem="The database was not migrated for production",
    location="`quotum.deployment`",
    impact="An admin key can move the clock, and with it every window and deadline.",
    advice="Before it serves customers, migrate it and run every process in production.",
)
async def environment(site: Site) -> Flaws:
    (row,) = await site.shared_rows("SELECT environment, frozen_at FROM quotum.deployment")
    if row["environment"] != "production":
        clock = f", and its clock is frozen at {row['frozen_at']}" if row["frozen_at"] else ""
        yield Flaw(
            f"Its environment is {row['environment']!r}{clock}.",
            "QUOTUM_ENVIRONMENT=production quotum migrate",
        )


@Concern(
    id="catalog.applied",
    priority=P1,
    expects="A catalog is in force",
    problem="No catalog has been applied",
    location="`quotum.catalog`",
    impact="There is nothing to sell, and nothing can be consumed.",
    advice="Write a catalog, and apply it.",
)
async def applied(site: Site) -> Flaws:
    if not await site.shared_rows("SELECT true FROM quotum.catalog"):
        yield Flaw("quotum.catalog is empty.", "quotum catalog apply catalog.yaml")


@Concern(
    id="catalog.test_plans",
    priority=P1,
    expects="No live subscription is on a test plan",
    problem="Test plans are in use",
    location="`quotum.subscriptions`, and `test_only` in the catalog",
    impact="These tenants have limits that were never meant to be sold.",
    advice="Move each to a real plan with `ChangePlan`, or end it with `CancelSubscription`.",
)
def test_plans(site: Site) -> Flaws:
    def describe(row: RowMapping) -> Flaw:
        then = f", and will move to {row['next_plan']!r}" if row["next_plan"] else ""
        return Flaw(f"Tenant {row['tenant_id']!r}: {row['id']} is on {row['plan']!r}{then}.")

    return site.by_tenant(_ON_TEST_PLANS, describe)


@Concern(
    id="catalog.stripe_prices",
    priority=P1,
    expects="The catalog's prices are Stripe's",
    problem="Prices differ from Stripe's",
    location="`prices` in the catalog, and the prices in the Stripe account",
    impact="Customers are shown one price and charged another, or cannot buy at all.",
    advice="Correct the price or its `stripe_price_id`, and run `quotum catalog apply FILE`.",
)
async def stripe_prices(site: Site) -> Flaws:
    async with site.runtime.reading() as tx:
        price_list = await PriceList.load(tx, site.settings.is_production)
        unit_prices = await load_unit_prices(tx, site.settings.is_production)
    has_plans = any(each.stripe_price_id for each in price_list.entries)
    if not (has_plans or price_list.add_ons or unit_prices):
        raise NotApplicable("The catalog names no Stripe price.")
    stripe = await site.gateway(Gateway.STRIPE, is_needed=True)
    assert isinstance(stripe, StripeApi)
    for words in await stripe.catalog_differences(price_list):
        yield Flaw(words)
    for words in await unit_price_differences(stripe, unit_prices):
        yield Flaw(words)


@Concern(
    id="catalog.asaas_prices",
    priority=P2,
    confidence="medium",
    expects="Asaas charges the catalog's prices",
    problem="Asaas charges other prices than the catalog's",
    location="`prices` in the catalog, and the subscriptions in the Asaas account",
    impact="Unless it is a discount, these customers pay the wrong amount.",
    advice="Correct the subscription's value at Asaas, or the price in the catalog.",
)
def asaas_prices(site: Site) -> Flaws:
    return mismatches(site, Gateway.ASAAS, Mismatch.PRICE)


@Concern(
    id="catalog.meters",
    priority=P1,
    expects="Stripe has a raw, summing meter for each of the catalog's",
    problem="Meters differ from Stripe's",
    location="`meter` in the catalog's dimensions, and the meters in the Stripe account",
    impact="Usage is rejected, or invoiced at the wrong amount.",
    advice="Mend each meter at Stripe, then run `quotum settlement retry ID` for what failed.",
)
async def meters(site: Site) -> Flaws:
    async with site.data.reading() as tx:
        if not await tx.value(_HAS_METERS):
            raise NotApplicable("Nothing is metered.")
    await site.gateway(Gateway.STRIPE, is_needed=True)
    stripe = stripe_among(site.apis)
    assert stripe
    async for words in Verification(site.data, CALLER, tx.now, tx.now).meters(Meters(stripe)):
        yield Flaw(words)


CHECKS = (environment, applied, test_plans, stripe_prices, asaas_prices, meters)
