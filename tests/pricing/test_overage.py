"""What pays on a metered dimension, and the spend cap."""

import asyncio

import asyncpg
import pytest

from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.admin.audit.rehearsing import checked, finding
from tests.support.api import at, fails, items, when
from tests.support.console import console_at
from tests.support.pricing import price_list
from tests.support.processes import quotum


async def left(api, tenant):
    return [grant.remaining for grant in (await api.ListGrants(tenant_id=tenant)).grants]


async def prepaid_in_ledger(owner):
    return await owner.fetchval("SELECT coalesce(sum(prepaid), 0) FROM quotum.postings")


@pytest.fixture
async def prepaid(api, pro):
    await api.grant(pro, "minutes", 50, prepaid=True)
    return pro


async def test_prepaid_units_pay_after_the_included_and_before_overage(api, owner, prepaid):
    await api.grant(prepaid, "minutes", 7)

    await api.consume(prepaid, minutes=120)
    assert await left(api, prepaid) == [30, 7]
    await api.consume(prepaid, minutes=433)
    assert await left(api, prepaid) == [0, 4]
    assert await prepaid_in_ledger(owner) == 50


async def test_a_refund_comes_off_the_overage_first(api, owner, prepaid):
    await api.consume(prepaid, "a", minutes=150)
    await api.consume(prepaid, "b", minutes=30)

    await api.refund(prepaid, "a", minutes=20)
    assert await left(api, prepaid) == [0]
    await api.refund(prepaid, "b")
    assert await left(api, prepaid) == [20]
    assert await prepaid_in_ledger(owner) == 30


@pytest.mark.parametrize(("used", "remaining"), [(170, 0), (130, 20), (60, 50)])
async def test_a_settlement_keeps_only_the_prepaid_that_it_needs(
    api, owner, prepaid, used, remaining
):
    await api.settle(prepaid, await api.reserve(prepaid, minutes=200), minutes=used)

    assert await left(api, prepaid) == [remaining]
    assert await prepaid_in_ledger(owner) == 50 - remaining


async def test_a_pack_drawn_because_a_reservation_held_the_included_is_restored(
    api, owner, prepaid
):
    await api.reserve(prepaid, seconds=5, minutes=100)
    await api.consume(prepaid, minutes=40)
    assert await left(api, prepaid) == [10]

    await api.set_clock("2030-03-01T00:01")

    assert await left(api, prepaid) == [50]
    assert await prepaid_in_ledger(owner) == 0


async def test_a_pack_drawn_before_a_reservation_is_restored_if_its_end_frees_the_included(
    api, prepaid
):
    await api.consume(prepaid, "k", minutes=150)
    await api.set_clock("2030-03-01T00:01")
    reserved = await api.reserve(prepaid, minutes=30)
    await api.refund(prepaid, "k", minutes=30)

    await api.settle(prepaid, reserved, minutes=0)

    assert await left(api, prepaid) == [30]


@pytest.mark.parametrize(("used", "remaining"), [(50, [0, 0]), (0, [50, 0])])
async def test_a_settlement_never_turns_prepaid_use_into_overage(api, pro, used, remaining):
    await api.consume(pro, "k", minutes=130)
    await api.grant(pro, "minutes", 50, prepaid=True)
    reserved = await api.reserve(pro, minutes=70)
    await api.grant(pro, "minutes", 10, prepaid=True)
    await api.consume(pro, minutes=10)
    await api.refund(pro, "k", minutes=30)

    await api.settle(pro, reserved, minutes=used)

    assert await left(api, pro) == remaining
    assert (await api.GetEntitlements(tenant_id=pro)).overage.amount_minor == 0


async def test_what_is_prepaid_cannot_be_set_by_hand_unnoticed(api, deployment, owner, prepaid):
    await api.consume(prepaid, minutes=120)
    await api.reserve(prepaid, minutes=10)

    with pytest.raises(asyncpg.PostgresError, match="only a decision can spend a grant"):
        await owner.execute("UPDATE quotum.counters SET prepaid = 31")
    await owner.execute("UPDATE quotum.counters SET prepaid = NULL")

    (outcome,) = await checked(deployment, "enforcement.counters")
    finding(outcome, "0 is prepaid, and prepaid grants have paid for 30")


async def test_a_grant_drawn_because_a_reservation_held_a_cap_is_restored(api, free):
    await api.grant(free, "credits", 100)
    reserved = await api.reserve(free, credits=5)
    await api.consume(free, "k", credits=3)

    await api.settle(free, reserved, credits=1)

    assert await left(api, free) == [100]
    assert [await api.used(free, each) for each in ("credits", "daily_credits")] == [4, 4]
    await api.refund(free, "k")
    assert (await left(api, free), await api.remaining(free, "credits")) == ([100], 249)


async def test_a_members_reservation_restores_only_what_that_member_drew(api, deployment):
    cap = {"caps": "credits", "per": "member", "applies_to": "allowance"}
    await deployment.apply(price_list(member_credits=cap))
    tenant, ana, bo = await api.new_tenant("team"), {"member": "ana"}, {"member": "bo"}
    await api.grant(tenant, "credits", 100)
    reserved = await api.reserve(tenant, by=ana, credits=1000)
    await api.consume(tenant, by=ana, credits=5)
    await api.consume(tenant, by=bo, credits=30)

    await api.settle(tenant, reserved, credits=1)

    assert await left(api, tenant) == [70]
    assert [(await api.quota(tenant, "member_credits", by)).used for by in (ana, bo)] == [6, 0]


