"""Packs, overage and alerts, from the file to the database and back."""

import pytest
import yaml

from quotum.plans.catalog.reading import parse_catalog
from tests.plans.catalog.test_applying import versions
from tests.plans.catalog.test_credit_keys import SAMPLE, assert_refused, with_x
from tests.plans.catalog.test_diff import lines
from tests.plans.catalog.test_schema import VALIDATOR
from tests.support.examples import example
from tests.support.pricing import price_list

GRANTS = "grants: {credits: 500}"
OVERAGE = "minutes: {amount_minor: 10, per: 1, currency: USD, stripe_price_id: price_minutes}"
PAGES = with_x("{kind: flow, window: day, meter: {event_name: pages}}")


@pytest.mark.parametrize(
    ("wrong", "path", "pointing_at", "fix"),
    [
        ("grants: {credit: 5}", ".grants.credit", "credit", "Did you mean 'credits'?"),
        ("grants: {gone: 5}", ".grants.gone", "gone", "remove the grant from the pack"),
        ("grants: {images: 5}", ".grants.images", "images", "Grant its pool instead: credits."),
        ("grants: {daily_credits: 5}", ".grants.daily_credits", "daily", "Grant credits instead."),
        ("grants: {credits: 0}", ".grants.credits", "0", "Write 1 or more."),
        ("grants: {}", ".grants", "grants", "at least one"),
        ("grants: 500", ".grants", "500", "such as {credits: 500}"),
        (f"{GRANTS}\n    expires_after: 9", ".expires_after", "expires", "'expires_after_days'?"),
    ],
)
def test_a_bad_pack_is_refused(wrong, path, pointing_at, fix):
    assert_refused(SAMPLE.replace(GRANTS, wrong), f"packs.credits_500{path}", pointing_at, fix)


@pytest.mark.parametrize(
    ("right", "wrong", "path", "pointing_at", "fix"),
    [
        ("minutes:", "minute:", ".minute", "minute", "Did you mean 'minutes'?"),
        ("minutes:", "requests:", ".requests", "requests", "Add a meter to dimensions.requests"),
        ("minutes:", "jobs:", ".jobs", "jobs", "Name a flow that has one."),
        ("per: 1", "per: 0", ".minutes.per", "0", "Write 1 or more."),
        ("per: 1", "interval: month", ".minutes.interval", "interval", "stripe_price_id, per."),
        ("10", "0.10", ".minutes.amount_minor", "0.10", "minor units"),
        (OVERAGE, "minutes: 10", ".minutes", "10", "Write a price"),
        ("}", "}\n      x: {amount_minor: 1, currency: EUR}", ".x.currency", "EUR", "in USD."),
    ],
)
def test_a_bad_overage_is_refused(right, wrong, path, pointing_at, fix):
    text = PAGES.replace(OVERAGE, OVERAGE.replace(right, wrong))
    assert_refused(text, f"plans.pro.overage{path}", pointing_at, fix)


@pytest.mark.parametrize(
    ("right", "wrong", "path", "fix"),
    [
        ("price_credits_500", "price_pro", "packs.credits_500.prices[0]", "plans.pro.prices[0]"),
        ("price_minutes", "price_pro", "plans.pro.overage.minutes", "plans.pro.prices[0]"),
        ("price_team_minutes", "price_minutes", "plans.team.overage.minutes", "pro.overage"),
        *(
            ("name: pages", f"name: pages, stripe_price_ids: [{price}]", path, "dimensions.x.meter")
            for price, path in (
                ("price_minutes", "plans.pro.overage.minutes"),
                ("price_credits_500", "packs.credits_500.prices[0]"),
            )
        ),
    ],
)
def test_a_stripe_price_is_for_one_thing(right, wrong, path, fix):
    assert_refused(PAGES.replace(right, wrong), f"{path}.stripe_price_id", "price_", fix)


