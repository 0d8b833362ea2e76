import asyncio
import re

import pytest

from quotum.web.console.forms import Form
from tests.support.console import hidden_fields, links, marked_fields

GOOD = {
    "grant": {"dimension": "api_calls", "quantity": "1,500", "expires_at": ""},
    "override": {"kind": "limit", "name": "seats", "value": "Unlimited", "expires_at": ""},
    "correction": {"dimension": "api_calls", "used": "7"},
}
BAD = [
    ("grant", "quantity", "1.5"),
    ("grant", "quantity", "0"),
    ("grant", "quantity", "9" * 20),
    ("grant", "dimension", "nope"),
    ("grant", "expires_at", "2020-01-01T00:00"),
    ("grant", "expires_at", "0001-01-01T00:00+14:00"),
    ("grant", "reason", " "),
    ("override", "kind", "nope"),
    ("override", "name", "nope"),
    ("override", "value", "-1"),
    ("correction", "used", "-1"),
    ("correction", "reason", "a\0"),
]


async def send_thrice(console, path, **fields):
    form = hidden_fields(await console.get(path)) | fields
    answers = await asyncio.gather(*(console.post(path, data=form) for _ in range(3)))
    assert [each.status_code for each in answers] == [303] * 3
    places = [each.headers["location"].split("done=") for each in answers]
    assert len({page for page, _ in places}) == 1
    assert [notice for _, notice in places].count("repeat") == 2
    return form


async def test_each_action_sent_thrice_acts_once_and_is_audited_with_its_key(
    api, companies, console, owner
):
    last = await owner.fetchval("SELECT max(id) FROM quotum.billing_events")
    (key,) = (await api.ListApiKeys()).api_keys
    blank = await console.get("/console/sales?tenant=fernhill")
    sale = (await api.ListRecurringSales(tenant_id="fernhill")).recurring_sales[0]
    await api.UpdateTenant(
        tenant={"id": "saltwick", "stripe_customer_id": "cus_1"},
        update_mask={"paths": ["stripe_customer_id"]},
    )
    delivery = links(await console.get("/console/deliveries?status=failed"), "delivery")[0]
    batch = links(await console.get("/console/batches?state=failed"), "batch")[0]
    order = links(await console.get("/console/orders?tenant=fernhill&status=open"), "order")[0]
    terms = {"customer_id": sale.customer_id, "product_id": sale.product_id, "quantity": "2"}

    for name, fields in GOOD.items():
        await send_thrice(console, f"/console/{name}?tenant=saltwick", **fields, reason="Asked")
    await send_thrice(console, delivery)
    await send_thrice(console, batch, action="retry", reason="")
    await send_thrice(console, batch, action="void", reason="Asked")
    await send_thrice(console, order, action="cancel")
    await send_thrice(console, links(blank, "sale/edit")[0], **terms)

    events = await owner.fetch(
        "SELECT * FROM quotum.billing_events WHERE id > $1 ORDER BY id", last
    )
    assert {each["actor"] for each in events} == {f"key:{key.id}"}
    assert [each["type"] for each in events[1:]] == [
        *("grant.created", "override.set", "quota.usage_set", "delivery.replayed"),
        *("cost_batch.retried", "cost_batch.voided", "order.canceled", "recurring_sale.created"),
    ]


async def test_a_batch_that_stripe_may_have_is_not_retried(companies, console, owner):
    (batch,) = links(await console.get("/console/batches?state=failed"), "batch")
    before = await console.get(batch)
    await owner.execute(
        "UPDATE quotum.cost_batches SET state = 'held', reason = 'not_compared',"
        " customer_id = 'cus_1' WHERE state = 'failed'"
    )

    refused = await console.post(batch, data=hidden_fields(before) | {"action": "retry"})

    assert refused.status_code == 422
    assert "could count it twice" in refused.text
    assert ('value="retry"' in before.text, 'value="retry"' in refused.text) == (True, False)


async def test_an_error_marks_its_field_and_keeps_what_was_typed(api, console):
    tenant = await api.new_tenant()
    paths = {page: f"/console/{page}?tenant={tenant}" for page in GOOD}
    forms = {page: hidden_fields(await console.get(path)) for page, path in paths.items()}

    for page, field, typed in BAD:
        fields = forms[page] | GOOD[page] | {"reason": "<b>Asked</b>", field: typed}
        answer = await console.post(paths[page], data=fields)

        assert (answer.status_code, marked_fields(answer)) == (422, {field}), (page, typed)
        assert field == "reason" or ">&lt;b&gt;Asked&lt;/b&gt;</textarea>" in answer.text
        assert "expected_used" not in answer.text
    assert len(await api.events(tenant)) == 1


async def test_an_override_of_a_feature_takes_the_catalogs_type(api, console):
    tenant = await api.new_tenant()

    async def refusals(name, value):
        fields = {"kind": "feature", "name": name, "value": value, "reason": "Asked"}
        return marked_fields(await console.submit(f"/console/override?tenant={tenant}", **fields))

    assert await refusals("sso", "no") == await refusals("support", "") == {"value"}
    for name, value in (("sso", "True"), ("support", "24"), ("new", "5")):
        assert not await refusals(name, value)
    features = (await api.GetEntitlements(tenant_id=tenant)).features
    assert dict(features) == {"sso": True, "support": "24", "new": 5}


