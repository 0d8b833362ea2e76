"""ListEntities, and what support sees of entities and budgets."""

import base64
import re

import pytest

from quotum.limits.usage import explaining
from tests.support.api import fails
from tests.support.console import console_at
from tests.support.pricing import price_list


async def listed(api, tenant, dimension="member_credits", page_size=100):
    found, token = [], ""
    while True:
        page = await api.ListEntities(
            tenant_id=tenant, dimension=dimension, page_size=page_size, page_token=token
        )
        found += [(each.entity, each.used) for each in page.quotas]
        if not (token := page.next_page_token):
            return found


async def use(api, tenant, **credits):
    for member, quantity in credits.items():
        assert (await api.consume(tenant, by={"member": member}, credits=quantity)).allowed


async def budget(api, tenant, limit, entity="", dimension="member_credits"):
    await api.SetBudget(tenant_id=tenant, dimension=dimension, entity=entity, limit=limit)


async def test_the_fullest_share_of_its_own_limit_comes_first_on_any_size_of_page(api, team):
    await use(api, team, ana=90, bo=500, cy=500, di=10, ed=600, fay=3, gil=1)
    await budget(api, team, 100, "ana")
    await budget(api, team, 30, "di")
    await budget(api, team, 0, "gil")
    await budget(api, team, 5, "idle")
    await api.override(team, "LIMIT", "member_credits", unlimited=True, entity="ed")

    for size in 1, 3, 100:
        assert await listed(api, team, page_size=size) == [
            *[("gil", 1), ("ana", 90), ("cy", 500), ("bo", 500), ("di", 10), ("fay", 3)],
            *[("ed", 600), ("idle", 0)],
        ]


async def test_with_no_limit_or_one_of_nothing_the_greatest_use_comes_first(api, pro):
    await use(api, pro, ana=1, bo=3, cy=2)
    assert await listed(api, pro, page_size=1) == [("bo", 3), ("cy", 2), ("ana", 1)]

    await budget(api, pro, 0)
    await budget(api, pro, 10, "bo")
    assert await listed(api, pro, page_size=1) == [("cy", 2), ("ana", 1), ("bo", 3)]


async def test_only_open_windows_are_listed(api, free):
    await use(api, free, ana=2, bo=1)
    await api.set_clock("2030-03-10")
    await api.subscribe(free, "team")
    await use(api, free, bo=7)
    assert await listed(api, free) == [("bo", 7)]

    await api.set_clock("2030-04-10")
    assert await listed(api, free) == []


@pytest.mark.parametrize(
    ("window", "later"),
    [({"rolling": "1h"}, [("bo", 4), ("ana", 2)]), ({"session": "1h"}, [("bo", 4)]), ("hour", [])],
)
async def test_short_windows_are_listed_as_they_count(api, deployment, team, window, later):
    await deployment.apply(price_list(burst={"caps": "credits", "per": "member", "window": window}))
    await use(api, team, ana=3)
    await api.set_clock("2030-03-01T00:30")
    await use(api, team, ana=2, bo=4)
    assert await listed(api, team, "burst", 1) == [("ana", 5), ("bo", 4)]

    await api.set_clock("2030-03-01T01:05")
    assert await listed(api, team, "burst", 1) == later


async def test_a_bound_key_lists_a_stock_less_its_overdue_reservations(api, team, pro):
    await api.consume(team, by={"workspace": "design"}, projects=2)
    await api.reserve(team, by={"workspace": "sales"}, projects=5)
    reader = await api.new_key("read", tenant=team)
    assert await listed(reader, team, "workspace_projects") == [("sales", 5), ("design", 2)]

    await api.set_clock("2030-03-01T00:02")
    assert await listed(reader, team, "workspace_projects") == [("design", 2)]
    assert await listed(api, pro, "workspace_projects") == []


