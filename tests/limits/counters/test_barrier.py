import asyncpg
import pytest

from quotum.base.caller import Caller
from quotum.base.errors import Forbidden
from quotum.limits.decisions.requests import Operation, encoded, use
from tests.support.deployment import connected

PAST_LIMIT, EVENT_CHANGE = "QT001", "QT002"
NO_PRIVILEGE = "42501"

RAISES = [
    "UPDATE {counters} SET used = 101 WHERE tenant_id = 'free'",
    "UPDATE {counters} SET tenant_id = 'free', window_start = '2020-01-01' WHERE tenant_id = 'pro'",
    "UPDATE {counters} SET dimension = 'seats' WHERE tenant_id = 'free'",
    "INSERT INTO {counters} VALUES ('free', 'projects', '-infinity', 'infinity', NULL, 4)",
    "INSERT INTO {counters} VALUES ('free', 'tokens', '2027-01-01', '2027-02-01', NULL, 1)",
    "INSERT INTO {counters} SELECT * FROM {counters} WHERE tenant_id = 'free'"
    " ON CONFLICT (tenant_id, dimension, entity, window_start) DO UPDATE SET used = 101",
    "UPDATE {counters} SET terms.allowance = 500, revision = revision + 1",
    "MERGE INTO {counters} USING (SELECT) AS one ON tenant_id = 'free'"
    " WHEN MATCHED THEN UPDATE SET used = 101",
]
EVENT_CHANGES = [
    "UPDATE quotum.billing_events SET actor = 'nobody'",
    "DELETE FROM quotum.billing_events",
    "TRUNCATE quotum.billing_events",
]


@pytest.fixture(autouse=True)
async def tenants(api):
    await api.consume(await api.new_tenant(id="free"), api_calls=50)
    await api.consume(await api.new_tenant("pro", id="pro"), api_calls=500)


async def refusal(connection, statement, *arguments):
    with pytest.raises(asyncpg.PostgresError) as caught:
        await connection.execute(statement, *arguments)
    return caught.value.sqlstate


def request(tenant, *items, operation="consume"):
    return (
        tenant,
        "k",
        use(Caller("psql"), Operation.CONSUME, [("api_calls", 1)])._replace(
            operation=operation,
            dimensions=[name for name, _ in items],
            quantities=[quantity for _, quantity in items],
        ),
    )


async def decide(connection, *requests):
    call = "SELECT quotum.decide(quotum.decoded($1, $2, $3, $4), false)"
    return [answer["outcome"] for answer in await connection.fetchval(call, *encoded(requests))]


async def test_nobody_raises_a_counter_past_its_limit_through_any_relation(api, owner, superuser):
    relations = await owner.fetch(
        "SELECT 'quotum.counters' UNION"
        " SELECT relid::text FROM pg_partition_tree('quotum.counters')"
    )
    sessions = [
        (owner, "RESET ALL"),
        (superuser, "SET session_replication_role = replica"),
        (superuser, "SET ROLE quotum_owner"),
    ]
    for connection, disguise in sessions:
        await connection.execute(disguise)
        for (relation,) in relations:
            for statement in RAISES:
                assert await refusal(connection, statement.format(counters=relation)) == PAST_LIMIT

    assert await api.used("free", "api_calls") == 50


async def test_a_limit_that_cannot_be_found_lets_nothing_through(superuser):
    await superuser.execute("SET session_replication_role = replica")  # No foreign keys.
    for tenant, dimension in (("nobody", "api_calls"), ("pro", "nothing")):
        insert = "INSERT INTO quotum.counters VALUES ($1, $2, '-infinity', 'infinity', NULL, 1)"
        assert await refusal(superuser, insert, tenant, dimension) == PAST_LIMIT


async def test_the_owner_may_move_a_counter_within_its_limit(api, owner):
    await owner.execute("UPDATE quotum.counters SET used = 100 WHERE tenant_id = 'free'")

    assert not (await api.consume("free", api_calls=1)).allowed


async def test_an_old_snapshot_cannot_use_a_limit_that_was_lowered_since(api, owner):
    held = (await api.GetEntitlements(tenant_id="pro")).subscription_id

    async with owner.transaction(isolation="repeatable_read"):
        await owner.execute("SELECT FROM quotum.subscriptions")
        await api.CancelSubscription(tenant_id="pro", subscription_id=held)
        raise_it = "UPDATE quotum.counters SET used = 900 WHERE tenant_id = 'pro'"
        assert await refusal(owner, raise_it) == "40001"


