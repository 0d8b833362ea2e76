import csv
import io
import json
import re
from urllib.parse import urlencode

from quotum.accounts.events.model import EventType
from quotum.accounts.events.search import EventFilter, find_events
from quotum.accounts.tenants.search import find_tenants
from quotum.base.caller import Caller
from quotum.web import console as package
from quotum.web.console import lists
from tests.support.api import at
from tests.support.console import links


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


async def test_the_list_of_tenants_shows_a_subscription_that_grants_nothing(api, console):
    tenant = await api.new_tenant()
    held = await api.subscribe(tenant, "pro")
    await api.PauseSubscription(tenant_id=tenant, subscription_id=held.id, reason="Asked")

    assert ">Paused<" in (await console.get("/console/tenants")).text


async def test_names_stay_text_in_pages_and_spreadsheets_and_any_id_has_a_page(api, console):
    names = ["=1+1", " +1", "-1", "@A1", "\uff1d1", '<i>"x";=1;"@2;a-b</i>']
    for number, name in enumerate(names):
        await api.new_tenant(id=f"../{number}?#&", name=name)

    page = await console.get("/console/tenants")
    exported = rows_of(await console.get("/console/tenants?format=csv"))
    its_own = await console.get(links(page, "tenant")[-1])

    assert [row["name"] for row in exported] == [
        *(f"'{name}" for name in names[:-1]),
        """<i>"x";'=1;'"@2;a-b</i>""",
    ]
    await api.override(
        "../0?#&", "FEATURE", "support", value={"string_value": ";=1"}, reason="a\n=1"
    )
    event = rows_of(await console.get("/console/events?format=csv"))[0]
    assert (event["reason"], json.loads(event["data"])["value"]) == ("a\n'=1", ";'=1")
    assert "<h1>&lt;i&gt;" in its_own.text
    assert "<i>" not in page.text + its_own.text


async def test_search_and_its_export_find_the_same_tenants(api, console):
    await api.new_tenant(id="t1", name="Ipê Roxo", email="Pay@ipe.test", stripe_customer_id="cus_1")
    await api.new_tenant(id="t2", name="Roxo_100%")
    await api.new_tenant(id="t3", name="D'Água & Fogo\\ 株式会社 Ltda")
    cases = {"IPE r": [1], "rôxo": [2, 1], "pay@": [1], "cus_1": [1], "t": [1, 2, 3], "%": [2]}
    cases |= {"ltda": [3], "td gua": [3], "d'a": [3], "' & \\": [3], "go\\": [3], "会社": [3]}
    cases |= {"x": [1, 2], "pe.te": [1], "oxo ltda": [], "roxo z": [], "_": [2], "!:*|(": []}

    for query, numbers in cases.items():
        path, ids = f"/console/tenants?{urlencode({'query': query})}", [f"t{n}" for n in numbers]
        assert [each[-2:] for each in links(await console.get(path), "tenant")] == ids, query
        exported = rows_of(await console.get(f"{path}&format=csv"))
        assert [row["id"] for row in exported] == sorted(ids)


async def test_paging_keeps_the_filter_and_an_export_holds_every_page(
    companies, console, monkeypatch
):
    monkeypatch.setattr(lists, "PAGE_SIZE", 3)
    monkeypatch.setattr(lists, "EXPORT_PAGE_SIZE", 3)
    path = "/console/orders?tenant=fernhill&status=paid"

    first = await console.get(path)
    second = await console.get(next(each for each in links(first, "orders") if "after=" in each))
    exported = rows_of(await console.get(f"{path}&format=csv"))

    shown = [each.rpartition("=")[2] for page in (first, second) for each in links(page, "order")]
    assert shown == [row["id"] for row in exported]
    assert sorted(row["total"] for row in exported) == ["149.00", "178.20", "424.65", "544.00"]


