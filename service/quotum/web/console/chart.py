"""A tenant's usage by day, stacked by action, entity or property."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from quotum.accounts.tenants.model import Tenant
from quotum.base.errors import QuotumError
from quotum.limits.reports.daily import Series, daily_query, daily_series, last_days
from quotum.limits.reports.queries import groupings
from quotum.limits.usage.explaining import Limit
from quotum.web.console.visit import Visit

# Well within a page's deadline, so that a slow report does not take the meters with it.
TIMEOUT_SECONDS = 5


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
    days = last_days(tenant, now)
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
    query = daily_query(tenant, dimension, days, chart.by, entities)
    try:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            chart.groupings = await groupings(reports, visit.caller, query)
            chart.series = await daily_series(reports, visit.caller, query)
    except QuotumError as error:
        chart.problem = error.message
    except TimeoutError:
        chart.problem = (
            f"It took more than {TIMEOUT_SECONDS} seconds. Check that a worker is running."
        )
    return chart
