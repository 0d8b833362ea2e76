import json
from contextlib import contextmanager

import asyncpg
import pytest

from quotum.limits.guards import managing
from quotum.limits.guards.managing import Binding

QUOTA_EXCEEDED, UNKNOWN_TENANT, NEW_PARTITION, BAD_ENTITY = "QT010", "QT011", "QT012", "QT014"


async def install(owner, table, tenant_column="tenant", dimension="projects", **options):
    await managing.install(owner, Binding(table, tenant_column, dimension, **options))


@contextmanager
def refused(sqlstate=QUOTA_EXCEEDED):
    """Yields the error's detail, filled in afterwards."""
    detail = {}
    with pytest.raises(asyncpg.PostgresError) as caught:
        yield detail
    assert caught.value.sqlstate == sqlstate, caught.value
    if sqlstate in (QUOTA_EXCEEDED, BAD_ENTITY):
        detail |= json.loads(caught.value.detail)


async def counts(owner, dimension="projects"):
    """What each tenant has, once it is checked against the rows and the ledger."""
    assert await managing.differences(owner, dimension) == []
    rows = await owner.fetch(
        """
        SELECT tenant_id, used, dimension = $1 AS is_stock, (
            SELECT sum(amount) FROM quotum.postings
            WHERE (tenant_id, dimension, entity) = (own.tenant_id, own.dimension, own.entity)
        ) AS entered
        FROM quotum.counters AS own WHERE dimension IN (SELECT quotum.with_its_caps($1))
        """,
        dimension,
    )
    assert all(row["used"] == (row["entered"] or 0) for row in rows)
    return {row["tenant_id"]: row["used"] for row in rows if row["used"] and row["is_stock"]}


def insert(*tenants, table="projects"):
    return f"INSERT INTO {table} (tenant) VALUES " + ", ".join(f"('{each}')" for each in tenants)
