"""Decisions, reads of entitlements and gateway events run at SERIALIZABLE."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta
from zlib import crc32

import pytest

from tests.support import stripe_events as stripe
from tests.support.deployment import START, connected
from tests.support.metrics import scraped
from tests.support.waiting import eventually

NOTE_LEVELS = """
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
    BEGIN
        INSERT INTO public.levels VALUES (current_setting('transaction_isolation')); RETURN NULL;
    END $$;
    CREATE TABLE levels (level text);
    CREATE TRIGGER note AFTER INSERT ON quotum.ledger EXECUTE FUNCTION note();
    CREATE TRIGGER note AFTER INSERT ON quotum.gateway_events EXECUTE FUNCTION note();
"""
SHOW_LEVEL_AS_A_FEATURE = """
    CREATE OR REPLACE FUNCTION quotum.features(
        features jsonb, tenant text, subscription quotum.subscriptions, moment timestamptz
    ) RETURNS jsonb LANGUAGE sql STABLE RETURN jsonb_build_object(
        'level', current_setting('transaction_isolation'),
        'read_only', current_setting('transaction_read_only')
    )
"""
WAIT_IN_THE_LEDGER = """
    CREATE FUNCTION wait() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$
    BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END $$;
    CREATE TRIGGER wait AFTER INSERT ON quotum.ledger FOR EACH ROW WHEN (NEW.tenant_id = '{}')
        EXECUTE FUNCTION wait();
"""
WAITING = """
    SELECT count(*) >= $1 FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE NOT granted AND datname = current_database()
