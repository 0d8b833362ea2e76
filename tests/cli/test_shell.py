import json
import re
import socket

import pytest

from quotum.cli import api as shell
from quotum_client import Client
from quotum_client._base import Service
from tests.support.api import at, when
from tests.support.certificates import Identity
from tests.support.deployment import catalog_data
from tests.support.examples import paste
from tests.support.processes import quotum, running


def reaching(api):
    return {"QUOTUM_ADDRESS": api.replica.grpc_address, "QUOTUM_API_KEY": api.key}


@pytest.fixture
def run(api):
    # Wide, or a usage error would be wrapped.
    return lambda *words, **env: quotum(*words, env=reaching(api) | {"COLUMNS": "500"} | env)


@pytest.fixture
async def tenant(api):
    return await api.new_tenant()


def rows(finished):
    return [line.split("\t") for line in finished.succeeded().splitlines()[1:]]


async def test_consume_counts_once_for_a_key_and_exits_3_on_a_denial(api, run, tenant):
    use = "consume", tenant, "api_calls=60", "projects=1"

    rehearsed = (await run(*use, "--dry-run")).succeeded()
    first, again = [(await run(*use, "--key", "k")).succeeded() for _ in range(2)]
    denied, as_json = await run(*use), await run(*use, "--format", "JSON")

    assert "Nothing was counted" in rehearsed
    assert first.splitlines() == [
        "Allowed, under the key k.",
        "  api_calls: 60 used, limit 100, 40 left",
        "  projects: 1 used, limit 3, 2 left",
    ]
    assert again.startswith("Allowed before")
    assert (denied.code, denied.stderr, as_json.code) == (3, "", 3)
    assert denied.stdout.splitlines()[:3] == [
        "Denied. 60 more api_calls would pass the limit: 60 of 100 are used.",
        "The plan pro would allow it.",
        "It would be allowed at 2027-02-01 00:00:00Z.",
    ]
    assert json.loads(as_json.stdout)["allowed"] is False
    assert (await api.used(tenant, "api_calls"), await api.used(tenant, "projects")) == (60, 1)


async def test_an_entity_is_counted_and_can_have_its_own_limit(deployment, run, tenant):
    catalog = catalog_data()
    catalog["dimensions"]["own_calls"] = {"caps": "api_calls", "per": "member", "window": "month"}
    catalog["plans"]["free"]["limits"]["own_calls"] = 5
    await deployment.apply(catalog)
    why = "--entity", "ana", "--reason", "r"

    async def use(member):
        return await run("consume", tenant, "api_calls=6", "--entity", f"member={member}")

    (await run("override", "set", tenant, "own_calls=20", *why)).succeeded()
    assert "own_calls of ana: 6 used, limit 20" in (await use("ana")).succeeded()
    assert (await use("bo")).code == 3
    (await run("override", "end", tenant, "own_calls", *why)).succeeded()
    assert (await use("ana")).code == 3


async def test_call_takes_each_form_of_a_name_and_prints_false_and_zero(run, tenant):
    request = json.dumps({"tenantId": tenant, "items": [{"dimension": "emails", "quantity": 1}]})

    for prefix in ("", "EntitlementService.", "/quotum.v1.EntitlementService/"):
        answer = json.loads((await run("call", f"{prefix}CheckAndConsume", request)).succeeded())
        assert (answer["allowed"], answer["quotas"][0]["used"]) == (False, "0")


async def test_call_lists_every_method_that_the_client_has(run):
    with Client("127.0.0.1:1") as client:
        services = [each for each in vars(client).values() if isinstance(each, Service)]

    listed = (await run("call", "--list")).succeeded().split()

    assert sorted(e.split("/")[1] for e in listed) == sorted(n for s in services for n in dir(s))


@pytest.mark.parametrize("format", ["text", "json"])
async def test_a_list_holds_every_page(api, format):
    made = sorted([await api.new_tenant() for _ in range(3)])
    small_pages = {f"{shell.__name__}.PAGE_SIZE": 2}

    async with running(
        "tenant", "list", "--format", format, env=reaching(api), limits=small_pages
    ) as command:
        listed = await command.finished()

    if format == "json":
        answer = json.loads(listed.succeeded())
        assert ([each["id"] for each in answer["tenants"]], answer["nextPageToken"]) == (made, "")
    else:
        assert [row[0] for row in rows(listed)] == made