@pytest.mark.usefixtures("each_transport")
async def test_a_bound_key_reaches_no_other_tenants_entities(api, team, pro):
    bound = await api.new_key("read", "budget", tenant=pro)

    with fails("PERMISSION_DENIED", "OTHER_TENANT"):
        await listed(bound, team)
    with fails("PERMISSION_DENIED", "OTHER_TENANT"):
        await budget(bound, team, 1, "ana")
    with fails("PERMISSION_DENIED", "MISSING_SCOPE"):
        await bound.EraseEntity(tenant_id=pro, kind="member", entity="ana")
    theirs = (await api.GetEntitlements(tenant_id=team)).subscription_id
    with fails("NOT_FOUND", "SUBSCRIPTION_NOT_FOUND"):
        await api.override(pro, "LIMIT", "projects", limit=1, subscription_id=theirs)


async def test_bad_input_is_refused_and_an_id_is_only_text(api, team):
    longest = "'\"\\,(){}%<b>é".ljust(255, "😀")
    await use(api, team, **{longest: 2, "NULL": 1})
    assert await listed(api, team, page_size=1) == [(longest, 2), ("NULL", 1)]

    with fails("INVALID_ARGUMENT", saying="255"):
        await use(api, team, **{longest + "x": 1})
    with fails("INVALID_ARGUMENT", "TOO_MANY_ENTITIES", "16"):
        await api.consume(team, by={f"kind{n}": "a" for n in range(17)}, credits=1)
    with fails("INVALID_ARGUMENT", "NOT_COUNTED_PER_ENTITY"):
        await listed(api, team, "credits")
    with fails("INVALID_ARGUMENT", "COUNTED_PER_ENTITY"):
        await api.SetUsage(tenant_id=team, dimension="member_credits", used=0, reason="reset")
    with fails("INVALID_ARGUMENT", "INVALID_PAGE_TOKEN"):
        token = base64.urlsafe_b64encode(b'["NaN", "1", ""]').decode()
        await api.ListEntities(tenant_id=team, dimension="member_credits", page_token=token)


async def test_explain_shows_budgets_and_a_bounded_part_of_the_entities(api, team, monkeypatch):
    monkeypatch.setattr(explaining, "MAX_ADJUSTMENTS", 2)
    await budget(api, team, 50, dimension="credits")
    await api.override(team, "LIMIT", "member_credits", limit=20, entity="ana")
    await budget(api, team, 5, "bo")
    await use(api, team, ana=8)

    found = await api.ExplainTenant(tenant_id=team)

    credits = found.limits[0]
    assert (credits.binding_cap.is_budget, credits.binding_cap.usable) == (True, "42")
    assert (credits.sources[-1].kind, credits.sources[-1].units) == ("budget", 50)
    assert [(c.per, c.limit) for c in found.entity_caps] == [("member", 1500), ("workspace", 10)]
    assert [(each.dimension, each.limit) for each in found.budgets] == [("credits", 50)]
    assert ([each.entity for each in found.overrides], found.is_truncated) == (["ana"], True)
    assert "ana" in [each.entity for each in found.entries[0].postings]
    windows = (await api.ListUsage(tenant_id=team)).windows
    assert "member_credits" not in [each.dimension for each in windows]


async def test_each_member_near_a_limit_is_listed_as_such(api, team):
    await budget(api, team, 10)
    await use(api, team, ana=10, bo=9, cy=1)

    async with console_at(api.replica.http_url, api.key) as console:
        page = (await console.get("/console/near-limits")).text

    assert re.findall(r"member_credits of (\w+)", page) == ["bo", "ana"]


async def test_a_page_reads_only_its_own_entities(api, team, owner):
    use = {"tenant_id": team, "items": [{"dimension": "credits", "quantity": 1}]}
    named = ({"idempotency_key": str(n), "entities": {"member": f"m{n}"}} for n in range(400))
    await api.BatchCheckAndConsume(requests=[use | each for each in named])
    read = "SELECT pg_stat_get_xact_tuples_returned('quotum.counters_pkey'::regclass)"
    page = "SELECT * FROM quotum.fullest_entities($1, 'member_credits', 1e79, 1e79, '', 5, $2)"

    async with owner.transaction():
        before = await owner.fetchval(read)
        now = await owner.fetchval("SELECT quotum.business_time()")
        assert len(await owner.fetch(page, team, now)) == 5
        assert await owner.fetchval(read) - before < 100
