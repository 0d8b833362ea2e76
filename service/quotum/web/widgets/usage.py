"""The document that the widgets read. Quantities are text, since JavaScript rounds past 2^53."""

from decimal import Decimal
from itertools import takewhile

from starlette.requests import Request

from quotum.accounts.keys.widget_tokens import Viewer, viewer_of
from quotum.backend import Backend
from quotum.base import fields
from quotum.base.errors import Forbidden
from quotum.base.money import major_units
from quotum.limits.usage.explaining import Limit
from quotum.plans.catalog.model import Dimension, OneOffPrice, Pack, Plan
from quotum.plans.catalog.scalars import spell_rate
from quotum.web.widgets.outlook import Outlook, read_outlook


def viewer_in(request: Request) -> Viewer:
    secret = request.headers.get("authorization", "").removeprefix("Bearer ")
    viewer = viewer_of(request.app.state.backend.settings, secret)
    named = fields.identifier("tenant_id", request.query_params.get("tenant_id", ""))
    if named != viewer.tenant_id:
        raise Forbidden("OTHER_TENANT", "This token is for another tenant. Get one for this one.")
    return viewer


async def read_usage(request: Request) -> object:
    backend: Backend = request.app.state.backend
    viewer = viewer_in(request)
    outlook = await read_outlook(backend.database, viewer)
    rights, catalog, changes_in = outlook.rights, outlook.catalog, outlook.changes_in
    return {
        "tenant_id": viewer.tenant_id,
        "entity_kinds": sorted(viewer.entities),
        "as_of": rights.as_of,
        "changes_in_seconds": None if changes_in is None else changes_in.total_seconds(),
        "plan": rights.plan,
        "plan_name": outlook.plan and outlook.plan.name,
        "held": _held(outlook),
        "payment_required": rights.payment_required,
        "unpaid": outlook.unpaid,
        "trial_ends_at": outlook.trial_ends_at,
        "grace_ends_at": outlook.grace_ends_at,
        "quotas": [_quota(limit, outlook) for limit in outlook.limits],
        "dimensions": [_dimension(key, each) for key, each in catalog.dimensions.items()],
        "plans": [_plan(key, plan, outlook) for key, plan in outlook.plans_on_offer.items()],
        "packs": [_pack(key, pack) for key, pack in catalog.packs.items()],
    }


def _quota(limit: Limit, outlook: Outlook) -> object:
    quota, balance, cap = limit.quota, limit.balance, limit.binding_cap
    # A read that lapses a reservation is not one snapshot, so the catalog may have moved on.
    dimension = outlook.catalog.dimensions.get(quota.dimension)
    return {
        "dimension": quota.dimension,
        "entity": quota.entity,
        "in_plan": quota.in_plan,
        "is_observed": limit.is_observed,
        "used": _text(quota.used),
        "limit": _text(quota.limit),
        "remaining": _text(quota.remaining),
        "level": quota.level,
        "window": dimension and _text(dimension.window),
        "window_end": outlook.reset_of(quota),
        "parts": balance and {name: _whole(units) for name, units in balance._asdict().items()},
        "binding_cap": cap and {"dimension": cap.dimension, "is_budget": cap.is_budget},
    }


def _dimension(key: str, dimension: Dimension) -> object:
    return {
        "dimension": key,
        "window": _text(dimension.window),
        "costs": {pool: spell_rate(rate) for pool, rate in dimension.costs.items()},
        "caps": dimension.caps,
        "applies_to": dimension.applies_to,
        "per": dimension.per,
    }


def _held(outlook: Outlook) -> object:
    key = outlook.rights.plan
    if not (key and outlook.plan):
        return None
    lower = takewhile(lambda each: each != key, outlook.catalog.plans)
    return _plan(key, outlook.plan, outlook) | {
        "interval": outlook.interval,
        "position": len(outlook.plans_on_offer.keys() & lower),
    }


def _plan(key: str, plan: Plan, outlook: Outlook) -> dict[str, object]:
    return {
        "id": key,
        "name": plan.name,
        "is_default": key == outlook.catalog.default_plan,
        "trial_days": 0 if outlook.has_had_trial else plan.trial_days,
        "prices": [_price(price) | {"interval": price.interval} for price in plan.prices],
        "is_per_seat": bool(plan.limits_per_seat or plan.included_per_seat),
        "limits": {name: _text(limit) for name, limit in plan.limits.items()},
        "limits_per_seat": {name: _text(each) for name, each in plan.limits_per_seat.items()},
        "features": plan.features,
    }


def _pack(key: str, pack: Pack) -> object:
    return {
        "id": key,
        "name": pack.name,
        "grants": {name: _text(units) for name, units in pack.grants.items()},
        "expires_after_days": pack.expires_after_days,
        "prices": list(map(_price, pack.prices)),
    }


def _price(price: OneOffPrice) -> dict[str, object]:
    amount = major_units(price.amount_minor, price.currency)
    return {"amount": f"{amount:f}", "currency": price.currency}


def _whole(units: Decimal | None) -> str | None:
    return None if units is None else str(int(units))


def _text(value: object) -> str | None:
    return None if value is None else str(value)
