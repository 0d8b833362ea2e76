from datetime import timedelta

import pytest

from tests.limits.leases.conftest import START
from tests.support.api import at, fails, when
from tests.support.pricing import price_list


async def counted(api, tenant, dimension, by=None):
    quota = await api.quota(tenant, dimension, by)
    return quota.used, quota.reserved


async def reported(owner, dimension):
    usage = "SELECT sum(amount) FROM quotum.postings WHERE dimension = $1 AND operation = 'settle'"
    return await owner.fetchval(usage, dimension) or 0


async def test_a_block_is_counted_at_once_refilled_by_reports_and_given_back(api, pro):
    opened = await api.renew(pro, "a", "calls", wanted=100)
    assert (opened.ceiling, opened.seconds, opened.quotas[0].used) == (100, 5, 101)

    assert (await api.renew(pro, "a", "calls", used=60, wanted=100)).ceiling == 160
    assert await counted(api, pro, "calls") == (161, 100)

    await api.renew(pro, "a", "calls", used=70)
    assert await counted(api, pro, "calls") == (71, 0)


async def test_repeated_and_delayed_calls_have_no_further_effect(api, pro):
    await api.renew(pro, "a", "calls", wanted=100)
    for used in (60, 60, 10):
        assert (await api.renew(pro, "a", "calls", used=used, wanted=100)).ceiling == 160
    for lease_id, used, wanted in (
        ("a", 70, 0),
        ("a", 70, 0),
        ("a", 60, 9),
        ("b", 0, 0),
        ("b", 0, 9),
    ):
        assert (await api.renew(pro, lease_id, "calls", used=used, wanted=wanted)).seconds == 0

    assert await counted(api, pro, "calls") == (71, 0)


async def test_one_call_that_names_a_lease_twice_counts_it_once(api, pro):
    lease = {"tenant_id": pro, "id": "a", "dimension": "calls", "wanted": 100}

    answer = await api.RenewLeases(holder="test", leases=[lease, lease])

    assert [each.ceiling for each in answer.terms] == [100, 100]
    assert await counted(api, pro, "calls") == (101, 100)


async def test_a_report_of_more_than_was_leased_is_refused(api, pro):
    await api.renew(pro, "a", "calls", wanted=100)

    for lease_id, used in (("a", 101), ("unknown", 1)):
        refused = await api.renew(pro, lease_id, "calls", used=used)
        assert refused.error.reason == "REPORT_EXCEEDS_LEASE"
    assert (await api.renew(pro, "a", "calls", used=-1)).error.reason == "INVALID_QUANTITY"
    assert await counted(api, pro, "calls") == (101, 100)


async def test_a_block_is_a_tenth_of_the_room_before_the_next_warning(api, pro):
    assert (await api.renew(pro, "a", "calls", wanted=10**9)).ceiling == 799

    await api.consume(pro, calls=7150)

    assert (await api.renew(pro, "b", "calls", wanted=5)).ceiling == 0
    assert (await api.renew(pro, "a", "calls", used=9, wanted=5)).seconds == 0


@pytest.mark.parametrize("dimension", ["projects", "requests", "daily_credits", "no_such"])
async def test_stocks_rolling_windows_and_caps_get_no_block(api, pro, dimension):
    await api.override(pro, "LIMIT", "projects", limit=10_000)
    await api.consume(pro, projects=1, requests=1)

    term = await api.renew(pro, "a", dimension, wanted=10)

    assert (term.ceiling, term.seconds) == (0, 0)


async def test_an_action_holds_its_pool_and_its_members_cap(api, pro, owner):
    ana = {"member": "ana"}
    await api.override(pro, "LIMIT", "member_credits", limit=5004, entity="ana")

    assert (await api.renew(pro, "a", "images", wanted=500, by=ana)).ceiling == 99
    assert await counted(api, pro, "member_credits", ana) == (400, 396)
    await api.renew(pro, "a", "images", used=10, wanted=50, by=ana)
    await api.renew(pro, "a", "images", used=12, by={"member": "bo"})

    assert await counted(api, pro, "member_credits", ana) == (52, 0)
    assert await counted(api, pro, "credits") == (52, 0)


