"""A page that shows the widgets, in development only. It stands in for an application's backend,
and asks for no key, so it reaches only the tenants that `quotum dev` made."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from quotum.accounts.keys.widget_tokens import Viewer, create_token
from quotum.backend import Backend
from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.transactions import Transaction
from quotum.limits.decisions import requests
from quotum.limits.decisions.requests import MAX_QUANTITY, Operation, use
from quotum.limits.reports.labels import ENTITY
from quotum.limits.rights.entities import checked
from quotum.limits.rights.reading import read_entitlements
from quotum.web.widgets.answers import as_json
from quotum.web.widgets.demo_tenants import demo_tenants, require_demo_tenant

_FILES = {"": "demo.html", ".css": "demo.css", ".js": "demo.js"}
_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_ACTOR = "widget demo"


async def _file(request: Request) -> Response:
    name = _FILES[request.url.path.rpartition("/demo")[2]]
    headers = {"content-security-policy": _POLICY, "cache-control": "no-cache"}
    return FileResponse(Path(__file__).parent / "page" / name, headers=headers)


async def _tenants(request: Request) -> object:
    backend: Backend = request.app.state.backend
    async with backend.database.reading(Caller(_ACTOR)) as tx:
        return await demo_tenants(tx)


async def _labels(request: Request) -> object:
    """What the tenant's latest uses have named, for the page's menus."""
    backend: Backend = request.app.state.backend
    async with backend.database.reading(Caller(_ACTOR)) as tx:
        rows = await tx.rows(
            """
            SELECT DISTINCT key, value FROM (
                SELECT labels FROM quotum.ledger WHERE tenant_id = :id ORDER BY id DESC LIMIT 500
            ) AS latest, jsonb_each_text(labels) ORDER BY 1, 2
            """,
            id=(await _viewer(tx, request)).tenant_id,
        )
    return {
        "labels": sorted({row["key"] for row in rows}),
        "entities": [
            f"{row['key'].removeprefix(ENTITY)}={row['value']}"
            for row in rows
            if row["key"].startswith(ENTITY)
        ],
    }


async def _token(request: Request) -> object:
    backend: Backend = request.app.state.backend
    async with backend.database.reading(Caller(_ACTOR)) as tx:
        made = await create_token(tx, backend.settings, await _viewer(tx, request))
    return {"token": made.secret}


async def _denial(request: Request) -> object:
    """A dry run for one more than is left, told as CheckAndConsume tells a denial."""
    backend: Backend = request.app.state.backend
    caller, dimension = Caller(_ACTOR), request.query_params.get("dimension", "")
    async with backend.database.reading(caller) as tx:
        viewer = await _viewer(tx, request)
        capped = await tx.value(
            "SELECT caps FROM quotum.dimensions WHERE id = :id",
            id=fields.identifier("dimension", dimension),
        )
    rights = await read_entitlements(backend.retrier, caller, viewer.tenant_id, viewer.entities)
    left = next((each.remaining for each in rights.quotas if each.dimension == dimension), None)
    requested = min((left or 0) + 1, MAX_QUANTITY)
    items = [(capped or dimension, requested)]
    contents = use(caller, Operation.DRY_RUN, items, entities=viewer.entities)
    decision = await backend.decider.decide(requests.request(viewer.tenant_id, "", contents))
    return {
        "reason": decision.outcome,
        "dimension": decision.dimension,
        "requested": requested,
        "quotas": [each._asdict() for each in (*decision.quotas, *(decision.related_quotas or ()))],
        "upgrade_plan": decision.upgrade_plan,
        "packs": decision.packs,
        "payment_required": decision.payment_required,
        "retry_at": decision.retry_at,
    }


async def _viewer(tx: Transaction, request: Request) -> Viewer:
    tenant_id = request.query_params.get("tenant_id", "")
    await require_demo_tenant(tx, tenant_id)
    kind, _, entity = request.query_params.get("entity", "").partition("=")
    return Viewer(tenant_id, checked({kind: entity} if kind else {}) or {})


routes = [
    *(Route(f"/widgets/demo{suffix}", _file) for suffix in _FILES),
    Route("/widgets/demo/tenants", as_json(_tenants)),
    Route("/widgets/demo/labels", as_json(_labels)),
    Route("/widgets/demo/token", as_json(_token)),
    Route("/widgets/demo/denial", as_json(_denial)),
]
