"""The audit trail, which for one tenant is its timeline."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from starlette.responses import Response

from quotum.accounts.events.model import EventType, LoggedEvent
from quotum.accounts.events.search import EventFilter, find_events, key_names
from quotum.accounts.tenants.store import erased_among, get_tenant
from quotum.base import fields
from quotum.base.db.pages import Page
from quotum.base.errors import Invalid
from quotum.web.console.lists import Listing, columns
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit

_LISTING = Listing(
    "events",
    columns(
        "event.id event.occurred_at event.tenant_id event.type event.subscription_id"
        " event.from_status event.to_status event.actor event.reason event.correlation_id"
        " event.data key_name"
    ),
    "tenant type actor from to",
)


@dataclass(frozen=True, slots=True)
class _Row:
    event: LoggedEvent
    key_name: str


async def events(visit: Visit) -> Response:
    kind, first, last = visit.choice("type", EventType), _day(visit, "from"), _day(visit, "to")
    if first and last and first > last:
        raise Invalid("INVALID_FIELD", "from is later than to. Swap them.")
    wanted = EventFilter(
        fields.line("tenant", visit.tenant_id),
        (kind,) if kind else (),
        visit.query("actor").strip(),
        first,
        last + timedelta(days=1) if last else None,
    )

    async def fetch(size: int, token: str) -> Page[_Row]:
        async with visit.reading() as tx:
            page = await find_events(tx, wanted, size, token)
            names = await key_names(tx, {each.actor for each in page.items})
        return Page([_Row(each, names.get(each.actor, "")) for each in page.items], page.next_token)

    tenant = None
    async with visit.reading() as tx:
        # An erased tenant's events remain.
        if wanted.tenant_id and not await erased_among(tx, [wanted.tenant_id]):
            tenant = await get_tenant(tx, wanted.tenant_id)
    return await _LISTING.show(visit, fetch, tenant=tenant, types=sorted(EventType))


def _day(visit: Visit, name: str) -> datetime | None:
    if not (typed := visit.query(name)):
        return None
    try:
        day = date.fromisoformat(typed)
    except ValueError:
        day = date.min
    if not 1900 <= day.year < 3000:
        raise Invalid("INVALID_FIELD", f"{name} must be a date from 1900 to 2999, as 2027-01-31.")
    return datetime.combine(day, time(), UTC)


routes = [route("events", events)]
