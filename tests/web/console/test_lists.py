import csv
import io
import json
from urllib.parse import urlencode

from quotum.web import console as package
from quotum.web.console import lists
from tests.support.console import links


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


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
    cases = {"IPE r": [1], "rôxo": [1, 2], "pay@": [1], "cus_1": [1], "t": [1, 2], "%": [], "x": []}

    for query, numbers in cases.items():
        path, ids = f"/console/tenants?{urlencode({'query': query})}", [f"t{n}" for n in numbers]
        assert [each[-2:] for each in links(await console.get(path), "tenant")] == ids, query
        assert [row["id"] for row in rows_of(await console.get(f"{path}&format=csv"))] == ids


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
    others = "tenants near-limits past-due events subscriptions deliveries parked batches catalog"
    for name in (*others.split(), "sales"):
        assert rows_of(await console.get(f"/console/{name}?tenant=fernhill&format=csv")), name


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
            assert answer.status_code < 500, (path, bad)
    assert (await console.get("/console/nothing")).status_code == 404
    assert (await console.post("/console/grant", content=b"a" * 70_000)).status_code == 400


async def test_the_demo_data_gives_the_workers_nowhere_to_call(companies, console, owner):
    (stuck,) = links(await console.get("/console"), "batches")
    (batch,) = links(await console.get(stuck), "batch")

    assert (await console.submit(batch, action="retry")).status_code == 422
    for reachable in (
        "outbox WHERE status = 'pending' AND kind <> 'replay'",
        "webhook_endpoints WHERE disabled_reason IS NULL OR url NOT LIKE 'http://127.0.0.1:%'",
        "tenants WHERE email || stripe_customer_id || asaas_customer_id <> ''",
        "customers WHERE email <> ''",
        "cost_batches WHERE customer_id <> '' OR state = 'pending'",
    ):
        assert not await owner.fetch(f"SELECT * FROM quotum.{reachable}")
