"""A page that shows the widgets, in development only. It stands in for an application's backend,
and asks for no key, so it reaches only the tenants that `quotum dev` made."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from quotum.accounts.keys.widget_tokens import Viewer, create_token
from quotum.backend import Backend
from quotum.base.caller import Caller
from quotum.limits.decisions import requests
from quotum.limits.decisions.requests import MAX_QUANTITY, Operation, use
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


async def _token(request: Request) -> object:
    backend: Backend = request.app.state.backend
    tenant_id = request.query_params.get("tenant_id", "")
    async with backend.database.reading(Caller(_ACTOR)) as tx:
        await require_demo_tenant(tx, tenant_id)
        return {"token": (await create_token(tx, backend.settings, Viewer(tenant_id))).secret}


async def _denial(request: Request) -> object:
    """A dry run for one more than is left, told as the ASGI middleware tells a denial."""
    backend: Backend = request.app.state.backend
    caller, query = Caller(_ACTOR), request.query_params
    tenant_id, dimension = query.get("tenant_id", ""), query.get("dimension", "")
    async with backend.database.reading(caller) as tx:
        await require_demo_tenant(tx, tenant_id)
    rights = await read_entitlements(backend.retrier, caller, tenant_id, {})
    left = next((each.remaining for each in rights.quotas if each.dimension == dimension), None)
    requested = min((left or 0) + 1, MAX_QUANTITY)
    decision = await backend.decider.decide(
        requests.request(tenant_id, "", use(caller, Operation.DRY_RUN, [(dimension, requested)]))
    )
    (quota,) = decision.quotas
    return {
        "reason": decision.outcome,
        "dimension": dimension,
        "requested": requested,
        "used": quota.used,
        "limit": quota.limit,
        "upgrade_plan": decision.upgrade_plan,
        "payment_required": decision.payment_required,
        "resets_at": quota.window_end,
    }


routes = [
    *(Route(f"/widgets/demo{suffix}", _file) for suffix in _FILES),
    Route("/widgets/demo/tenants", as_json(_tenants)),
    Route("/widgets/demo/token", as_json(_token)),
    Route("/widgets/demo/denial", as_json(_denial)),
]
