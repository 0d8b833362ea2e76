import asyncio

import pytest

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.base.errors import Refused
from quotum.base.schema.migrate import MIGRATIONS
from quotum.plans.subscriptions.starting import Terms, subscribe
from tests.support.api import at, fails, when, window
from tests.support.subscriptions import hold
from tests.support.waiting import eventually


async def test_a_trial_grants_until_it_ends(api):
    held = await hold(api, trial=True)

    assert await held.status_and_plan("2027-01-29T11:59:59") == ("trialing", "pro")
    assert await held.status_and_plan("2027-01-29T12") == ("expired", "free")
    assert (await api.consume(held.tenant, tokens=1)).upgrade_plan == "pro"


async def test_paying_early_costs_no_day_of_the_trial_and_keeps_its_usage(api):
    held = await hold(api, trial=True)
    await api.consume(held.tenant, tokens=30)
    await api.set_clock("2027-01-20")

    await held.pay()

    assert await api.used(held.tenant, "tokens") == 30
    assert await held.status_and_plan("2027-01-30") == ("active", "pro")
    assert window(await api.quota(held.tenant, "tokens")) == (
        at("2027-01-29T12"),
        at("2027-02-28T12"),
    )


@pytest.mark.parametrize("ending", ["CancelSubscription", "DeleteSubscription"])
async def test_a_tenant_gets_one_trial_unless_an_admin_allows_another(api, ending):
    held = await hold(api, trial=True)
    provisioner = await api.new_key("provision")

    await getattr(held, ending)()

    assert await api.plan(held.tenant) == "free"
    with fails("FAILED_PRECONDITION", "TRIAL_ALREADY_USED"):
        await api.subscribe(held.tenant, "pro", trial=True)
    with fails("PERMISSION_DENIED", "MISSING_SCOPE"):
        await provisioner.subscribe(held.tenant, "pro", trial=True, repeat_trial=True)
    await api.subscribe(held.tenant, "pro", trial=True, repeat_trial=True)
    assert await api.plan(held.tenant) == "pro"


async def test_of_trials_asked_for_at_once_one_starts(api, other_api):
    tenant = await api.new_tenant()

    answers = await asyncio.gather(
        *(server.subscribe(tenant, "pro", trial=True) for server in [api, other_api] * 5),
        return_exceptions=True,
    )

    assert sum(not isinstance(answer, Exception) for answer in answers) == 1


async def test_of_two_trials_that_race_without_the_gate_one_starts(api, deployment, owner):
    tenant, database = await api.new_tenant(), Database(deployment.runtime_url)

    def start(tx):
        return subscribe(tx, tenant, Terms("pro", trial=True), production=False)

    async def rival():
        async with database.writing(Caller("test")) as tx:
            await start(tx)

    def is_rival_waiting():
        return owner.fetchval(
            "SELECT true FROM pg_locks JOIN pg_stat_activity USING (pid)"
            " WHERE NOT granted AND datname = current_database()"
        )

    try:
        async with database.writing(Caller("test")) as tx:
            await start(tx)
            second = asyncio.create_task(rival())
            await eventually(is_rival_waiting)
        with pytest.raises(Refused, match="has had its trial"):
            await second
    finally:
        await database.close()
    assert await owner.fetchval("SELECT count(*) FROM quotum.trials") == 1


async def test_a_tenant_with_several_trials_in_the_first_release_keeps_them(api, owner):
    held = await hold(api, trial=True)
    await api.subscribe(held.tenant, "pro", trial=True, repeat_trial=True)

    await owner.execute("ALTER TABLE quotum.trials DROP COLUMN is_first")
    await owner.execute((MIGRATIONS / "versions/0002/40_trials.sql").read_text())

    marks = await owner.fetchval("SELECT array_agg(is_first ORDER BY is_first) FROM quotum.trials")
    assert marks == [False, True]


async def test_extending_a_trial_moves_what_was_set_for_its_end_and_gives_no_new_allowance(api):
    held = await hold(api, trial=True)
    await api.consume(held.tenant, tokens=30)
    await held.CancelSubscription(at_period_end=True)

    await held.ExtendTrial(trial_ends_at=at("2027-02-10"))

    assert when((await held.get()).cancel_at) == at("2027-02-10")
    assert await held.status_and_plan("2027-02-09") == ("trialing", "pro")
    assert await api.used(held.tenant, "tokens") == 30
    with fails("INVALID_ARGUMENT", "INVALID_FIELD"):
        await held.ExtendTrial(trial_ends_at=at("2027-02-09T12"))
    await api.set_clock("2027-02-10")
    with fails("FAILED_PRECONDITION", "TRANSITION_REJECTED"):
        await held.ExtendTrial(trial_ends_at=at("2027-03-01"))


async def test_a_trial_needs_a_plan_that_has_one(api):
    with fails("FAILED_PRECONDITION", "NO_TRIAL"):
        await hold(api, "enterprise", trial=True)
    with fails("INVALID_ARGUMENT", saying="not both"):
        await hold(api, trial=True, unpaid=True)


async def test_a_payment_in_the_trial_buys_a_period_before_or_after_cancelling(api):
    first, second = await hold(api, trial=True), await hold(api, trial=True, interval="year")

    await first.pay()
    for held in (first, second):
        await held.CancelSubscription(at_period_end=True)
    await second.pay()

    assert when((await first.get()).cancel_at) == at("2027-02-28T12")
    assert when((await second.get()).cancel_at) == at("2028-01-29T12")


async def test_a_change_at_period_end_waits_for_what_was_paid_in_the_trial(api):
    paid, unpaid = await hold(api, trial=True), await hold(api, trial=True)
    await paid.pay()

    for held, moment in [(paid, "2027-02-28T12"), (unpaid, "2027-01-29T12")]:
        await held.ChangePlan(plan="enterprise", at_period_end=True)

        assert when((await held.get()).next_plan_at) == at(moment)
