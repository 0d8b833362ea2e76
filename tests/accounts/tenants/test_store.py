import asyncio
import base64

import pytest

from tests.support.api import fails

ACME = {
    "id": "acme",
    "name": "Açaí & Cia",
    "email": "billing@example.com",
    "time_zone": "America/Sao_Paulo",
    "locale": "pt-BR",
    "register_number": 9007199254740993,
    "stripe_customer_id": "cus_1",
    "asaas_customer_id": "cus_000001",
}


async def stored(api, tenant_id="acme"):
    return (await api.GetTenant(tenant_id=tenant_id)).tenant


async def test_a_tenant_reads_back_as_it_was_given(api):
    await api.new_tenant(**ACME)

    tenant = await stored(api)

    assert {name: getattr(tenant, name) for name in ACME} == ACME


async def test_missing_fields_get_defaults_and_spellings_are_made_standard(api):
    plain = await stored(api, await api.new_tenant())
    loose = await stored(api, await api.new_tenant(time_zone="europe/lisbon", locale="PT_br"))

    assert (plain.time_zone, plain.locale) == ("UTC", "en")
    assert not plain.HasField("register_number")
    assert (loose.time_zone, loose.locale) == ("Europe/Lisbon", "pt-BR")


@pytest.mark.parametrize(
    "fields",
    [
        {"time_zone": "Mars/Olympus"},
        {"time_zone": "UTC+3"},
        {"time_zone": "CET"},
        {"email": "nobody"},
        {"email": "a@example.com\r\nBcc: b@example.com"},
        {"locale": "português"},
        {"name": "a\0"},
        {"id": "x" * 129},
    ],
    ids=str,
)
async def test_a_bad_field_is_refused_by_name(api, fields):
    with fails("INVALID_ARGUMENT", saying=next(iter(fields))):
        await api.new_tenant(**fields)


@pytest.mark.parametrize("field", ["id", "stripe_customer_id", "asaas_customer_id"])
async def test_ids_are_not_shared(api, field):
    await api.new_tenant(**ACME)

    with fails("ALREADY_EXISTS", saying=field):
        await api.new_tenant(**{field: ACME[field]})


async def test_a_repeated_key_makes_one_tenant(api):
    made = await asyncio.gather(
        *(api.CreateTenant(tenant={"name": "A"}, idempotency_key="k") for _ in range(10))
    )

    assert len({each.tenant.id for each in made}) == len((await api.ListTenants()).tenants) == 1


async def test_an_update_changes_what_its_mask_names_and_clears_what_is_unset(api):
    await api.new_tenant(**ACME)

    await api.UpdateTenant(
        tenant={"id": "acme", "name": "New", "email": "ignored@example.com"},
        update_mask={"paths": ["name", "register_number"]},
    )

    tenant = await stored(api)
    assert (tenant.name, tenant.email) == ("New", ACME["email"])
    assert not tenant.HasField("register_number")
    with fails("INVALID_ARGUMENT", "INVALID_UPDATE_MASK"):
        await api.UpdateTenant(tenant={"id": "acme"}, update_mask={"paths": ["id"]})


async def test_billing_events_hold_no_name_or_address(api):
    await api.new_tenant(**ACME)
    await api.UpdateTenant(tenant={"id": "acme", "name": "Private", "email": "new@example.com"})

    events = await api.events("acme")

    assert list(events[-1].data["fields"]) == ["name", "email"]
    assert not any(text in str(events) for text in ("Private", "Cia", "example.com"))


async def test_lists_page_without_gaps_or_repeats(api):
    ids = sorted([await api.new_tenant() for _ in range(5)])

    first = await api.ListTenants(page_size=3)
    last = await api.ListTenants(page_size=3, page_token=first.next_page_token)

    assert [tenant.id for tenant in [*first.tenants, *last.tenants]] == ids
    assert last.next_page_token == ""
    off_the_calendar = [
        base64.urlsafe_b64encode(f'["a","{moment}"]'.encode())
        for moment in ("0001-01-01T00:00:00+23:00", "9999-12-31T23:00:00-23:00")
    ]
    for token in ("nonsense", "ü", "Ilx1MDAwMCI=", first.next_page_token, *off_the_calendar):
        with fails("INVALID_ARGUMENT", "INVALID_PAGE_TOKEN"):
            await api.ListUsage(tenant_id=ids[0], page_token=token)


async def test_events_can_be_listed_from_either_end(api):
    tenant = await api.new_tenant("pro")

    newest = await api.ListBillingEvents(tenant_id=tenant, newest_first=True, page_size=1)
    older = await api.ListBillingEvents(
        tenant_id=tenant, newest_first=True, page_token=newest.next_page_token
    )

    assert [*older.events, *newest.events] == await api.events(tenant)
    with fails("INVALID_ARGUMENT", "UNKNOWN_EVENT_TYPE", "'quota.warning'"):
        await api.events(tenant, "quota.warnings")
