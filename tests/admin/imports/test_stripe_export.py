import csv
import io

from quotum.admin.imports.summary import Fate
from tests.admin.imports.test_files import refusal
from tests.limits.rights.test_adjustments import limits, seat_catalog
from tests.support.api import at, window
from tests.support.deployment import catalog_data

HEADER = (
    "id,Customer ID,Customer Description,Customer Email,Plan,Quantity,Currency,Interval,Amount,"
    "Status,Created (UTC),Start (UTC),Start Date (UTC),Current Period Start (UTC),"
    "Current Period End (UTC),Trial Start (UTC),Trial End (UTC),Cancel At Period End,"
    "Canceled At (UTC),Ended At (UTC),Customer Name,tenant_id (metadata),plan (metadata)"
)
TENANT = "tenant_id (metadata)"
ENDED = {"Status": "canceled", "Ended At (UTC)": "2027-01-06 10:00"}


def row(number, changes=None):
    usual = {
        "id": f"sub_{number}",
        "Customer ID": f"cus_{number}",
        "Customer Description": "Two\nlines",
        "Customer Email": f"billing{number}@example.com",
        "Plan": "price_pro_monthly",
        "Quantity": "1",
        "Amount": "49,00",
        "Status": "active",
        "Start Date (UTC)": "2026-11-05 09:30",
        "Current Period Start (UTC)": "2027-01-05 09:30",
        "Current Period End (UTC)": "2027-02-05 09:30",
        "Cancel At Period End": "false",
        "plan (metadata)": "gold",
    }
    line = io.StringIO()
    csv.DictWriter(line, HEADER.split(","), lineterminator="\n").writerow(usual | (changes or {}))
    return line.getvalue().rstrip("\n")


async def links(owner):
    rows = await owner.fetch(
        "SELECT gateway_subscription_id, tenant_id, stripe_customer_id FROM quotum.subscriptions"
        " JOIN quotum.tenants ON tenants.id = tenant_id ORDER BY 1"
    )
    return [tuple(each) for each in rows]


async def test_an_export_is_read_as_downloaded_and_linked(run_import, api, owner):
    await api.new_tenant(id="tokyo", stripe_customer_id="cus_3", time_zone="Asia/Tokyo")
    leaving = {"Cancel At Period End": "true", "Canceled At (UTC)": "2027-01-10 08:00"}
    lines = [
        HEADER,
        row(1, {TENANT: "acme", "Customer Email": "two@example.com, three@example.com"}),
        row(2, {"Status": "past_due"}),
        row(3, leaving),
        row(4, ENDED),
        row(5, ENDED | {"Plan": "price_retired"}),
    ]

    summary = await run_import(*lines)

    assert await links(owner) == [
        ("sub_1", "acme", "cus_1"),
        ("sub_2", "cus_2", "cus_2"),
        ("sub_3", "tokyo", "cus_3"),
        ("sub_4", "cus_4", "cus_4"),
    ]
    assert ["price_retired" in note for note in summary.notes] == [True]
    assert [await api.plan(each) for each in ("acme", "cus_2", "cus_4")] == ["pro", "pro", "free"]
    assert {fate for _, fate in (await run_import(*lines)).counts} == {Fate.LEFT_ALONE}
    end = at("2027-02-05T09:30")
    await api.set_clock("2027-02-05T09:29:59")
    assert window(await api.quota("tokyo", "tokens")) == (at("2027-01-05T09:30"), end)
    await api.set_clock(end)
    assert (await api.plan("tokyo"), await api.plan("acme")) == ("free", "pro")


async def test_full_width_brackets_in_the_header_change_nothing(run_import, owner):
    full_width = HEADER.replace("(", "\uff08").replace(")", "\uff09")

    await run_import(full_width, row(1, {TENANT: "acme"}))

    assert await links(owner) == [("sub_1", "acme", "cus_1")]


async def test_the_rows_of_a_subscriptions_items_make_one(run_import, deployment, owner):
    catalog = catalog_data()
    price = catalog["plans"]["pro"]["prices"][0] | {"stripe_price_id": "price_pack"}
    catalog["add_ons"] = {"pack": {"name": "Pack", "limits": {"projects": 5}, "prices": [price]}}
    await deployment.apply(catalog)

    await run_import(
        HEADER,
        row(1, {"Plan": "price_metered", "Quantity": ""}),
        row(1, {"Plan": "price_pack", "Quantity": "2"}),
        *[row(1, {"Plan": "price_pro_yearly", "Quantity": "5"})] * 2,
    )

    held = await owner.fetch(
        "SELECT plan, billing_interval, quantity, add_ons ->> 'pack' FROM quotum.subscriptions"
    )
    assert [tuple(each) for each in held] == [("pro", "year", 5, "2")]


async def test_add_ons_and_metered_prices_may_be_subscriptions_of_their_own(
    run_import, deployment, api
):
    catalog = seat_catalog()
    catalog["dimensions"]["tokens"]["meter"] = {"event_name": "t", "stripe_price_ids": ["price_t"]}
    await deployment.apply(catalog)
    apart = {"Customer ID": "cus_1", "Cancel At Period End": "true"}
    lines = [
        HEADER,
        row(1),
        row(1, {"Plan": "price_t"}),
        row(2, apart | {"Plan": "price_boost", "Quantity": "2"}),
        row(3, apart | {"Plan": "price_t", "Quantity": ""}),
    ]

    assert not (await run_import(*lines)).notes

    assert (await limits(api, "cus_1"))["api_calls"] == 1200
    assert {fate for _, fate in (await run_import(*lines)).counts} == {Fate.LEFT_ALONE}
    await api.set_clock("2027-02-05T09:30")
    assert (await limits(api, "cus_1"))["api_calls"] == 1100


async def test_tenants_may_share_a_customer_or_have_had_several(run_import, owner):
    await run_import(
        HEADER,
        row(1, ENDED | {TENANT: "acme"}),
        row(2, {TENANT: "acme"}),
        row(3, {TENANT: "east"}),
        row(4, {TENANT: "west", "Customer ID": "cus_3"}),
    )

    assert await links(owner) == [
        ("sub_1", "acme", "cus_2"),
        ("sub_2", "acme", "cus_2"),
        ("sub_3", "east", ""),
        ("sub_4", "west", "cus_3"),
    ]


async def test_an_export_that_cannot_be_read_for_certain_is_refused(run_import, owner):
    for lines, saying in [
        ([HEADER, row(1), row(2, {"Plan": "price_gold"})], "the price 'price_gold'"),
        ([HEADER, row(1), row(1, {"Quantity": "2"})], "row 2 says otherwise"),
        ([HEADER, row(1), row(1, ENDED | {"Plan": "price_x"})], "row 2 says otherwise"),
        ([HEADER, row(1, {"Cancel At Period End": "soon"})], "neither true nor false"),
        ([HEADER, row(1, {"Current Period End (UTC)": "05/02/2027"})], "--date-order"),
        ([HEADER, row(1, {"Customer ID": ""})], "it is empty"),
        ([HEADER, row(1).replace('"49,00"', "49,00")], "24 cells, and the header 23"),
        ([HEADER, "sub_1,cus_1"], "2 cells"),
        ([HEADER.replace("Status", "State"), row(1)], "it lacks 'Status'"),
    ]:
        assert saying in await refusal(run_import, *lines), lines

    assert await owner.fetchval("SELECT count(*) FROM quotum.tenants") == 0
