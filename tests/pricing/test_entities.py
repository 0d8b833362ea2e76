"""Caps for each member or workspace, overrides for one, and the customer's own budgets."""

import asyncio
from datetime import date

from quotum_client.v1 import entitlement_service_pb2 as pb
from tests.support.api import at, fails, when
from tests.support.pricing import price_list

ANA, BO = {"member": "ana"}, {"member": "bo"}
DESIGN, SALES = {"workspace": "design"}, {"workspace": "sales"}


async def budget(api, tenant, dimension, limit, entity=""):
    await api.SetBudget(tenant_id=tenant, dimension=dimension, entity=entity, limit=limit)


async def test_a_use_counts_against_the_member_and_the_pool(api, team):
    answer = await api.consume(team, by=ANA, credits=1500)
    assert ("member_credits", "ana") in {(q.dimension, q.entity) for q in answer.related_quotas}

    assert (await api.consume(team, by=ANA, credits=1)).denied_dimension == "member_credits"
    assert (await api.consume(team, by=BO, credits=501)).denied_dimension == "credits"
    assert (await api.consume(team, by=BO, credits=500)).allowed
    assert (await api.quota(team, "member_credits", BO)).used == 500
    told = [(e.type, dict(e.data).get("entity")) for e in await api.events(team, "quota.exhausted")]
    assert told == [("quota.exhausted", "ana"), ("quota.exhausted", None)]


async def test_callers_on_two_servers_race_for_a_members_last_credit(api, other_api, team):
    await api.consume(team, by=ANA, credits=1499)

    answers = await asyncio.gather(
        *((api, other_api)[n % 2].consume(team, by=ANA, credits=1) for n in range(50))
    )

    assert sum(each.allowed for each in answers) == 1


async def test_a_member_must_be_named_where_a_limit_holds_for_each(api, deployment, team, pro):
    with fails("INVALID_ARGUMENT", "MISSING_ENTITY", "member_credits"):
        await api.consume(team, images=1)
    await budget(api, pro, "member_credits", 1, "ana")
    assert (await api.consume(pro, credits=2)).allowed

    await api.override(pro, "LIMIT", "member_credits", limit=5)
    with fails("INVALID_ARGUMENT", "MISSING_ENTITY"):
        await api.consume(pro, credits=1)
    await api.override(pro, "OBSERVE", "member_credits", observe=True)
    assert (await api.consume(pro, credits=1)).allowed

    optional = {"caps": "credits", "per": "member", "optional": True}
    await deployment.apply(price_list(member_credits=optional))
    assert (await api.consume(team, credits=1600)).allowed


async def test_an_unknown_kind_is_refused_with_the_nearest(api, team):
    with fails("INVALID_ARGUMENT", "UNKNOWN_ENTITY_KIND", "'member'"):
        await api.consume(team, by={"membre": "ana"}, credits=1)
    with fails("INVALID_ARGUMENT", "UNKNOWN_ENTITY_KIND", "'member'"):
        await api.GetEntitlements(tenant_id=team, entities={"membre": "ana"})


async def test_a_key_stands_for_its_entities_too(api, team):
    await api.consume(team, "k", by=ANA, credits=1)

    assert (await api.consume(team, "k", by=ANA, credits=1)).replayed
    with fails("ALREADY_EXISTS", "IDEMPOTENCY_KEY_REUSED"):
        await api.consume(team, "k", by=BO, credits=1)


async def test_a_budget_only_lowers(api, team):
    admin = await api.new_key("budget", tenant=team)
    await budget(admin, team, "member_credits", 100, "ana")
    await budget(admin, team, "member_credits", 9000, "bo")

    assert (await api.consume(team, by=ANA, credits=100)).allowed
    denied = await api.consume(team, by=ANA, credits=1)
    assert (denied.denial_reason, denied.upgrade_plan) == (pb.DENIAL_REASON_BUDGET_EXCEEDED, "")
    assert when(denied.retry_at) == at("2030-04-01")
    denied = await api.consume(team, by=BO, credits=1501)
    assert denied.denial_reason == pb.DENIAL_REASON_LIMIT_EXCEEDED

    await budget(admin, team, "member_credits", None, "ana")
    assert (await api.consume(team, by=ANA, credits=1)).allowed


