import asyncio

from tests.base.sweeps.scenes import downgrades, numbered, seed_overdue, stalled
from tests.billing.gateways.mirrors import day
from tests.faults.load import under_load
from tests.support.api import fails
from tests.support.subscriptions import hold


async def test_sweeps_record_once_what_the_clock_has_made_true(api, worker):
    trial, owing = await hold(api, trial=True), await hold(api)
    leaving, moving, staying = await hold(api), await hold(api), await hold(api)
    abandoned = await hold(api, unpaid=True)
    await owing.pay(succeeded=False)
    await leaving.CancelSubscription(at_period_end=True)
    await moving.ChangePlan(plan="enterprise", at_period_end=True)
    await api.set_clock(day(40))

    runs = [await worker.sweep(name) for name in ("trial-expiry", "downgrade") * 2]

    assert [(run.selected, run.changed) for run in runs] == [(1, 1), (4, 4), (0, 0), (0, 0)]
    for held, kind, moment in (
        (trial, "trial.expired", day(14)),
        (owing, "subscription.downgraded", day(7)),
        (leaving, "subscription.canceled", day(31)),
        (moving, "plan.changed", day(31)),
        (abandoned, "subscription.expired", day(30)),
    ):
        [event] = await api.events(held.tenant, kind)
        assert (event.actor, event.data["effective_at"]) == ("clock", f"{moment:%FT%TZ}")
        assert event.correlation_id == runs[0 if held is trial else 1].id
    assert await moving.status_and_plan() == ("active", "enterprise")
    assert await staying.logged() == ["subscription.created"]


async def test_a_payment_beside_the_downgrade_sweep_is_never_both_recovered_and_downgraded(
    deployment, api, worker
):
    in_time, too_late = await hold(api), await hold(api)
    await in_time.pay(succeeded=False)
    await api.set_clock(day(7, seconds=-1))
    await too_late.pay(succeeded=False)

    async with stalled(deployment, in_time.tenant) as held_up:
        payment = asyncio.create_task(in_time.pay())
        await held_up(1)
        await api.set_clock(day(7))
        sweep = asyncio.create_task(worker.sweep("downgrade"))
        await held_up(2)
    await payment
    run = await sweep
    assert (run.changed, run.failed) == (0, 0)
    assert await in_time.status_and_plan() == ("active", "pro")
    assert (await in_time.logged())[2:] == ["payment.recovered"]

    await api.set_clock(day(14))
    async with stalled(deployment, too_late.tenant) as held_up:
        sweep = asyncio.create_task(worker.sweep("downgrade"))
        await held_up(1)
        payment = asyncio.create_task(too_late.pay())
        await held_up(2)
    with fails("FAILED_PRECONDITION", "TRANSITION_REJECTED"):
        await payment
    assert (await sweep).changed == 1
    assert await too_late.status_and_plan() == ("canceled", "free")
    assert (await too_late.logged())[2:] == [
        "subscription.downgraded",
        "subscription.transition_rejected",
    ]


async def test_plan_changes_and_a_sweep_beside_load_on_two_servers_all_finish_with_no_error(
    deployment, api, other_api, worker, owner
):
    await seed_overdue(owner, 1000)
    tenants = [numbered(number) for number in (50, 350, 650, 950)]
    held = [await hold(api, "enterprise", tenant) for tenant in tenants]

    async def change_plans(server, each):
        while not load.is_over:
            for plan in ("sandbox", "enterprise"):
                await server.ChangePlan(tenant_id=each.tenant, subscription_id=each.id, plan=plan)

    async with under_load(tenants, api, other_api) as load:
        changes = asyncio.gather(*map(change_plans, [api, other_api] * 2, held))
        run = await worker.sweep("downgrade")
        await load.advances()
    await changes

    assert (run.status, run.changed, run.failed) == ("succeeded", 1000, 0)
    assert await downgrades(owner) == (1000, 1000, 1000)
    await load.assert_counted_once(deployment)
