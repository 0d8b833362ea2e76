from tests.billing.gateways.mirrors import day
from tests.support import stripe_events as stripe
from tests.support.processes import quotum

LAST_DAY = "2027-01-31"
NEXT_MORNING = "2027-02-01T08:00:00"


async def test_a_membership_that_ended_yesterday_is_announced_unless_something_paid_follows(
    api, audience, customer
):
    followed_by = {
        "later-paid": {"valid_until": "2028-01-31"},
        "later-unpaid": {"valid_until": "2028-01-31", "unpaid": True},
        "later-canceled": {"valid_until": "2028-01-31"},
        "later-deleted": {"valid_until": "2028-01-31"},
        "earlier": {"valid_until": "2027-01-20"},
        "twin": {"valid_until": LAST_DAY},
        "open-ended": {},
        "open-but-unpaid": {"unpaid": True},
        "open-but-canceled": {},
        "default-plan": {"plan": "free"},
    }
    alone = await customer("alone", valid_until=LAST_DAY)
    await customer("never-paid", valid_until=LAST_DAY, unpaid=True)
    await customer("running", valid_until="2027-02-01")
    others = {}
    for name, terms in followed_by.items():
        await customer(name, valid_until=LAST_DAY)
        others[name] = await customer(name, **terms)
    await others["later-canceled"].CancelSubscription()
    await others["open-but-canceled"].CancelSubscription()

    await api.set_clock(NEXT_MORNING)

    renewed = {"later-paid", "later-deleted", "open-ended"}
    assert await audience.after("membership-expiry") == sorted({"alone", *followed_by} - renewed)
    assert (await alone.logged())[1:] == ["subscription.expired", "membership.expired"]
    assert await audience.after("membership-expiry") == []
    await others["later-deleted"].DeleteSubscription()
    assert await audience.after("membership-expiry") == ["later-deleted"]


async def test_the_last_day_is_the_tenants_own_and_three_days_without_a_sweep_lose_nothing(
    api, audience, customer
):
    await customer("tokyo", "Asia/Tokyo", valid_until=LAST_DAY)
    await customer("paulista", "America/Sao_Paulo", valid_until=LAST_DAY)
    await customer("overlooked", valid_until="2027-02-01")

    for moment, told in (
        ("2027-02-01T02:59:59", ["tokyo"]),
        ("2027-02-01T03:00:00", ["paulista"]),
        ("2027-02-05T08:00:00", ["overlooked"]),
        ("2027-02-06T08:00:00", []),
    ):
        await api.set_clock(moment)
        assert await audience.after("membership-expiry") == told, moment


async def test_nobody_is_told_of_what_fell_due_before_an_import(
    deployment, api, audience, tmp_path
):
    file = tmp_path / "members.csv"
    file.write_text(
        "tenant_id,email,plan,valid_until,status,past_due_since\n"
        "former,former@example.com,pro,2026-06-30,,\n"
        "current,current@example.com,pro,2026-01-31,,\n"
        f"current,,pro,{LAST_DAY},,\n"
        "owing,owing@example.com,pro,,past_due,2027-01-11\n"
    )
    (await quotum("import", file, env=deployment.env)).succeeded()

    assert await audience.after("membership-expiry") == []
    assert await audience.after("dunning") == []
    await api.set_clock(day(1))
    assert await audience.after("dunning") == ["owing"]
    await api.set_clock(NEXT_MORNING)
    assert await audience.after("membership-expiry") == ["current"]


async def test_a_subscription_that_had_lapsed_by_the_last_day_is_no_renewal_whenever_it_ends(
    deployment, api, audience, customer
):
    async with deployment.server(stripe_webhook_secrets=stripe.SECRET) as gateway:
        for name in ("lapsed", "paid-up"):
            await customer(name, valid_until=LAST_DAY)
            await stripe.send(gateway, stripe.update(name, metadata={"tenant_id": name}))
        await stripe.send(gateway, stripe.update("lapsed", "past_due", at=day(1)))
        await api.set_clock(NEXT_MORNING)
        for name in ("lapsed", "paid-up"):
            await stripe.send(gateway, stripe.update(name, "canceled", at=day(16, hours=15)))

    assert await audience.after("membership-expiry") == ["lapsed"]
