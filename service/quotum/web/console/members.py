"""A tenant's members, or its entities of another kind: the fullest first, and each one's meters."""

from starlette.responses import Response

from quotum.accounts.tenants.store import get_tenant
from quotum.base.db.pages import Page
from quotum.limits.reservations.lapsing import reading_usage
from quotum.limits.rights.entities import capped_per, kinds_by_cap
from quotum.limits.rights.model import Quota
from quotum.limits.rights.reading import get_entitlements
from quotum.limits.usage.explaining import limits_of
from quotum.limits.usage.fullest import list_entities
from quotum.web.console.chart import chart_of
from quotum.web.console.lists import Listing, columns
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit

_MEMBERS = Listing(
    "members",
    columns("entity dimension used exact_used limit remaining level window_end"),
    "tenant cap",
)


async def members(visit: Visit) -> Response:
    async with visit.reading() as tx:
        tenant = await get_tenant(tx, visit.tenant_id)
        kinds = await kinds_by_cap(tx)
    cap = visit.query("cap") or next(iter(kinds), "")

    async def fetch(size: int, token: str) -> Page[Quota]:
        if not cap:
            return Page([], "")
        async with reading_usage(visit.database, visit.caller, tenant.id) as tx:
            return await list_entities(tx, tenant.id, cap, size, token)

    return await _MEMBERS.show(visit, fetch, tenant=tenant, kinds=kinds, cap=cap)


async def member(visit: Visit) -> Response:
    """Its own caps, and the tenant's limits on the same uses, since either can deny it."""
    kind, entity = visit.query("kind"), visit.query("id")
    named = {kind: entity}
    async with reading_usage(visit.database, visit.caller, visit.tenant_id) as tx:
        tenant = await get_tenant(tx, visit.tenant_id)
        rights = await get_entitlements(tx, tenant.id, named)
        limits = await limits_of(tx, tenant.id, rights.quotas, named)
        capped = await capped_per(tx, kind)
    shown = [each for each in limits if (each.caps or each.quota.dimension) in capped]
    return visit.render(
        "member",
        tenant=tenant,
        kind=kind,
        entity=entity,
        limits=shown,
        chart=await chart_of(visit, tenant, shown, tx.now, named),
        now=tx.now,
    )


routes = [route("members", members), route("member", member)]
