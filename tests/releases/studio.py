"""One tenant of the story, which buys credits, has members and pays for overage."""

from tests.support import guards, stripe_events
from tests.support.api import items
from tests.support.deployment import START
from tests.support.usage import read_on

ANA, BO, CY = ({"member": name} for name in ("ana", "bo", "cy"))
LARGE = {"model": "large"}
LEASE = {"tenant_id": "studio", "id": "block", "dimension": "requests"}


async def first_day(story, stripe, owner):
    api = story.api
    await api.new_tenant(id="studio", email="studio@example.com", stripe_customer_id="cus_studio")
    stripe.meters.define("minutes_used")
    minutes = stripe_events.metered("price_old_minutes", "mtr_minutes_used")
    subscribed = stripe_events.update("cus_studio", "active", "price_studio", minutes)
    stripe.holds(subscribed["data"]["object"])
    await stripe_events.send(api, subscribed)

    await _allowed(api, "drawn", by=ANA, properties=LARGE, images=10, words=1001)
    await api.refund("studio", "drawn", "blurred", images=1)
    assert not (await api.consume("studio", "too many", by=BO, images=1000)).allowed
    _, story.cursor = await read_on(api)
    await _packs(story)
    await _members(api)
    await _overage(api)
    await owner.execute("CREATE TABLE boards (tenant text, workspace text)")
    await owner.execute("INSERT INTO boards VALUES ('studio', 'design'), ('studio', 'sales')")
    columns = {"workspace": "workspace"}
    await guards.install(owner, "boards", dimension="boards", entity_columns=columns)


async def last_day(story):
    """A session, a rolling window, a reservation and a lease are left open."""
    api = story.api
    await _allowed(api, "from carried units", by=ANA, properties={"model": "small"}, words=9001)
    await _allowed(api, "a burst", requests=3, searches=7)
    late = {"occurred_at": START, "entities": BO, "items": items(images=1)}
    await api.RecordUsage(tenant_id="studio", idempotency_key="late", **late)
    reserved = await api.reserve("studio", "drawing", by=BO, properties=LARGE, images=5)
    story.credit_reservation_id = reserved.reservation_id
    for used in (0, 20):
        leased = await api.RenewLeases(
            holder="web-1", leases=[LEASE | {"used": used, "wanted": 50}]
        )
        assert leased.terms[0].ceiling == used + 50, leased


async def _allowed(api, key, **use):
    answer = await api.consume("studio", key, **use)
    assert answer.allowed, answer


async def _packs(story):
    story.purchase = stripe_events.pack_session("studio")
    bought = stripe_events.bought(story.purchase)
    unpaid = stripe_events.pack_session("studio", payment_status="unpaid")
    await stripe_events.send(
        story.api,
        bought,
        stripe_events.refunded(story.purchase, 200),
        stripe_events.event("checkout.session.async_payment_failed", unpaid),
        stripe_events.bought(stripe_events.pack_session("studio", "unknown")),
    )
    story.gateway_events.append(("stripe", bought))


async def _members(api):
    await _allowed(api, "past the daily cap", by=BO, properties={"model": "small"}, images=20)
    await _allowed(api, "a last picture", by=CY, images=2)
    await api.EraseEntity(tenant_id="studio", kind="member", entity="cy")
    await api.SetBudget(tenant_id="studio", dimension="member_credits", entity="ana", limit=50)
    await api.SetBudget(tenant_id="studio", dimension="images", limit=200)
    [paying] = (await api.ListSubscriptions(tenant_id="studio")).subscriptions
    terms = {"entity": "bo", "limit": 400, "subscription_id": paying.id}
    await api.override("studio", "LIMIT", "member_credits", **terms)


async def _overage(api):
    await api.grant("studio", "minutes", 20, prepaid=True)
    await api.SetSpendCap(tenant_id="studio", amount_minor=300)
    await _allowed(api, "a long call", minutes=60)