"""


async def edit_routine(owner, name, old, new):
    source = await owner.fetchval("SELECT pg_get_functiondef($1::text::regproc)", f"quotum.{name}")
    assert old in source
    await owner.execute(source.replace(old, new))


async def until_waiting(owner, sessions):
    await eventually(lambda: owner.fetchval(WAITING, sessions))


@asynccontextmanager
async def locked(deployment, statement):
    async with connected(deployment.owner_url) as holder, holder.transaction():
        await holder.execute(statement)
        yield holder


@pytest.mark.parametrize("level", ["serializable", "read committed"])
async def test_each_runs_at_the_level_that_is_set(deployment, owner, level):
    await owner.execute(NOTE_LEVELS + SHOW_LEVEL_AS_A_FEATURE)
    chosen = {} if level == "serializable" else {"isolation": "read_committed"}
    async with deployment.server(stripe_webhook_secrets=stripe.SECRET, **chosen) as api:
        tenant = await api.new_tenant(stripe_customer_id="cus_1")

        await api.consume(tenant, projects=1)
        await api.release(tenant, projects=1)
        await stripe.send(api, stripe.update("cus_1"))
        features = (await api.GetEntitlements(tenant_id=tenant)).features

    assert [row[0] for row in await owner.fetch("TABLE levels")] == [level] * 3
    assert dict(features) == {"level": level, "read_only": "on"}


@pytest.mark.parametrize(("isolation", "allowed"), [("serializable", 1), ("read_committed", 2)])
async def test_with_no_gate_serializable_alone_keeps_the_limit(
    deployment, owner, isolation, allowed
):
    """At READ COMMITTED the same race passes it, which shows that the gates are really gone."""
    await edit_routine(owner, "decide", "FOR NO KEY UPDATE SKIP LOCKED", "")
    await edit_routine(owner, "decide", "SET lock_timeout TO '20ms'", "")
    await edit_routine(owner, "decide_in_lane", "IN EXCLUSIVE MODE", "IN ROW SHARE MODE")
    await edit_routine(owner, "post", "BEGIN", "BEGIN PERFORM pg_advisory_xact_lock(1);")
    async with (
        deployment.server(isolation=isolation) as first,
        deployment.server(isolation=isolation) as second,
    ):
        await first.consume(await first.new_tenant(id="acme"), api_calls=99)

        # Both have read the counter before either writes it.
        async with locked(deployment, "SELECT pg_advisory_xact_lock(1)"):
            racing = asyncio.gather(*(api.consume("acme", api_calls=1) for api in (first, second)))
            await until_waiting(owner, 2)

        assert sum(answer.allowed for answer in await racing) == allowed


async def test_a_serialization_failure_is_retried_and_counted(deployment, owner):
    await owner.execute(
        """
        CREATE SEQUENCE attempts; GRANT USAGE ON SEQUENCE attempts TO PUBLIC;
        CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF nextval('public.attempts') % 6 <> 0 THEN RAISE serialization_failure; END IF;
            RETURN NULL;
        END $$;
        CREATE TRIGGER fail AFTER INSERT ON quotum.ledger EXECUTE FUNCTION fail();
        CREATE TRIGGER fail AFTER INSERT ON quotum.gateway_events EXECUTE FUNCTION fail();
        """
    )
    async with deployment.server(stripe_webhook_secrets=stripe.SECRET) as api:
        tenant, before = await api.new_tenant(stripe_customer_id="cus_1"), await scraped(api)

        assert (await api.consume(tenant, api_calls=1)).quotas[0].used == 1
        await stripe.send(api, stripe.update("cus_1"))

        assert await api.plan(tenant) == "pro"
        after = await scraped(api)
    for work in ("decision", "gateway_event"):
        metric = "serialization_failures_total", work
        assert after[metric] - before[metric] == 5


async def test_batches_of_different_lanes_do_not_wait_for_each_other(deployment, owner):
    slow, same_lane, other_lane = "a", "b", "d"
    assert [crc32(name.encode()) % 2 for name in (slow, same_lane, other_lane)] == [1, 1, 0]
    await owner.execute(WAIT_IN_THE_LEDGER.format(slow))
    async with (
        deployment.server(decision_lanes=2) as first,
        deployment.server(decision_lanes=2) as second,
    ):
        for tenant in (slow, same_lane, other_lane):
            await first.new_tenant(id=tenant)

        async with locked(deployment, "SELECT pg_advisory_xact_lock(1)"):
            held_up = [asyncio.create_task(first.consume(slow, api_calls=1))]
            await until_waiting(owner, 1)
            held_up.append(asyncio.create_task(second.consume(same_lane, api_calls=1)))
            await until_waiting(owner, 2)

            for api in (first, second):
                assert (await api.consume(other_lane, api_calls=1)).allowed
            assert not any(each.done() for each in held_up)

        assert all(answer.allowed for answer in await asyncio.gather(*held_up))


async def test_a_steady_queue_of_writers_starves_no_decision_and_no_event(deployment, warm_api):
    api = await warm_api(stripe_webhook_secrets=stripe.SECRET)
    tenant, is_over = await api.new_tenant(stripe_customer_id="cus_1"), False

    async def keep_writing():
        while not is_over:
            await api.UpdateTenant(tenant={"id": tenant, "name": "Acme"})

    writers = asyncio.gather(*(keep_writing() for _ in range(6)))
    try:
        for _ in range(5):
            assert (await api.consume(tenant, api_calls=1)).allowed
        await stripe.send(api, stripe.update("cus_1"))
    finally:
        is_over = True
        await writers

    assert await api.plan(tenant) == "pro"


async def test_entitlements_take_no_gate_even_with_an_overdue_reservation(deployment, api, owner):
    tenant = await api.new_tenant()
    await api.grant(tenant, "api_calls", 25)
    await api.consume(tenant, api_calls=10)
    await api.reserve(tenant, api_calls=110)
    await api.set_clock(START + timedelta(minutes=1))

    async with locked(deployment, "SELECT FROM quotum.tenants FOR UPDATE"):
        shown = await api.quota(tenant, "api_calls")

    assert (shown.used, shown.reserved, shown.limit, shown.remaining) == (10, 0, 125, 115)
    assert await owner.fetchval("SELECT status FROM quotum.reservations") == "open"


async def test_whoever_posts_metered_usage_takes_the_gate(deployment, api, owner):
    """So a tenant's entries commit in order of id, which settlement relies on."""
    await owner.execute("SELECT quotum.set_meter('api_calls', 'calls', 0, '{}')")
    await edit_routine(owner, "decide", "FOR NO KEY UPDATE SKIP LOCKED", "")
    await edit_routine(owner, "decide", "SET lock_timeout TO '20ms'", "")
    tenant = await api.new_tenant()
    await api.consume(tenant, api_calls=1)
    drawn = await owner.fetchval("SELECT quotum.last_entry()")

    async with locked(deployment, "SELECT FROM quotum.tenants FOR NO KEY UPDATE"):
        waiting = asyncio.create_task(api.consume(tenant, api_calls=1))
        await until_waiting(owner, 1)
        assert await owner.fetchval("SELECT quotum.last_entry()") == drawn

    assert (await waiting).allowed