async def test_a_tenant_is_created_and_subscribed(api, run):
    details = "--name", "São \u202eJoão", "--email", "a@example.com", "--time-zone", "Asia/Tokyo"
    subscribe = "subscribe", "acme", "pro", "--trial", "--seats", "4", "--interval", "year"

    assert (await run("tenant", "create", "acme", *details)).succeeded() == "Created acme.\n"
    said = (await run(*subscribe, "--key", "k")).succeeded()
    (await run(*subscribe, "--key", "k")).succeeded()

    assert rows(await run("tenant", "list")) == [
        ["acme", "São  João", "a@example.com", "Asia/Tokyo", "2027-01-15 12:00:00Z"]
    ]
    [held] = (await api.ListSubscriptions(tenant_id="acme")).subscriptions
    assert (held.quantity, held.interval) == (4, "year")
    assert said == f"Subscribed acme to pro: {held.id} is trialing.\n"


async def test_a_grant_is_given_listed_and_revoked(api, run, tenant):
    terms = "--reason", "Outage", "--expires", "2027-03-01T09:00-03:00", "--prepaid"

    said = (await run("grant", "create", tenant, "api_calls=50", *terms)).succeeded()

    [grant] = (await api.ListGrants(tenant_id=tenant)).grants
    assert (when(grant.expires_at), grant.prepaid) == (at("2027-03-01T12:00:00"), True)
    assert said == f"Granted 50 api_calls to {tenant} as {grant.id}, until 2027-03-01 12:00:00Z.\n"
    assert rows(await run("grant", "list", tenant)) == [
        [grant.id, "active", "api_calls", "50", "50", "2027-03-01 12:00:00Z", "Outage"]
    ]
    revoked = await run("grant", "revoke", tenant, grant.id, "--reason", "In error")
    assert revoked.succeeded() == f"{grant.id} is revoked.\n"
    assert await api.remaining(tenant, "api_calls") == 100


@pytest.mark.parametrize(
    ("kind", "setting", "listed"),
    [
        ("limit", "seats=0", "0"),
        ("limit", "seats=unlimited", "unlimited"),
        ("feature", "sso=False", "false"),
        ("feature", "support=24", "24"),
        ("feature", 'support="24"', '"24"'),
        ("feature", "support=a=b", '"a=b"'),
        ("observe", "=true", "true"),
    ],
)
async def test_an_override_is_set_listed_and_ended(api, run, tenant, kind, setting, listed):
    name, terms = setting.partition("=")[0], ("--kind", kind, "--reason", "Pilot")

    said = await run("override", "set", tenant, setting, *terms, "--expires", "2027-03-01")

    assert said.succeeded().endswith(f" to {listed}, until 2027-03-01 00:00:00Z.\n")
    assert rows(await run("override", "list", tenant)) == [
        [kind, name, "", listed, "2027-03-01 00:00:00Z", "Pilot"]
    ]
    (await run("override", "end", tenant, name, *terms)).succeeded()
    assert not (await api.ListOverrides(tenant_id=tenant)).overrides


@pytest.mark.parametrize(
    ("line", "saying"),
    [
        ("consume t api_calls", "in the form api_calls=1"),
        ("consume t api_calls=1.5", "whole number"),
        ("consume t api_calls=-1", "whole number"),
        ("consume t api_calls=9223372036854775808", "whole number"),
        ("consume t seats=1 seats=2", "only once"),
        ("consume t seats=1 --entity ana", "member=ana"),
        ("consume t seats=1 --key=", "empty"),
        ("consume t seats=1 --timeout nan", "seconds"),
        ("consume \udcff seats=1", "tenant_id"),
        ("call gettenat", "Did you mean TenantService/GetTenant?"),
        ("call OrderService/GetTenant", "Did you mean TenantService/GetTenant?"),
        ("call WatchEntitlements", "stream"),
        ("call GetTenant {", "not valid JSON"),
        ('call GetTenant {"tenant":"t"}', "tenantId"),
        ("grant create t seats=1 --reason r --expires 2040-03-01T09:00", "zone"),
        ("override set t sso=true --reason r", "--kind feature"),
        ("override set t seats=1 --kind observe --reason r", "true or false"),
        ("consum", "Did you mean 'consume'?"),
    ],
)
async def test_a_bad_command_line_exits_2_before_it_needs_a_server(line, saying):
    (await quotum(*line.split(), env={"COLUMNS": "500"})).refused(saying, code=2)