async def test_every_list_exports_and_none_ignores_a_parameter(companies, console):
    lists = [f"{name}?tenant=fernhill" for name in ("events", "subscriptions", "sales", "orders")]
    others = "tenants near-limits past-due events deliveries parked batches catalog"
    for path in (*lists, *(f"{name}?after=" for name in others.split())):
        assert rows_of(await console.get(f"/console/{path}&format=csv")), path
        for bad, saying in (("hue=red", "no filter"), ("format=xml", "csv"), ("a=&a=", "twice")):
            refused = await console.get(f"/console/{path}&{bad}")
            assert (refused.status_code, saying in refused.text) == (400, True), (path, bad)


async def test_the_audit_trail_filters_and_pages(api, console, monkeypatch):
    monkeypatch.setattr(lists, "EXPORT_PAGE_SIZE", 1)
    made = await api.CreateApiKey(name="Night shift", scopes=["admin"])
    night = api.using(made.key)
    for day, who, tenant in (("01", api, "a"), ("02", night, "b"), ("03", night, "c")):
        await api.set_clock(f"2028-03-{day}T23:59:59")
        await who.new_tenant(id=tenant)
        await api.grant(tenant, "api_calls", 1)

    for query, expected in {
        "type=tenant.created": "ct bt at",
        "actor=night+SHIFT": "ct bt",
        f"actor={made.key_id}&to=2028-03-02": "bt",
        f"actor=key:{made.key_id}&type=grant.created": "",
        "from=2028-03-02&to=2028-03-02": "bg bt",
        "tenant=b": "bg bt",
        "tenant=b&actor=Night+shift&from=2028-03-02&to=2028-03-02": "bt",
        "tenant=b&type=grant.created": "bg",
        "tenant=b&from=2028-03-03": "",
        "tenant=b&to=2028-03-01": "",
        "actor=nobody": "",
    }.items():
        rows = rows_of(await console.get(f"/console/events?{query}&format=csv"))
        assert [row["tenant_id"] + row["type"][0] for row in rows] == expected.split(), query
    for bad in (
        "type=x",
        "from=soon",
        "to=9999-12-31",
        "from=2028-01-02&to=2028-01-01",
        "actor=%00",
    ):
        assert (await console.get(f"/console/events?{bad}")).status_code == 400, bad


async def test_near_a_limit_lists_a_lost_plan_once_and_only_while_it_matters(api, console):
    held = {}
    for tenant, projects in (("paused", 3), ("canceled", 3), ("resumed", 3), ("small", 1)):
        await api.new_tenant(id=tenant)
        await api.consume(tenant, projects=projects)
        held[tenant] = (await api.subscribe(tenant, "pro")).id
        await api.consume(tenant, projects=1)
        await api.PauseSubscription(tenant_id=tenant, subscription_id=held[tenant], reason="Asked")
    await api.CancelSubscription(
        tenant_id="canceled", subscription_id=held["canceled"], reason="Asked"
    )
    await api.ResumeSubscription(
        tenant_id="resumed", subscription_id=held["resumed"], reason="Asked"
    )

    near = rows_of(await console.get("/console/near-limits?format=csv"))

    assert [(row["tenant_id"], row["used"], row["limit"], row["cause"]) for row in near] == [
        ("canceled", "4", "3", "subscription.canceled"),
        ("paused", "4", "3", "subscription.paused"),
    ]


async def test_each_count_of_the_overview_leads_to_what_it_counts(companies, console):
    overview = await console.get("/console")
    counts = re.findall(r'<a class="card.*?" href="(.*?)">.*?<strong>(\d+)', overview.text)

    assert len(counts) == 5
    for path, count in counts:
        exported = await console.get(f"{path}{'&' if '?' in path else '?'}format=csv")
        assert len(rows_of(exported)) == int(count), path


