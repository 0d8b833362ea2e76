import asyncio

from tests.base.sweeps.scenes import set_policy, stalled
from tests.billing.gateways.mirrors import day
from tests.limits.rights.test_adjustments import seat_catalog
from tests.support.api import at


async def dunning_days(api, tenant):
    return [event.data["day"] for event in await api.events(tenant, "dunning.notice_sent")]


async def test_two_sweeps_at_once_warn_once_and_an_extended_trial_is_warned_again(
    deployment, api, audience, customer
):
    await api.set_clock("2027-01-18T00:00:00")
    trial = await customer("ana", trial=True)
    await (await customer("paid", trial=True)).pay()
    await (await customer("left", trial=True)).CancelSubscription()
    await api.set_clock("2027-01-28T23:59:59")
    assert await audience.after("trial-warning") == []

    await api.set_clock("2027-01-30T00:00:00")
    async with stalled(deployment, "ana") as held_up:
        first = asyncio.create_task(audience.worker.sweep("trial-warning"))
        await held_up(1)
        second = asyncio.create_task(audience.worker.sweep("trial-warning"))
        await held_up(2)
    runs = await first, await second
    assert [(run.changed, run.failed) for run in runs] == [(1, 0), (0, 0)]
    assert await audience.told() == ["ana"]

    await trial.ExtendTrial(trial_ends_at=at("2027-02-10T00:00:00"))
    assert await audience.after("trial-warning") == []
    await api.set_clock("2027-02-07T00:00:00")
    assert await audience.after("trial-warning") == ["ana"]
    warnings = await api.events("ana", "trial.warning_sent")
    assert [each.data["trial_ends_at"][:10] for each in warnings] == ["2027-02-01", "2027-02-10"]

    await trial.ExtendTrial(trial_ends_at=at("2027-02-20T00:00:00"))
    await api.set_clock("2027-02-20T00:00:00")
    assert await audience.after("trial-warning") == [], "it is too late to warn"


async def test_dunning_that_was_down_until_day_six_sends_only_the_latest_notice(
    api, audience, customer
):
    await api.set_clock(day(-1))
    await (await customer("lapsed")).pay(succeeded=False)
    await api.set_clock(day(0))
    await (await customer("ana")).pay(succeeded=False)

    await api.set_clock(day(6))

    assert await audience.after("dunning") == ["ana"]
    assert await audience.after("dunning") == []
    assert await dunning_days(api, "ana") == [5]


async def test_dunning_names_add_ons_bought_apart_and_mails_nothing_for_a_metered_price(
    deployment, api, owner, audience, customer
):
    catalog = seat_catalog()
    catalog["add_ons"]["boost"]["name"] = "Turbo Boost"
    await deployment.apply(catalog)
    for name, add_ons in (("ana", '{"boost": 2}'), ("metered", "{}")):
        await (await customer(name)).pay(succeeded=False)
        await owner.execute(
            "UPDATE quotum.subscriptions SET plan = '', plan_version = NULL,"
            " add_ons = $2::text::jsonb WHERE tenant_id = $1",
            name,
            add_ons,
        )
    await api.set_clock(day(1))

    await audience.worker.sweep("dunning")
    await audience.worker.idle()

    [mail] = audience.mailbox.received
    assert mail["To"] == "ana@example.com"
    assert "Turbo Boost" in mail.get_body().get_content()
    assert len(audience.partner.received) == 2


async def test_dunning_keeps_to_the_policys_days_and_starts_over_for_new_arrears(
    deployment, api, audience, customer
):
    await set_policy(deployment, dunning_days=[2, 4])
    held = await customer("ana")
    await held.pay(succeeded=False)

    for moment, told in (
        (day(2, seconds=-1), []),
        (day(2), ["ana"]),
        (day(3), []),
        (day(4), ["ana"]),
    ):
        await api.set_clock(moment)
        assert await audience.after("dunning") == told, moment
    await held.pay()
    await api.set_clock(day(30))
    await held.pay(succeeded=False)
    await set_policy(deployment, dunning_days=[2, 4], send_emails=False)
    await api.set_clock(day(32))
    await audience.worker.sweep("dunning")
    await audience.worker.idle()

    assert await dunning_days(api, "ana") == [2, 4, 2]
    assert (len(audience.partner.received), audience.mailbox.received) == (1, [])
