"""A tenant's last days of usage, in the few series that a chart can stack."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

from quotum.accounts.tenants.model import Tenant
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.limits.reports.queries import Bucket, Query, query_usage

USUAL_DAYS = 30
# More colours than these cannot be told apart.
MAX_SERIES = 5


class Series(NamedTuple):
    group: str | None
    """Empty for uses with no such label, and None for the groups that did not fit."""
    quantities: Mapping[date, Decimal]


def last_days(tenant: Tenant, now: datetime, count: int = USUAL_DAYS) -> list[date]:
    today = now.astimezone(ZoneInfo(tenant.time_zone)).date()
    return [today - timedelta(days=ago) for ago in reversed(range(count))]


def daily_query(
    tenant: Tenant, dimension: str, days: list[date], by: str, entities: Mapping[str, str]
) -> Query:
    since, until = (
        datetime.combine(day, time(), ZoneInfo(tenant.time_zone))
        for day in (days[0], days[-1] + timedelta(days=1))
    )
    group_by = [by] if by else []
    return Query(
        tenant.id, dimension, since, until, Bucket.DAY, group_by, entities, max_groups=MAX_SERIES
    )


async def daily_series(database: Database, caller: Caller, query: Query) -> list[Series]:
    """The largest comes first, and the rest last."""
    usage = await query_usage(database, caller, query)
    groups: dict[str | None, dict[date, Decimal]] = defaultdict(dict)
    for start, group, quantity in usage.rows:
        assert start
        name = None if group is None else next(iter(group.values()), "")
        groups[name][start.astimezone(ZoneInfo(usage.time_zone)).date()] = quantity
    return sorted(
        map(Series._make, groups.items()),
        key=lambda each: (each.group is None, -sum(each.quantities.values()), each.group),
    )