async def test_a_budget_stops_grants_and_unlimited_use_too(api, pro):
    await api.grant(pro, "credits", 500)
    await budget(api, pro, "credits", 10)
    await budget(api, pro, "requests", 3)

    assert not (await api.consume(pro, images=3)).allowed
    quota = (await api.consume(pro, requests=2)).quotas[0]
    assert (quota.unlimited, quota.limit, quota.remaining) == (False, 3, 1)


async def test_the_level_goes_by_the_budget(api, pro):
    await budget(api, pro, "credits", 10)

    assert (await api.consume(pro, credits=9)).quotas[0].level == pb.USAGE_LEVEL_WARNING


async def test_an_override_for_one_member_comes_before_the_tenants(api, team):
    await api.override(team, "LIMIT", "member_credits", limit=10)
    await api.override(team, "LIMIT", "member_credits", limit=20, entity="ana")

    assert [(await api.quota(team, "member_credits", by)).limit for by in (ANA, BO)] == [20, 10]
    with fails("INVALID_ARGUMENT", "NOT_COUNTED_PER_ENTITY"):
        await api.override(team, "LIMIT", "credits", limit=20, entity="ana")


async def test_a_workspace_releases_only_its_own(api, team):
    await api.consume(team, by=DESIGN, projects=10)
    assert (await api.consume(team, by=DESIGN, projects=1)).denied_dimension == "workspace_projects"

    for other in (SALES, None):
        with fails("FAILED_PRECONDITION", "RELEASE_EXCEEDS_USAGE"):
            await api.release(team, by=other, projects=1)
    await api.release(team, by=DESIGN, projects=1)
    assert (await api.consume(team, by=DESIGN, projects=1)).allowed


async def test_what_was_made_with_no_workspace_is_released_with_none(api, pro):
    await api.consume(pro, projects=2)
    await api.SetUsage(tenant_id=pro, dimension="projects", used=3, reason="one was missed")
    await api.subscribe(pro, "team")
    await api.consume(pro, by=DESIGN, projects=1)

    assert (await api.release(pro, projects=3)).quotas[0].used == 1


async def test_a_lapse_and_a_refund_go_back_to_the_member(api, team):
    await api.consume(team, "k", by=ANA, images=5)
    await api.reserve(team, by=ANA, seconds=5, images=100)
    await api.set_clock("2030-03-01T00:01")

    assert (await api.quota(team, "member_credits", ANA)).used == 20
    await api.refund(team, "k", images=2)
    assert (await api.quota(team, "member_credits", ANA)).used == 12


async def test_an_override_ends_with_the_subscription_that_it_is_tied_to(api, free):
    contract = await api.subscribe(free, "pro", valid_until=date(2030, 3, 31).isoformat())
    await api.override(free, "LIMIT", "projects", limit=99, subscription_id=contract.id)
    assert (await api.consume(free, projects=50)).allowed

    await api.set_clock("2030-04-01")

    assert not (await api.consume(free, projects=1)).allowed
    assert not (await api.ListOverrides(tenant_id=free)).overrides


async def test_a_tied_override_can_be_deleted_while_its_subscription_is_paused(api, free):
    held = {"tenant_id": free, "subscription_id": (await api.subscribe(free, "pro")).id}
    await api.override(free, "LIMIT", "projects", limit=99, subscription_id=held["subscription_id"])
    await api.PauseSubscription(**held)

    await api.DeleteOverride(
        tenant_id=free, kind="OVERRIDE_KIND_LIMIT", name="projects", reason="x"
    )

    await api.ResumeSubscription(**held)
    assert await api.remaining(free, "projects") == 20


async def test_a_pack_is_usable_past_a_budget_on_a_cap_of_the_allowance(api, free):
    await api.consume(free, credits=5)
    await budget(api, free, "daily_credits", 1)
    assert (await api.consume(free, credits=3)).packs == ["credits_500"]

    await api.grant(free, "credits", 3)

    assert (await api.consume(free, credits=3)).allowed


async def test_a_counter_that_can_hold_no_more_does_not_blame_the_budget(api, pro):
    await api.consume(pro, requests=2**63 - 2)
    await api.SetBudget(tenant_id=pro, dimension="requests", limit=30)
    reasons = [(await api.consume(pro, requests=1)).denial_reason]
    await api.SetUsage(tenant_id=pro, dimension="requests", used=2**63 - 1, reason="a test")
    reasons.append((await api.consume(pro, requests=1)).denial_reason)

    assert reasons == [pb.DENIAL_REASON_BUDGET_EXCEEDED, pb.DENIAL_REASON_LIMIT_EXCEEDED]