def test_plans_and_their_meter_can_share_an_overage_price():
    catalog = price_list()
    catalog["plans"]["team"]["overage"] = catalog["plans"]["pro"]["overage"]
    catalog["dimensions"]["minutes"]["meter"]["stripe_price_ids"] = ["price_minutes"]

    plans = parse_catalog(yaml.safe_dump(catalog).encode(), "c.yaml").plans

    assert plans["team"].overage == plans["pro"].overage


@pytest.mark.parametrize(
    ("right", "wrong", "path", "pointing_at", "fix"),
    [
        ("[50, 80, 100]", "80", "dimensions.credits.alert_at_percent", "80", "must be a list"),
        ("[50,", "[0.5,", "dimensions.credits.alert_at_percent[0]", "0.5", "whole number"),
        ("below: 20", "below: 0", "dimensions.credits.alert_below", "0", "Write 1 or more."),
        ("seat: {minutes", "seat: {jobs", "plans.team.included_per_seat.jobs", "jobs", "no meter"),
        ("seat: {minutes", "seat: {job", "plans.team.included_per_seat.job", "job", "'jobs'?"),
        (
            "1000, currency",
            "1000, interval: month, currency",
            "packs.credits_500.prices[0].interval",
            "interval",
            "amount_minor, currency, stripe_price_id.",
        ),
    ],
)
def test_other_bad_keys_are_refused(right, wrong, path, pointing_at, fix):
    assert_refused(SAMPLE.replace(right, wrong), path, pointing_at, fix)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[50, 80, 100]", "[100, 50, 80]", []),
        ("below: 20", "below: 9", ["~ dimensions.credits.alert_below: 20 -> 9"]),
        (
            "10, per: 1",
            "10, per: 6",
            [
                "~ plans.pro.overage.minutes:"
                " 10 USD per 1 (price_minutes) -> 10 USD per 6 (price_minutes)"
            ],
        ),
        (
            GRANTS,
            "grants: {credits: 600}",
            ["~ packs.credits_500.grants.credits: 500 -> 600, for purchases from now on"],
        ),
        (
            ", stripe_price_id: price_credits_500",
            "",
            ["~ packs.credits_500.prices: [1000 USD (price_credits_500)] -> [1000 USD]"],
        ),
    ],
)
def test_a_diff_tells_what_changes(old, new, expected):
    assert lines(SAMPLE, SAMPLE.replace(old, new)) == expected


def test_the_order_of_packs_counts():
    small = "  small: {grants: {credits: 5}}\n"

    assert lines(SAMPLE + small, SAMPLE.replace("packs:\n", f"packs:\n{small}")) == [
        "~ packs: order credits_500, small -> small, credits_500"
    ]


def test_the_schema_and_the_reader_accept_the_documented_example():
    text = example("docs/guides/purchases.md", "plans:")

    VALIDATOR.validate(yaml.safe_load(text))
    assert parse_catalog(text.encode(), "c.yaml").packs


async def test_purchases_are_shown_as_written(api, deployment):
    await deployment.apply(price_list())

    catalog = await api.GetCatalog()

    [pack], team = catalog.packs, catalog.plans[2]
    assert (pack.id, pack.name, pack.grants) == ("credits_500", "500 credits", {"credits": 500})
    assert (pack.prices[0].amount_minor, pack.HasField("expires_after_days")) == (1000, False)
    price = team.overage["minutes"]
    assert (price.amount_minor, price.per, price.stripe_price_id) == (8, 1, "price_team_minutes")
    assert team.included_per_seat == {"minutes": 100}


async def test_an_overage_price_bills_its_meter_even_once_replaced(api, deployment, owner):
    await deployment.apply(catalog := price_list())
    before = await versions(api)
    catalog["plans"]["pro"]["overage"]["minutes"]["stripe_price_id"] = "price_new"

    await deployment.apply(catalog)

    assert await versions(api) == before | {"pro": before["pro"] + 1}
    match = """
        SELECT quotum.meter_match(jsonb_populate_record(
            NULL::quotum.stripe_items, jsonb_build_object('price_id', $1::text, 'is_metered', true)
        ), $2)
    """
    for price in ("price_minutes", "price_new"):
        assert [await owner.fetchval(match, price, m) for m in ("minutes", "other")] == [3, None]