async def test_a_change_of_rights_recalls_a_lease_and_its_last_report_counts(api, pro):
    await api.renew(pro, "a", "calls", wanted=100)
    await api.override(pro, "LIMIT", "calls", limit=20)

    assert (await api.renew(pro, "a", "calls", used=30, wanted=100)).seconds == 0
    await api.renew(pro, "a", "calls", used=35)

    assert await counted(api, pro, "calls") == (36, 0)
    assert len(await api.events(pro, "quota.exhausted")) == 1


async def test_a_term_ends_with_its_window_and_the_report_stays_there(api, pro):
    await api.set_clock("2030-03-10T23:59:58")
    assert (await api.renew(pro, "a", "calls", wanted=100)).seconds == 2
    await api.set_clock("2030-03-11T00:00:01")
    await api.consume(pro, calls=1)

    assert (await api.renew(pro, "a", "calls", used=40, wanted=100)).seconds == 0
    await api.renew(pro, "a", "calls", used=40)

    windows = (await api.ListUsage(tenant_id=pro, dimension="calls")).windows
    assert [each.used for each in windows] == [1, 41]


async def test_a_metered_lease_ends_with_the_billing_period(api, deployment, owner):
    catalog = price_list()
    catalog["dimensions"]["minutes"]["window"] = "year"
    catalog["dimensions"]["seconds"] = catalog["dimensions"].pop("minutes")
    catalog["dimensions"]["minutes"] = {"kind": "flow", "window": "billing_period"}
    for plan in (catalog["plans"]["pro"], catalog["plans"]["team"]):
        plan["limits"]["seconds"] = 5000
        for key in ("included", "included_per_seat", "overage"):
            plan.pop(key, None)
    catalog["dimensions"]["seconds"]["meter"] = {"event_name": "seconds"}
    await deployment.apply(catalog)
    tenant, renewal = await api.new_tenant("pro"), at("2030-04-10T12:00")
    await api.set_clock(renewal - timedelta(seconds=1))
    await api.consume(tenant, seconds=1)

    assert (await api.renew(tenant, "a", "seconds", wanted=100)).seconds == 1
    await api.set_clock(renewal + timedelta(seconds=1))
    await api.renew(tenant, "a", "seconds", used=40)

    assert await owner.fetchval("SELECT max(occurred_at) FROM quotum.ledger") < renewal


async def test_a_denial_for_want_of_a_leased_block_says_when_to_retry(api, pro):
    await api.renew(pro, "a", "calls", wanted=100)

    denied = await api.consume(pro, calls=9950)

    assert when(denied.retry_at) == START + timedelta(seconds=2)


async def test_a_grant_drawn_beside_an_idle_lease_is_restored(api, pro):
    await api.grant(pro, "calls", 500)
    await api.renew(pro, "a", "calls", wanted=100)
    await api.consume(pro, calls=9950)

    await api.renew(pro, "a", "calls", used=10)

    assert (await api.ListGrants(tenant_id=pro)).grants[0].remaining == 500


async def test_prepaid_units_drawn_beside_an_idle_lease_are_restored(api, pro):
    await api.grant(pro, "minutes", 30, prepaid=True)
    await api.renew(pro, "a", "minutes", wanted=90)
    await api.consume(pro, minutes=950)

    await api.renew(pro, "a", "minutes", used=10)

    assert (await api.ListGrants(tenant_id=pro)).grants[0].remaining == 30


async def test_a_dead_holders_block_stays_counted_but_uses_nothing_included(api, pro, owner):
    await api.renew(pro, "a", "minutes", wanted=90)
    await api.renew(pro, "a", "minutes", used=9, wanted=90)
    await api.set_clock(START + timedelta(minutes=2))
    assert await counted(api, pro, "minutes") == (100, 0)

    await api.grant(pro, "minutes", 30, prepaid=True)
    await api.consume(pro, minutes=990)

    assert await counted(api, pro, "minutes") == (1090, 0)
    assert (await api.ListGrants(tenant_id=pro)).grants[0].remaining == 30
    assert (await api.GetEntitlements(tenant_id=pro)).overage.amount_minor == 0
    billable = "SELECT sum(quantity) FROM quotum.metered_entries($1, 0, 1e9::bigint)"
    assert await owner.fetchval(billable, pro) == 1000


