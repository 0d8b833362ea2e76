"""Puts many subscriptions in a state at once, and holds a writer at a known point."""

from contextlib import asynccontextmanager

from tests.support.deployment import catalog_data, connected
from tests.support.waiting import eventually


def numbered(number):
    """Sweeps take tenants in this order."""
    return f"due-{number:06}"


async def seed_overdue(connection, count):
    """Tenants 1 to `count`, each with a Pro subscription whose grace ran out yesterday."""
    await connection.execute(
        """
        WITH made AS (
            INSERT INTO quotum.tenants (
                id, name, email, time_zone, locale, stripe_customer_id, asaas_customer_id,
                created_at
            )
            SELECT id, '', '', 'UTC', 'en', '', '', quotum.business_time() - interval '40 days'
            FROM unnest($1::text[]) AS id
            RETURNING id, created_at
        )
        INSERT INTO quotum.subscriptions (
            tenant_id, id, plan, plan_version, status, billing_interval, billing_anchor,
            past_due_since, activated_at, created_at
        )
        SELECT id, 'sub_' || id, 'pro', (SELECT version FROM quotum.plans WHERE id = 'pro'),
            'past_due', 'month', created_at, created_at + interval '32 days', created_at, created_at
        FROM made
        """,
        [numbered(number + 1) for number in range(count)],
    )


async def downgrades(connection):
    """How many seeded subscriptions have ended, the events that say so, and their tenants."""
    return tuple(
        await connection.fetchrow(
            """
            SELECT (SELECT count(*) FROM quotum.subscriptions WHERE status = 'canceled'),
                count(*), count(DISTINCT tenant_id)
            FROM quotum.billing_events WHERE type = 'subscription.downgraded'
            """
        )
    )


async def set_policy(deployment, **policy):
    catalog = catalog_data()
    catalog["policy"] |= policy
    await deployment.apply(catalog)


@asynccontextmanager
async def stalled(deployment, tenant):
    """Whoever appends an event for the tenant stops there, with its change made but not committed.

    Yields a function that waits until that many sessions are held up, by it or behind it.
    """
    async with connected(deployment.owner_url) as owner:
        await owner.execute(
            f"""
            CREATE OR REPLACE FUNCTION public.stall() RETURNS trigger SET lock_timeout = 0
            LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(7, 7); RETURN NULL; END';
            CREATE OR REPLACE TRIGGER stall AFTER INSERT ON quotum.billing_events
                FOR EACH ROW WHEN (NEW.tenant_id = '{tenant}') EXECUTE FUNCTION public.stall();
            SELECT pg_advisory_lock(7, 7);
            """
        )
        waiting = """
            SELECT count(*) >= $1 FROM pg_stat_activity
            WHERE datname = current_database() AND pg_blocking_pids(pid) <> '{}'
        """
        yield lambda sessions=1: eventually(lambda: owner.fetchval(waiting, sessions))
