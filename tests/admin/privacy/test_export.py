import asyncio
import base64
import hashlib
import json
from collections import Counter

from tests.support.api import fails
from tests.support.examples import example
from tests.support.processes import quotum


async def exported(api, tenant, page_size):
    records, token = [], ""
    while True:
        page = await api.ExportTenant(tenant_id=tenant, page_size=page_size, page_token=token)
        assert 0 < len(page.records) <= page_size
        records += [{"kind": each.kind, "record": json.loads(each.json)} for each in page.records]
        if not (token := page.next_page_token):
            return records


def token_of(*parts):
    return base64.urlsafe_b64encode(json.dumps(parts).encode()).decode()


async def test_an_export_has_each_of_the_tenants_rows_once_and_no_secret_or_other_tenant(
    deployment, api, keys, owner
):
    records = await exported(api, "ana", 1000)

    stored = {"tenants": 1}
    for (table,) in await owner.fetch(
        "SELECT table_name FROM information_schema.columns NATURAL JOIN information_schema.tables"
        " WHERE table_schema = 'quotum' AND column_name = 'tenant_id' AND table_type <> 'VIEW'"
    ):
        stored[table] = await owner.fetchval(
            f"SELECT count(*) FROM quotum.{table} WHERE tenant_id = 'ana'"
        )
    assert [name for name in stored if not stored[name]] == [], "the fixture must fill every table"
    assert Counter(each["kind"] for each in records) == stored
    assert records[0]["record"]["register_number"] == 9007199254740993
    for page_size in (1, 3):
        assert await exported(api, "ana", page_size) == records
    for hidden in ("bob", keys["ana"], hashlib.sha256(keys["ana"].encode()).hexdigest(), "secret"):
        assert hidden not in json.dumps(records)

    command = (
        example("docs/operating/retention.md", "tenant export").replace("acme", "ana").split()[1:4]
    )
    printed = (await quotum(*command, env=deployment.env)).succeeded()
    assert list(map(json.loads, printed.splitlines())) == records


async def test_every_table_with_a_tenant_id_can_be_paged_by_an_index_that_tells_rows_apart(owner):
    tables = await owner.fetch(
        """
        SELECT name, key, EXISTS (
            SELECT FROM pg_index
            WHERE indrelid = relation AND indisunique AND indpred IS NULL AND ARRAY(
                SELECT attname::text FROM pg_attribute
                WHERE attrelid = relation AND attnum = ANY (indkey)
            ) <@ (key || 'tenant_id'::text)
        ) OR EXISTS (
            SELECT FROM pg_attribute
            WHERE attrelid = relation AND attname = ANY (key) AND attidentity = 'a'
        ) AS is_unique
        FROM quotum.tenant_tables(), to_regclass('quotum.' || name) AS relation
        """
    )

    assert "ledger" in [table["name"] for table in tables]
    assert [
        table["name"] for table in tables if table["key"] is None or not table["is_unique"]
    ] == []


async def test_an_export_refuses_a_bad_token_an_unknown_tenant_and_a_weak_key(
    deployment, api, owner
):
    await owner.execute("ANALYZE quotum.ledger")  # Known to be empty, it needs no key to be read.
    tenant = await api.new_tenant()
    await api.new_tenant()
    of_another_list = (await api.ListTenants(page_size=1)).next_page_token

    for token in (
        "nonsense",
        of_another_list,
        token_of("webhook_endpoints", ""),
        token_of("ledger", "not json"),
        token_of("ledger", "[1]"),
        token_of("ledger", "{}"),
        token_of("ledger", '{"id": null}'),
        token_of("ledger", '{"id": "x"}'),
        token_of("decisions", '{"idempotency_key": "\\u0000"}'),
    ):
        with fails("INVALID_ARGUMENT", "INVALID_PAGE_TOKEN"):
            await api.ExportTenant(tenant_id=tenant, page_token=token)
    with fails("NOT_FOUND", "TENANT_NOT_FOUND"):
        await api.ExportTenant(tenant_id="nobody")
    with fails("PERMISSION_DENIED", "MISSING_SCOPE"):
        await (await api.new_key("read", "provision")).ExportTenant(tenant_id=tenant)
    (await quotum("tenant", "export", "nobody", env=deployment.env)).refused("no tenant 'nobody'")


async def test_a_page_of_long_records_still_fits_a_grpc_message(api):
    tenant = await api.new_tenant("enterprise")
    items = [{"dimension": name, "quantity": 1} for name in ("api_calls", "projects", "tokens")]
    long = {"tenant_id": tenant, "items": items, "reference": "\x01" * 1000}
    await asyncio.gather(*(api.CheckAndConsume(idempotency_key=str(n), **long) for n in range(250)))

    records = await exported(api, tenant, 1000)

    assert len({each["record"]["id"] for each in records if each["kind"] == "ledger"}) == 750
