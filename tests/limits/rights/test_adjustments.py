import pytest

from quotum.base.errors import Invalid, Refused
from quotum.limits.rights import overrides
from quotum.limits.usage import explaining
from tests.support import stripe_events as stripe
from tests.support.api import at, fails
from tests.support.deployment import START, catalog_data
from tests.support.examples import example
from tests.support.processes import quotum
from tests.support.subscriptions import hold


def seat_catalog():
    catalog = catalog_data()
    catalog["plans"]["pro"]["limits_per_seat"] = {"api_calls": 100, "seats": 1}
    catalog["plans"]["pro"]["features"]["rooms"] = 2
    del catalog["plans"]["pro"]["limits"]["seats"]
    price = {"amount_minor": 900, "currency": "BRL", "interval": "month"}
    catalog["add_ons"] = {
        "boost": {
            "limits": {"api_calls": 50, "projects": "unlimited"},
            "features": {"sso": True, "rooms": 3},
            "prices": [{**price, "stripe_price_id": "price_boost"}],
        }
    }
    return catalog


async def limits(api, tenant):
    quotas = (await api.GetEntitlements(tenant_id=tenant)).quotas
    return {quota.dimension: None if quota.unlimited else quota.limit for quota in quotas}


async def test_seats_and_add_ons_add_to_the_plan_and_follow_their_quantities(deployment, api):
    await deployment.apply(seat_catalog())
    held = await hold(api, quantity=5, add_ons={"boost": 2})

    found = await limits(api, held.tenant)
    assert (found["seats"], found["api_calls"], found["projects"]) == (5, 1600, None)
    features = (await api.GetEntitlements(tenant_id=held.tenant)).features
    assert dict(features) == {"sso": True, "rooms": 8, "support": "email"}
    assert (await api.consume(held.tenant, seats=3)).allowed
    with pytest.raises(Refused, match="boost: cannot be removed"):
        await deployment.apply(catalog_data())
    for bad in ({"quantity": 0}, {"add_ons": {"bost": 1}}, {"add_ons": {"boost": -1}}):
        with fails("INVALID_ARGUMENT"):
            await held.ChangeQuantities(**bad)

    for _ in range(2):
        await held.ChangeQuantities(quantity=3, add_ons={"boost": 0})

    assert not (await api.consume(held.tenant, seats=1)).allowed
    assert (await limits(api, held.tenant))["api_calls"] == 1300
    assert len(await api.events(held.tenant, "plan.changed")) == 1


async def test_a_stripe_subscriptions_items_give_its_seats_and_add_ons(deployment):
    await deployment.apply(seat_catalog())

    def update(seats, boosts, minute):
        event = stripe.update(
            "acme", "active", "price_pro_monthly", "price_boost", at=START.replace(minute=minute)
        )
        for item, count in zip(event["data"]["object"]["items"]["data"], (seats, boosts), strict=1):
            item["quantity"] = count
        return event

    async with deployment.server(stripe_webhook_secrets=stripe.SECRET) as api:
        await api.new_tenant(id="acme", stripe_customer_id="acme")
        assert not (await stripe.apply(api, update(4, 1, minute=1))).warnings
        assert (await limits(api, "acme"))["api_calls"] == 1450
        await stripe.send(api, update(9, 0, minute=3), update(2, 2, minute=2))
        found = await limits(api, "acme")

    assert (found["seats"], found["api_calls"], found["projects"]) == (9, 1900, 20)


async def test_the_catalog_keeps_seats_and_add_ons_and_checks_them(deployment, api):
    await deployment.apply(seat_catalog())
    assert await deployment.apply(seat_catalog()) == []
    listed = await api.GetCatalog()
    assert (listed.add_ons[0].name, listed.plans[1].limits[0].per_seat) == ("boost", 100)

    bad = seat_catalog()
    bad["add_ons"]["boost"]["limits"]["chairs"] = 1
    bad["add_ons"]["boost"]["prices"][0]["stripe_price_id"] = "price_enterprise"
    bad["plans"]["pro"]["limits_per_seat"]["tokens"] = "unlimited"
    with pytest.raises(Invalid) as caught:
        await deployment.apply(bad)
    for place in ("boost.limits.chairs", "already used by plans.enterprise", "per_seat.tokens"):
        assert place in caught.value.message


async def test_an_override_replaces_a_limit_or_feature_until_it_expires_or_is_deleted(api):
    acme = await api.new_tenant()
    await api.consume(acme, api_calls=1)
    for _ in range(2):
        await api.override(acme, "LIMIT", "api_calls", limit=2, expires_at=at("2027-01-20"))
    await api.override(acme, "LIMIT", "tokens", unlimited=True)
    await api.override(acme, "FEATURE", "sso", value={"bool_value": True})

    denied = await api.consume(acme, api_calls=2)
    assert (denied.allowed, denied.upgrade_plan) == (False, "")
    assert (await api.consume(acme, tokens=10**9)).allowed
    assert (await api.GetEntitlements(tenant_id=acme)).features["sso"] is True
    assert len(await api.events(acme, "override.set")) == 3

    await api.set_clock("2027-01-20")
    await api.DeleteOverride(tenant_id=acme, kind="OVERRIDE_KIND_LIMIT", name="tokens", reason="x")

    assert await limits(api, acme) == {"api_calls": 100, "emails": 0, "projects": 3, "seats": 1}
    assert [each.name for each in (await api.ListOverrides(tenant_id=acme)).overrides] == ["sso"]