async def test_the_runtime_role_writes_no_usage_and_changes_no_event(runtime):
    statements = [
        *(statement.format(counters="quotum.counters") for statement in RAISES),
        *EVENT_CHANGES,
        *(f"DELETE FROM quotum.{table}" for table in ("counters", "ledger", "decisions")),
        "UPDATE quotum.counters SET used = 0",
        "INSERT INTO quotum.ledger (tenant_id) VALUES ('free')",
        "UPDATE quotum.plan_limits SET allowance = NULL",
        "UPDATE quotum.deployment SET environment = 'test'",
        "ALTER TABLE quotum.counters DISABLE TRIGGER barrier",
        "SELECT quotum.post('{}', '{}', NULL, NULL, now())",
    ]
    for statement in statements:
        assert await refusal(runtime, statement) == NO_PRIVILEGE, statement


async def test_not_even_the_owner_changes_a_billing_event(owner):
    for statement in EVENT_CHANGES:
        assert await refusal(owner, statement) == EVENT_CHANGE


async def test_calling_the_decision_function_by_hand_passes_no_limit(api, runtime):
    outcomes = await decide(
        runtime,
        request("free", ("api_calls", 51)),
        request("free", ("api_calls", 50), ("api_calls", 50)),
        request("free", ("api_calls", -5)),
        request("free", ("api_calls", None)),
        request("free", ("projects", -5), operation="release"),
        *(request("free", ("api_calls", 51), operation=own) for own in ("import", "guard", "set")),
    )

    assert outcomes == ["limit_exceeded"] * 2 + ["malformed"] * 6
    assert await api.used("free", "api_calls") == 50


async def test_decisions_are_exact_and_durable_whatever_the_databases_defaults(deployment, owner):
    await owner.execute(
        f"""
        ALTER DATABASE {deployment.name} SET default_transaction_isolation = serializable;
        ALTER DATABASE {deployment.name} SET synchronous_commit = off;
        ALTER DATABASE {deployment.name} SET timezone = 'Pacific/Kiritimati';
        CREATE FUNCTION durable() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN ASSERT current_setting('synchronous_commit') = 'on'; RETURN NULL; END $$;
        CREATE CONSTRAINT TRIGGER durable AFTER INSERT ON quotum.ledger INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION durable();
        CREATE CONSTRAINT TRIGGER durable AFTER INSERT ON quotum.billing_events INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION durable();
        """
    )
    async with deployment.server() as api:
        await api.subscribe("free", "pro")
        assert (await api.consume("free", api_calls=1)).quotas[0].used == 51


async def test_a_bound_transaction_sees_no_other_tenants_rows_in_any_table(deployment, api, owner):
    for tenant in ("free", "pro"):
        await api.subscribe(tenant, "pro", idempotency_key="k")
        await api.new_key("read", tenant=tenant)
    columns = await owner.fetch(
        """
        SELECT table_name, column_name FROM information_schema.columns
        WHERE table_schema = 'quotum'
            AND (column_name = 'tenant_id' OR (table_name, column_name) = ('tenants', 'id'))
        """
    )
    assert len(columns) >= 8

    bound = Caller("test", bound_tenant="free")
    async with deployment.database() as database, database.reading(bound) as tx:
        for table, column in columns:
            seen = await tx.values(f"SELECT DISTINCT {column} FROM quotum.{table}")
            assert set(seen) <= {"free"}, table
        assert await tx.values("SELECT id FROM quotum.tenants") == ["free"]


async def test_the_decision_function_checks_the_binding_itself(api, runtime):
    bound = Caller("test", bound_tenant="free")
    with pytest.raises(Forbidden):
        await api.replica.backend.decider.decide(
            ("pro", "k", use(bound, Operation.CONSUME, [("api_calls", 1)]))
        )

    await runtime.execute("SET quotum.bound_tenant = 'free'")
    assert await decide(runtime, request("pro", ("api_calls", 1))) == ["forbidden"]


async def test_other_roles_have_no_way_in(deployment, superuser):
    stranger = f"stranger_{deployment.name}"
    await superuser.execute(f"CREATE ROLE {stranger}; GRANT USAGE ON SCHEMA quotum TO {stranger}")
    async with connected(deployment.superuser_url) as connection:
        await connection.execute(f"SET SESSION AUTHORIZATION {stranger}")
        for statement in ("SELECT quotum.decide('{}', true)", "TABLE quotum.tenants"):
            assert await refusal(connection, statement) == NO_PRIVILEGE