async def test_a_spend_cap_stops_overage_but_not_prepaid_or_recorded_use(api, pro):
    await api.SetSpendCap(tenant_id=pro, amount_minor=300)
    assert (await api.consume(pro, minutes=130)).allowed

    denied = await api.consume(pro, minutes=1)
    assert (denied.denial_reason, denied.upgrade_plan) == (pb.DENIAL_REASON_BUDGET_EXCEEDED, "")
    assert when(denied.retry_at) == at("2030-04-01")
    rights = await api.GetEntitlements(tenant_id=pro)
    assert (rights.overage.amount_minor, rights.overage.cap_minor) == (300, 300)

    await api.grant(pro, "minutes", 5, prepaid=True)
    assert (await api.consume(pro, minutes=5)).allowed
    await api.RecordUsage(tenant_id=pro, idempotency_key="k", items=items(minutes=9))
    assert (await api.GetEntitlements(tenant_id=pro)).overage.amount_minor == 390


async def test_a_key_sets_the_spend_cap_of_its_own_tenant_only(api, pro, free):
    bound = await api.new_key("budget", tenant=pro)
    await bound.SetSpendCap(tenant_id=pro, amount_minor=300)

    for other in (free, "nobody"):
        with fails("PERMISSION_DENIED", "OTHER_TENANT"):
            await bound.SetSpendCap(tenant_id=other, amount_minor=0)
    with fails("PERMISSION_DENIED", "OTHER_TENANT"):
        await (await api.new_key("budget", tenant=free)).SetSpendCap(tenant_id=pro)
    with fails("PERMISSION_DENIED", "MISSING_SCOPE"):
        await (await api.new_key("consume", "read", tenant=pro)).SetSpendCap(tenant_id=pro)
    with fails("NOT_FOUND", "TENANT_NOT_FOUND"):
        await api.SetSpendCap(tenant_id="nobody", amount_minor=0)
    with fails("INVALID_ARGUMENT", "INVALID_QUANTITY"):
        await bound.SetSpendCap(tenant_id=pro, amount_minor=-1)

    assert (await api.GetEntitlements(tenant_id=pro)).overage.cap_minor == 300
    assert await api.events(free, "spend_cap.set") == []


async def test_a_spend_cap_does_not_outlast_the_plan(api, pro):
    await api.SetSpendCap(tenant_id=pro, amount_minor=300)
    await api.consume(pro, minutes=130)

    rights = await api.GetEntitlements(tenant_id=pro)
    await api.CancelSubscription(tenant_id=pro, subscription_id=rights.subscription_id)

    assert (await api.consume(pro, minutes=1)).denial_reason == pb.DENIAL_REASON_NOT_IN_PLAN


async def test_dimensions_share_a_spend_cap_exactly(api, other_api, deployment):
    catalog = price_list(pages={"kind": "flow", "window": "day", "meter": {"event_name": "pages"}})
    catalog["plans"]["pro"]["limits"]["pages"] = "unlimited"
    catalog["plans"]["pro"]["overage"]["pages"] = {"amount_minor": 10, "per": 3, "currency": "USD"}
    await deployment.apply(catalog)
    tenant = await api.new_tenant("pro")
    await api.SetSpendCap(tenant_id=tenant, amount_minor=100)
    await api.consume(tenant, minutes=100, pages=3)
    await api.set_clock("2030-03-02")

    assert not (await api.consume(tenant, minutes=5, pages=13)).allowed
    assert (await api.consume(tenant, dry_run=True, minutes=5, pages=12)).allowed
    await api.reserve(tenant, minutes=2)
    answers = await asyncio.gather(
        *(
            (api, other_api)[n % 2].consume(tenant, **({"minutes": 1}, {"pages": 3})[n % 3 > 0])
            for n in range(30)
        )
    )
    assert sum(each.allowed for each in answers) == 7


async def test_a_denial_lists_the_packs_that_would_help(api, free):
    assert (await api.consume(free, images=2)).packs == ["credits_500"]
    assert (await api.consume(free, credits=506)).packs == []
    assert (await api.consume(free, large_tokens=1)).packs == []


async def test_support_sees_the_overage_the_cap_and_what_is_prepaid(api, deployment, pro):
    await api.SetSpendCap(tenant_id=pro, amount_minor=300)
    await api.consume(pro, minutes=112)
    for prepaid in (True, False):
        await api.grant(pro, "minutes", 50, prepaid=prepaid)

    found = await api.ExplainTenant(tenant_id=pro)
    printed = (await quotum("explain", pro, env=deployment.env)).succeeded()
    async with console_at(api.replica.http_url, api.key) as console:
        page = (await console.get(f"/console/tenant?tenant={pro}")).text
        catalog = (await console.get("/console/catalog")).text

    sources = [each for limit in found.limits for each in limit.sources if each.kind == "grant"]
    assert sorted(each.prepaid for each in sources) == [False, True]
    assert "Overage is $1.20 so far" in printed
    assert "The spend cap is $3.00." in printed
    assert printed.count("prepaid grant") == page.count("Prepaid grant") == 1
    assert all(each in page for each in ("$1.20, in the period to 1 Apr 2030", "$3.00"))
    assert all(each in catalog for each in ("500 credits", "$0.08 per 1"))


async def test_a_pack_of_a_stock_must_make_up_for_what_is_held_past_the_limit(
    api, deployment, free
):
    packs = {f"projects_{size}": {"grants": {"projects": size}} for size in (2, 3)}
    await deployment.apply(price_list() | {"packs": packs})
    await api.RecordUsage(tenant_id=free, idempotency_key="k", items=items(projects=5))

    assert (await api.consume(free, projects=1)).packs == ["projects_3"]
