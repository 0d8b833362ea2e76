"""Seeded statements from several sessions at once, at every isolation level."""

import asyncio
from collections import Counter
from random import Random

import asyncpg
import pytest

from tests.support.deployment import connected
from tests.support.guards import counts, install

LIMITS = {"a": 3, "b": 3, "c": 20}
TRANSACTIONS = 40
ISOLATIONS = ("read_committed", "repeatable_read", "serializable")
# Refused, told to retry, deadlocked over the tables' own rows, or a duplicate id.
EXPECTED = ("QT010", "40001", "40P01", "23505")
LIVE_ROWS = """
    SELECT tenant, count(*) FROM (TABLE plain UNION ALL TABLE parted) AS every
    WHERE is_live AND tenant IS NOT NULL GROUP BY tenant
"""


def statement(random):
    table, other = random.sample(["plain", "parted"], 2)
    tenant = random.choice([*(f"'{each}'" for each in LIMITS), "NULL"])
    some = f"id % 5 = {random.randrange(5)}"
    ids = random.sample(range(40), random.randint(1, 3))
    rows = ", ".join(f"({n}, '{random.choice('abcc')}', {random.random() < 0.8})" for n in ids)
    choices = {
        f"INSERT INTO {table} VALUES {rows}": 4,
        f"INSERT INTO {table} VALUES {rows} ON CONFLICT DO NOTHING": 4,
        f"INSERT INTO {table} VALUES {rows} ON CONFLICT (id) DO UPDATE SET tenant = {tenant}": 4,
        f"INSERT INTO parted_low VALUES ({ids[0] % 20}, {tenant}, true)": 2,
        f"UPDATE {table} SET tenant = {tenant} WHERE {some}": 3,
        f"UPDATE {table} SET is_live = NOT is_live WHERE {some}": 3,
        f"UPDATE {table} SET id = 39 - id WHERE id = {ids[0]}": 1,
        f"DELETE FROM {table} WHERE {some}": 2,
        f"WITH moved AS (DELETE FROM {other} WHERE {some} RETURNING *)"
        f" INSERT INTO {table} TABLE moved ON CONFLICT DO NOTHING": 2,
        f"MERGE INTO {table} USING (VALUES {rows}) AS given (n, who, keeps) ON id = n"
        " WHEN MATCHED AND keeps THEN UPDATE SET tenant = who WHEN MATCHED THEN DELETE"
        " WHEN NOT MATCHED THEN INSERT VALUES (n, who, keeps)": 4,
        f"SAVEPOINT s; DELETE FROM {table} WHERE {some}; ROLLBACK TO s": 1,
        f"TRUNCATE {random.choice([table, 'parted_low'])}": 0.3,
    }
    return random.choices(list(choices), choices.values())[0]


async def write(url, random, ends):
    async with connected(url) as session:
        await session.execute("SET deadlock_timeout = '20ms'")
        for _ in range(TRANSACTIONS):
            isolation = random.choice(ISOLATIONS)
            statements = [statement(random) for _ in range(random.randint(1, 2))]
            try:
                async with session.transaction(isolation=isolation):
                    for each in statements:
                        await session.execute(each)
                ends[isolation] += 1
            except asyncpg.PostgresError as error:
                ends[error.sqlstate] += 1
                if error.sqlstate not in EXPECTED:
                    raise
            if isolation == "read_committed":
                await check_limits(session)


async def check_limits(session):
    try:
        rows = await session.fetch(LIVE_ROWS)
    except asyncpg.DeadlockDetectedError:
        return
    assert all(count <= LIMITS[tenant] for tenant, count in rows)


@pytest.mark.parametrize("seed", range(2))
async def test_counters_equal_rows_and_no_tenant_passes_its_limit(deployment, api, owner, seed):
    for tenant in LIMITS:
        await api.new_tenant("pro" if tenant == "c" else None, id=tenant)
    await owner.execute(
        """
        CREATE TABLE plain (id integer PRIMARY KEY, tenant text, is_live boolean);
        CREATE TABLE parted (LIKE plain INCLUDING ALL) PARTITION BY RANGE (id);
        CREATE TABLE parted_low PARTITION OF parted FOR VALUES FROM (0) TO (20);
        CREATE TABLE parted_high PARTITION OF parted DEFAULT;
        """
    )
    for table in ("plain", "parted"):
        await install(owner, table, condition="is_live")
    ends = Counter()

    await asyncio.gather(
        *(write(deployment.superuser_url, Random(f"{seed} {n}"), ends) for n in range(4))
    )

    assert await counts(owner) == dict(map(tuple, await owner.fetch(LIVE_ROWS)))
    await check_limits(owner)
    assert all(ends[each] for each in (*ISOLATIONS, "QT010")), ends