async def test_a_bad_override_is_refused(api):
    acme = await api.new_tenant()
    for kind, name, fields in [
        ("LIMIT", "seats", {}),
        ("LIMIT", "seats", {"unlimited": False}),
        ("LIMIT", "seats", {"limit": -1}),
        ("LIMIT", "seats", {"limit": 1, "reason": ""}),
        ("LIMIT", "seats", {"limit": 1, "expires_at": START}),
        ("LIMIT", "chairs", {"limit": 1}),
        ("OBSERVE", "chairs", {"observe": True}),
        ("FEATURE", "a b", {"value": {"bool_value": True}}),
        ("FEATURE", "rooms", {"value": {"number_value": 1.5}}),
        ("FEATURE", "rooms", {"value": {"number_value": float("nan")}}),
        ("FEATURE", "rooms", {"value": {"null_value": 0}}),
        ("FEATURE", "rooms", {"value": {"string_value": "\0"}}),
        ("UNSPECIFIED", "seats", {"limit": 1}),
    ]:
        with fails("INVALID_ARGUMENT"):
            await api.override(acme, kind, name, **fields)

    assert not (await api.ListOverrides(tenant_id=acme)).overrides


async def test_overrides_are_bounded_and_deleting_needs_a_reason(api, monkeypatch):
    monkeypatch.setattr(overrides, "MAX_IN_FORCE", 1)
    acme = await api.new_tenant()
    for limit in (5, 6):
        await api.override(acme, "LIMIT", "seats", limit=limit)

    with fails("INVALID_ARGUMENT", "TOO_MANY_OVERRIDES"):
        await api.override(acme, "LIMIT", "projects", limit=5)
    with fails("INVALID_ARGUMENT", saying="reason"):
        await api.DeleteOverride(tenant_id=acme, kind="OVERRIDE_KIND_LIMIT", name="seats")

    assert await api.remaining(acme, "seats") == 6


@pytest.mark.parametrize(
    ("kind", "setting"), [("LIMIT", {"limit": 9}), ("OBSERVE", {"observe": True})]
)
async def test_a_dimension_keeps_its_meaning_while_it_is_overridden(deployment, api, kind, setting):
    daily, stock = catalog_data(), catalog_data()
    daily["dimensions"]["exports"] = {"kind": "flow", "window": "day"}
    stock["dimensions"]["exports"] = {"kind": "stock"}
    await deployment.apply(daily)
    acme = await api.new_tenant()
    await api.override(acme, kind, "exports", expires_at=at("2027-02-01"), **setting)
    await api.override(acme, "FEATURE", "exports", value={"bool_value": True})

    for altered in (stock, catalog_data()):
        with pytest.raises(Refused, match="exports: has overrides"):
            await deployment.apply(altered)

    await api.set_clock("2027-02-01")
    assert await deployment.apply(catalog_data())


async def test_one_dimensions_reservations_do_not_hide_anothers(api, monkeypatch):
    monkeypatch.setattr(explaining, "MAX_RESERVATIONS", 2)
    acme = await api.new_tenant()
    for quantity in (3, 2, 1):
        await api.reserve(acme, seconds=quantity, api_calls=quantity)
    await api.reserve(acme, projects=3)

    found = await api.ExplainTenant(tenant_id=acme)

    held = {each.quota.dimension: [hold.quantity for hold in each.holds] for each in found.limits}
    assert (held["api_calls"], held["projects"]) == ([1, 2], [3])


async def test_an_explanation_names_all_that_goes_into_a_limit(deployment, api):
    await deployment.apply(seat_catalog())
    held = await hold(api, quantity=2, add_ons={"boost": 1})
    await api.override(held.tenant, "LIMIT", "api_calls", limit=10)
    await api.grant(held.tenant, "api_calls", 25)
    reserved = await api.reserve(held.tenant, api_calls=14)

    found = await (await api.new_key("support")).ExplainTenant(tenant_id=held.tenant)

    calls = found.limits[0]
    assert [(source.kind, source.units) for source in calls.sources] == [
        ("plan", 1000),
        ("seats", 200),
        ("add_on", 50),
        ("override", 10),
        ("spent_grants", 4),
        ("grant", 21),
    ]
    assert (calls.quota.limit, calls.holds[0].reservation_id) == (35, reserved.reservation_id)
    assert (found.subscription.id, found.entries[0].operation) == (held.id, "reserve")


async def test_the_explain_command_prints_what_the_docs_show(deployment, api):
    acme = await api.new_tenant()
    grant = await api.grant(acme, "api_calls", 25, reason="outage")
    await api.consume(acme, "job-7", api_calls=108)
    await api.grant(acme, "seats", 1, reason="\x1b[2J\nforged line")
    await api.reserve(acme, projects=2)
    await api.override(acme, "OBSERVE", "projects", observe=True, reason="pilot")

    printed = (await quotum("explain", acme, env=deployment.env)).succeeded()

    shown = example("docs/guides/limits.md", "Latest usage").splitlines()
    assert set(shown) <= set(printed.replace(grant.id, "grt_4be1c0a97d3f52e6810ac7d9").splitlines())
    assert "projects: 2 used (2 reserved), limit 3, 1 left, ok, only observed" in printed
    assert "Observe mode is on for projects, by override: pilot" in printed
    assert "[2J forged line" in printed
    assert "\x1b" not in printed
    (await quotum("explain", "nobody", env=deployment.env)).refused("no tenant")


async def test_an_import_brings_the_seats(deployment, api, tmp_path):
    await deployment.apply(seat_catalog())
    rows = tmp_path / "rows.csv"
    rows.write_text("tenant_id,plan,quantity\na,pro,0\n")
    (await quotum("import", rows, env=deployment.env)).refused("column C (quantity)")
    rows.write_text("tenant_id,plan,quantity\na,pro,7\nb,pro,\n")

    (await quotum("import", rows, env=deployment.env)).succeeded()

    assert [(await limits(api, tenant))["seats"] for tenant in "ab"] == [7, 1]
