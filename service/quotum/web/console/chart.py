"""A tenant's usage by day, stacked by action, entity or property."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

from quotum.accounts.tenants.model import Tenant
from quotum.base.errors import QuotumError
from quotum.limits.reports.queries import Bucket, Query, Row, groupings, query_usage
from quotum.limits.usage.explaining import Limit
from quotum.web.console.visit import Visit

DAYS = 30
GROUPS = 5
# Well within a page's deadline, so that a slow report does not take the meters with it.
TIMEOUT_SECONDS = 5


class Series(NamedTuple):
    group: str | None
    """Empty for uses with no such label, and None for the groups that did not fit."""
    quantities: Mapping[date, Decimal]


@dataclass(slots=True)
class Chart:
    dimensions: Sequence[str]
    dimension: str
    by: str
    days: Sequence[date]
    groupings: Sequence[str] = ()
    series: Sequence[Series] = ()
    problem: str = ""

    def amounts_on(self, day: date) -> list[Decimal]:
        return [each.quantities[day] for each in self.series if day in each.quantities]


async def chart_of(
    visit: Visit,
    tenant: Tenant,
    limits: Sequence[Limit],
    now: datetime,
    entities: Mapping[str, str],
) -> Chart:
    zone = ZoneInfo(tenant.time_zone)
    today = now.astimezone(zone).date()
    days = [today - timedelta(days=ago) for ago in reversed(range(DAYS))]
    uncapped = [each for each in limits if not each.caps]
    names = [each.quota.dimension for each in uncapped]
    dimension = visit.query("chart")
    if names and dimension not in names:
        dimension = max(
            uncapped, key=lambda each: (each.quota.used > 0, each.is_pooled)
        ).quota.dimension
    chart = Chart(names, dimension, visit.query("by") or "action", days)
    if not names:
        return chart

    reports = visit.request.app.state.backend.reports
    since = datetime.combine(days[0], time(), zone)
    until = since + timedelta(days=DAYS)
    query = Query(
        tenant.id, dimension, since, until, Bucket.DAY, [chart.by], entities, max_groups=GROUPS
    )
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            chart.groupings = await groupings(reports, visit.caller, query)
            chart.series = _series((await query_usage(reports, visit.caller, query)).rows, zone)
    except QuotumError as error:
        chart.problem = error.message
    except TimeoutError:
        chart.problem = (
            f"It took more than {TIMEOUT_SECONDS} seconds. Check that a worker is running."
        )
    return chart


def _series(rows: Sequence[Row], zone: ZoneInfo) -> list[Series]:
    """The largest comes first, and the rest last."""
    groups: dict[str | None, dict[date, Decimal]] = defaultdict(dict)
    for row in rows:
        assert row.start_time
        group = next(iter(row.group.values())) if row.group else None
        groups[group][row.start_time.astimezone(zone).date()] = row.quantity
    found = [Series(*each) for each in groups.items()]
    return sorted(found, key=lambda each: (each.group is None, -sum(each.quantities.values())))