async def test_filters_and_searches_keep_to_their_indexes(api, owner):
    await owner.execute(
        """
        INSERT INTO quotum.tenants
        SELECT n, 'The company ' || md5(n::text), '', 'UTC', 'en', NULL, '', '', now()
        FROM generate_series(1, 600) AS n;
        INSERT INTO quotum.billing_events
            (tenant_id, type, actor, correlation_id, occurred_at, data)
        SELECT n, 'quota.low', 'app', '', now(), '{}' FROM generate_series(1, 600) AS n;
        ANALYZE quotum.tenants, quotum.billing_events
        """
    )
    read = """
        SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
        WHERE relname ~ '^(tenants|billing_events)' AND relnamespace = 'quotum'::regnamespace
    """
    low = [EventType.QUOTA_LOW]

    async with api.replica.backend.database.reading(Caller("test")) as tx:
        before = await tx.value(read)
        assert [each.id for each in await find_tenants(tx, "a4238a0b", 5)] == ["1"]
        for wanted, found in (
            (EventFilter(), 5),
            (EventFilter(actor="app"), 5),
            (EventFilter(types=low, actor="cli"), 0),
            (EventFilter(types=[EventType.PACK_PARKED]), 0),
            (EventFilter(before=at("2001-01-01")), 0),
        ):
            assert len((await find_events(tx, wanted, 5, "")).items) == found
            assert 0 < await tx.value(read) - before < 100, wanted


async def test_near_a_limit_lists_a_quota_once_and_only_while_it_is_near(api, console):
    for tenant in ("full", "raised", "released", "reset"):
        await api.new_tenant(id=tenant)
    await api.consume("reset", api_calls=90)
    await api.set_clock("2027-02-02")
    for tenant, quantity in (("full", 85), ("full", 15), ("raised", 90)):
        await api.consume(tenant, api_calls=quantity)
    await api.grant("raised", "api_calls", 100)
    await api.consume("released", projects=3)
    await api.release("released", projects=2)

    near = rows_of(await console.get("/console/near-limits?format=csv"))

    assert [(row["tenant_id"], row["level"]) for row in near] == [("full", "exhausted")]


async def test_a_tenant_with_a_grant_to_spend_is_not_called_over_its_limit(api, console):
    tenant = await api.new_tenant()
    await api.SetUsage(tenant_id=tenant, dimension="api_calls", used=150, reason="Found")
    assert "Over the limit" in (await console.get(f"/console/tenant?tenant={tenant}")).text

    await api.grant(tenant, "api_calls", 10)

    shown = (await console.get(f"/console/tenant?tenant={tenant}")).text
    assert "10 left" in shown
    assert "Over the limit" not in shown


async def test_no_parameter_makes_a_page_fail(api, console):
    tenant = await api.new_tenant()
    names = ("id", "query", "after", "status", "state", "type", "chart", "customer_id", "done")

    for path in [each.path for each in package.routes if "{" not in each.path]:
        for bad in ({"tenant": "\0"}, {"after": "e30"}, dict.fromkeys(names, "\0")):
            answer = await console.get(path, params={"tenant": tenant, **bad})
            if "no filter" in answer.text:  # So that the value itself is looked at.
                known = re.findall(r"\w+", answer.text.partition("filters are:")[2].split(".")[0])
                kept = {
                    n: v for n, v in {"tenant": tenant, **bad}.items() if n in (*known, "after")
                }
                answer = await console.get(path, params=kept)
            assert answer.status_code < 500, (path, bad)
    assert (await console.get("/console/nothing")).status_code == 404
    assert (await console.post("/console/grant", content=b"a" * 70_000)).status_code == 400


async def test_the_demo_data_gives_the_workers_nowhere_to_call(companies, console, owner):
    (batch,) = links(await console.get("/console/batches?state=failed"), "batch")

    assert (await console.submit(batch, action="retry")).status_code == 422
    for reachable in (
        "outbox WHERE status = 'pending' AND kind <> 'replay'",
        "webhook_endpoints WHERE disabled_reason IS NULL OR url NOT LIKE 'http://127.0.0.1:%'",
        "tenants WHERE email || stripe_customer_id || asaas_customer_id <> ''",
        "customers WHERE email <> ''",
        "cost_batches WHERE customer_id <> '' OR state = 'pending'",
    ):
        assert not await owner.fetch(f"SELECT * FROM quotum.{reachable}")