@pytest.mark.parametrize(("corrected_to", "left"), [(None, 31), (1, 1)])
async def test_a_holder_that_returns_after_the_lapse_still_reports(
    api, pro, owner, corrected_to, left
):
    await api.renew(pro, "a", "calls", wanted=100)
    await api.set_clock(START + timedelta(minutes=2))
    if corrected_to:
        await api.SetUsage(tenant_id=pro, dimension="calls", used=corrected_to, reason="dead")

    assert (await api.renew(pro, "a", "calls", used=30, wanted=100)).seconds == 0
    await api.renew(pro, "a", "calls", used=30)

    assert await counted(api, pro, "calls") == (left, 0)
    assert await reported(owner, "calls") == 30


@pytest.mark.parametrize("has_prepaid", [False, True])
async def test_a_late_report_is_billed_neither_past_a_spend_cap_nor_beside_prepaid_units(
    api, pro, owner, has_prepaid
):
    await api.renew(pro, "a", "minutes", wanted=90)
    await api.set_clock(START + timedelta(minutes=2))
    await api.SetSpendCap(tenant_id=pro, amount_minor=200)
    if has_prepaid:
        await api.grant(pro, "minutes", 500, prepaid=True)
    await api.consume(pro, minutes=989)

    await api.renew(pro, "a", "minutes", used=80)

    overage = (await api.GetEntitlements(tenant_id=pro)).overage.amount_minor
    assert (await reported(owner, "minutes"), overage) == ((10, 0) if has_prepaid else (30, 200))
    assert await counted(api, pro, "minutes") == (1070, 0)


async def test_a_dead_holders_block_takes_no_included_units_from_what_rolls_over(api, deployment):
    catalog = price_list()
    catalog["plans"]["pro"]["limits"]["minutes"] = 5000
    catalog["plans"]["pro"]["included"]["minutes"] = 1000
    catalog["plans"]["pro"]["rollover"]["minutes"] = {"windows": 1}
    await deployment.apply(catalog)
    tenant = await api.new_tenant("pro")
    await api.consume(tenant, minutes=1)
    assert (await api.renew(tenant, "a", "minutes", wanted=90)).ceiling == 90
    await api.set_clock("2030-04-11T00:00")
    before_any_write = await api.remaining(tenant, "minutes")

    await api.consume(tenant, minutes=1999)

    assert (await api.GetEntitlements(tenant_id=tenant)).overage.amount_minor == 0
    assert before_any_write == 5999


async def test_a_block_lies_within_what_is_included_or_beyond_it(api, pro):
    assert (await api.renew(pro, "a", "minutes", wanted=10**6)).ceiling == 99
    await api.consume(pro, minutes=1000)

    assert (await api.renew(pro, "b", "minutes", wanted=10**6)).ceiling == 290


async def test_a_lease_is_neither_settled_nor_refunded_like_a_reservation(api, pro):
    await api.renew(pro, "a", "calls", wanted=100)

    with fails("NOT_FOUND"):
        await api.SettleReservation(tenant_id=pro, reservation_id="lease_a")
    with fails("NOT_FOUND"):
        await api.refund(pro, "lease_a")


async def test_erasing_a_member_leaves_its_lease_a_counter_to_go_back_to(api, pro, owner):
    await api.renew(pro, "a", "images", wanted=100, by={"member": "ana"})

    await api.EraseEntity(tenant_id=pro, kind="member", entity="ana")
    await api.renew(pro, "a", "images", used=2, by={"member": "ana"})

    assert await counted(api, pro, "credits") == (12, 0)
    assert "ana" not in await owner.fetchval(
        "SELECT concat(array_agg(r.postings::text), array_agg(l.postings::text))"
        " FROM quotum.reservations AS r, quotum.ledger AS l"
    )


@pytest.mark.usefixtures("each_transport")
async def test_a_bound_key_reaches_only_its_own_tenants_leases(api, pro):
    bound = await api.new_key("consume", tenant=await api.new_tenant())

    assert (await bound.renew(pro, "a", "calls", wanted=100)).error.code == 7
    assert await counted(api, pro, "calls") == (1, 0)