async def test_a_correction_of_a_count_that_has_moved_waits_for_a_second_look(api, console):
    tenant = await api.new_tenant()
    path, fields = f"/console/correction?tenant={tenant}", GOOD["correction"] | {"reason": "Twice"}
    stale = hidden_fields(await console.get(path))
    await api.consume(tenant, api_calls=30)

    refused = await console.post(path, data=stale | fields)

    assert (marked_fields(refused), await api.used(tenant, "api_calls")) == ({"used"}, 30)
    assert "is 30, not what this page showed" in refused.text
    await console.post(path, data=hidden_fields(refused) | fields)
    assert await api.used(tenant, "api_calls") == 7
    regardless = hidden_fields(await console.get(path)) | fields | {"regardless": "on"}
    await api.consume(tenant, api_calls=1)
    await console.post(path, data=regardless)
    assert await api.used(tenant, "api_calls") == 7


async def test_a_used_form_with_other_values_acts_only_when_sent_again(api, console):
    tenant = await api.new_tenant()
    path = f"/console/grant?tenant={tenant}"
    changed = await send_thrice(console, path, **GOOD["grant"], reason="Asked") | {"quantity": "1"}

    refused = await console.post(path, data=changed)

    assert await api.remaining(tenant, "api_calls") == 1600
    await console.post(path, data=changed | hidden_fields(refused))
    assert await api.remaining(tenant, "api_calls") == 1601


async def test_an_edit_changes_only_what_was_changed_in_its_form(api, console):
    tenant = await api.new_tenant()
    customer = (await api.CreateCustomer(tenant_id=tenant, customer={"name": "Shop"})).customer
    in_dollars, in_yen = [
        (await api.CreateProduct(tenant_id=tenant, product=product)).product.id
        for product in (
            {"name": "Hosting", "price_minor": 4950, "currency": "USD"},
            {"name": "Report", "price_minor": 700, "currency": "JPY"},
        )
    ]
    terms = {"customer_id": customer.id, "product_id": in_dollars, "quantity": 1}
    made = (await api.CreateRecurringSale(tenant_id=tenant, recurring_sale=terms)).recurring_sale
    path = f"/console/sale/edit?tenant={tenant}&id={made.id}"
    form = hidden_fields(await console.get(path))
    form |= {name.removeprefix("was:"): text for name, text in form.items()}
    await api.UpdateRecurringSale(
        tenant_id=tenant,
        recurring_sale={"id": made.id, "quantity": 9},
        update_mask={"paths": ["quantity"]},
    )

    await console.post(path, data=form | {"product_id": in_yen, "unit_price_minor": ""})
    stale = await console.post(path, data=form | {"form_token": "2", "unit_price_minor": "55"})

    assert marked_fields(stale) == {"unit_price_minor"}
    (sale,) = (await api.ListRecurringSales(tenant_id=tenant)).recurring_sales
    assert (sale.quantity, sale.unit_price_minor, sale.currency) == (9, 700, "JPY")


@pytest.mark.parametrize(
    ("typed", "currency", "minor"),
    [
        *[("19.9", "USD", 1990), ("0.07", "USD", 7), ("500", "JPY", 500), ("1.234", "KWD", 1234)],
        *[("1250", "COP", 125_000), ("12.50", "IDR", 1250), ("1", "IQD", 1000)],
        *[(each, "USD", None) for each in ("1,500", "1.500", "-1", "1e3", "NaN", "9" * 18)],
    ],
)
def test_money_is_read_exactly_or_refused(typed, currency, minor):
    form = Form({"price": typed})

    assert (form.money("price", currency), "price" in form.errors) == (minor, minor is None)


async def test_no_error_tells_an_operator_to_make_a_call(api, companies, console):
    calls = re.compile(r"\b(Create|Get|Update|Record)[A-Z]")
    (batch,) = links(await console.get("/console/batches?state=failed"), "batch")
    unknown = GOOD["override"] | {"name": "nope", "reason": "Asked"}

    for answer, advice in (
        (await console.get("/console/tenant?tenant=nope"), "Search for it under Tenants."),
        (await console.submit("/console/override?tenant=saltwick", **unknown), "Catalog page"),
        (await console.submit(batch, action="retry"), "has no Stripe customer id"),
    ):
        assert advice in answer.text
        assert not calls.search(answer.text)


async def test_a_form_from_another_site_is_not_kept_for_after_the_sign_in(console, owner):
    form = hidden_fields(await console.get("/console/sign-in"))
    await owner.execute("UPDATE quotum.sign_ins SET ends_at = now()")

    answer = await console.post(
        "/console/grant", data=form, headers={"sec-fetch-site": "same-site"}, follow_redirects=True
    )

    assert "fill it in again" in answer.text
    assert "kept:" not in answer.text