@pytest.mark.parametrize(
    ("line", "env", "saying"),
    [
        ("consume nobody seats=1", {}, "quotum tenant create"),
        ("consume {} sets=1", {}, "quotum call GetCatalog"),
        ("subscribe {} gold", {}, "quotum call GetCatalog"),
        ("grant revoke {} none --reason r", {}, "quotum grant list"),
        ("override end {} seats --reason r", {}, "quotum override list"),
        ("tenant list", {"QUOTUM_ADDRESS": ""}, ". .quotum/dev.env"),
        ("tenant list", {"QUOTUM_ADDRESS": "http://127.0.0.1:1"}, "not a URL"),
        ("tenant list", {"QUOTUM_API_KEY": ""}, "Set QUOTUM_API_KEY"),
        ("tenant list", {"QUOTUM_CLIENT_TLS": "maybe"}, "true or false"),
        ("tenant list", {"QUOTUM_CLIENT_TLS_CA": __file__}, "QUOTUM_CLIENT_TLS_CA a PEM file"),
    ],
)
async def test_an_error_exits_1_and_says_what_to_do(run, tenant, line, env, saying):
    finished = await run(*line.format(tenant).split(), **env)

    finished.refused(saying)
    assert finished.stdout == ""


async def test_with_no_answer_it_names_the_key_to_repeat_with(run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        finished = await run("consume", "t", "seats=1", "--timeout", 0.2, QUOTUM_ADDRESS=address)

    assert re.search("idempotency key [0-9a-f]{32}", finished.refused(f"is at {address}"))


async def test_the_admin_key_only_makes_up_for_a_missing_scope_and_never_consumes(api, run, tenant):
    reader = (await api.CreateApiKey(scopes=["read"])).key
    both = {"QUOTUM_API_KEY": reader, "QUOTUM_ADMIN_KEY": api.key}

    (await run("tenant", "list", QUOTUM_API_KEY=reader)).refused("MISSING_SCOPE", "support")
    assert tenant in (await run("tenant", "list", **both)).succeeded()
    assert tenant in (await run("tenant", "list", **both | {"QUOTUM_API_KEY": ""})).succeeded()
    (await run("consume", tenant, "seats=1", **both)).refused("MISSING_SCOPE")
    wrong = await run("tenant", "list", **both | {"QUOTUM_API_KEY": f"{reader}x"})
    assert reader not in wrong.refused("INVALID_API_KEY")


async def test_it_calls_over_mutual_tls(deployment, run, tenant, tmp_path_factory):
    ours, theirs = (Identity(tmp_path_factory.mktemp("tls")) for _ in range(2))
    files = {"tls_cert": ours.certificate, "tls_key": ours.key, "tls_client_ca": theirs.certificate}
    use = "consume", tenant, "seats=1"
    tls = {
        "QUOTUM_CLIENT_TLS_CA": str(ours.certificate),
        "QUOTUM_CLIENT_TLS_CERT": str(theirs.certificate),
        "QUOTUM_CLIENT_TLS_KEY": str(theirs.key),
    }

    async with deployment.server(**files) as secure:
        there = {"QUOTUM_ADDRESS": secure.replica.grpc_address}
        (await run(*use, "--timeout", 0.3, **there)).refused("QUOTUM_CLIENT_TLS=true")
        (await run(*use, **there, **tls)).succeeded()
    # A server in plaintext must not be settled for.
    (await run(*use, "--timeout", 0.3, QUOTUM_CLIENT_TLS="true")).refused("NO_ANSWER")


async def test_consume_loads_none_of_the_servers_libraries(api, tenant):
    script = f"python -X importtime -m quotum consume {tenant} seats=1 2>&1"

    loaded = set(re.findall(r"\| +(\w+)$", await paste(script, env=reaching(api)), re.MULTILINE))

    assert "grpc" in loaded
    assert not loaded & {"asyncpg", "httpx", "pydantic_settings", "sqlalchemy"}
