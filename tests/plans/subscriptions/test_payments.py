import asyncio

from tests.support.api import at, fails, when
from tests.support.deployment import catalog_data
from tests.support.subscriptions import hold


async def test_grace_ends_exactly_seven_days_after_the_first_failure(api):
    held = await hold(api)
    await held.pay(False)
    await api.set_clock("2027-01-20T12")

    again = await held.pay(False)

    assert when(again.grace_ends_at) == at("2027-01-22T12")
    assert when((await api.GetEntitlements(tenant_id=held.tenant)).valid_until) == at(
        "2027-01-22T12"
    )
    assert await held.status_and_plan("2027-01-22T11:59:59.999999") == ("past_due", "pro")
    assert await held.status_and_plan("2027-01-22T12") == ("canceled", "free")
    assert when((await held.get()).ended_at) == at("2027-01-22T12")


async def test_a_lone_caller_loses_the_plan_on_time_too(api):
    held = await hold(api)
    await held.pay(False)
    for _ in range(3):
        assert (await api.consume(held.tenant, api_calls=100)).allowed

    await api.set_clock("2027-01-22T12")

    assert not (await api.consume(held.tenant, api_calls=1)).allowed


async def test_a_payment_ends_the_arrears_and_the_next_failure_starts_anew(api):
    held = await hold(api)
    await held.pay(False)
    await api.set_clock("2027-01-17T12")
    await held.pay()
    assert await held.status_and_plan("2027-02-14T12") == ("active", "pro")

    assert when((await held.pay(False)).grace_ends_at) == at("2027-02-21T12")
    assert (await held.logged())[1:] == ["payment.failed", "payment.recovered", "payment.failed"]


async def test_a_payment_after_grace_is_rejected_and_logged(api):
    held = await hold(api)
    await held.pay(False)
    await api.set_clock("2027-01-23")

    for _ in range(2):
        with fails("FAILED_PRECONDITION", "TRANSITION_REJECTED", "create a new one"):
            await held.pay(key="late")

    *_, downgraded, rejected, _ = await api.events(held.tenant)
    assert (downgraded.type, downgraded.actor) == ("subscription.downgraded", "clock")
    assert downgraded.data["effective_at"] == "2027-01-22T12:00:00Z"
    assert rejected.type == "subscription.transition_rejected"
    assert await held.status_and_plan() == ("canceled", "free")


async def test_cancelling_at_period_end_does_not_stretch_grace(api):
    await api.set_clock("2027-03-01")
    held = await hold(api)
    await held.pay(False)
    await api.set_clock("2027-03-02")
    await held.CancelSubscription(at_period_end=True)

    assert await held.status_and_plan("2027-03-07T23:59") == ("past_due", "pro")
    assert await held.status_and_plan("2027-03-08") == ("canceled", "free")


async def test_a_repeated_payment_has_one_effect(api, other_api):
    held = await hold(api)
    names = {"tenant_id": held.tenant, "subscription_id": held.id}
    await asyncio.gather(
        *(server.RecordPayment(**names, idempotency_key="k") for server in [api, other_api] * 5)
    )
    await held.pay()

    await held.pay(False, key="k")

    assert (await held.logged())[1:] == ["payment.failed", "payment.recovered"]
    with fails("ALREADY_EXISTS", "IDEMPOTENCY_KEY_REUSED"):
        await held.pay(key="k")


async def test_a_denial_after_non_payment_asks_for_payment_and_offers_no_upgrade(api):
    held = await hold(api)
    await held.pay(False)
    await api.set_clock("2027-01-23")

    denied = await api.consume(held.tenant, api_calls=101)

    assert (denied.allowed, denied.payment_required, denied.upgrade_plan) == (False, True, "")
    assert (await api.GetEntitlements(tenant_id=held.tenant)).payment_required
    await (await hold(api, tenant=held.tenant)).CancelSubscription()
    denied = await api.consume(held.tenant, api_calls=101)
    assert (denied.payment_required, denied.upgrade_plan) == (False, "pro")


async def test_an_unpaid_subscription_grants_from_its_payment_or_is_abandoned(api):
    paid, abandoned = await hold(api, unpaid=True), await hold(api, unpaid=True)
    assert await paid.status_and_plan("2027-01-20") == ("incomplete", "free")
    assert (await api.consume(paid.tenant, tokens=1)).payment_required

    assert when((await paid.pay()).current_period_start) == at("2027-01-20")

    assert await abandoned.status_and_plan("2027-02-14T12") == ("expired", "free")
    assert await paid.status_and_plan() == ("active", "pro")


async def test_the_policy_sets_the_length_of_grace(api, deployment):
    catalog = catalog_data()
    catalog["policy"]["grace_days"] = 0
    await deployment.apply(catalog)
    held = await hold(api)

    await held.pay(False)

    assert await held.status_and_plan() == ("canceled", "free")
