"""Reads usage as reports tell it."""

from decimal import Decimal

from tests.support.api import at, when

# What the retention sweep does first, for tests that prune without it.
SUM_USAGE = "SELECT quotum.sum_usage(quotum.last_entry(), 100000)"


async def sums(api, tenant, dimension, *group_by, bucket=None, start=None, end=None, **fields):
    """Each row's quantity, by its start in UTC, if it has a bucket, and its groups."""
    answer = await api.QueryUsage(
        tenant_id=tenant,
        dimension=dimension,
        group_by=group_by,
        bucket=bucket and f"USAGE_BUCKET_{bucket.upper()}",
        start_time=at(start) if isinstance(start, str) else start,
        end_time=at(end) if isinstance(end, str) else end,
        **fields,
    )
    found = {}
    for row in answer.rows:
        begins = [f"{when(row.start_time):%Y-%m-%dT%H:%M}"] if bucket else []
        groups = ["(other)"] if row.is_other else [row.group[key] for key in group_by]
        found[" ".join(begins + groups)] = Decimal(row.quantity)
    assert len(found) == len(answer.rows)
    return found


async def read_on(api, cursor="", page_size=0):
    """The entries up to the feed's present end, and the cursor there."""
    entries = []
    while True:
        page = await api.ReadLedger(cursor=cursor, page_size=page_size)
        entries, cursor = [*entries, *page.entries], page.next_cursor
        if not page.entries:
            return entries, cursor
