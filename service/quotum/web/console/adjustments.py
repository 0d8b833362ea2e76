"""The forms for a grant, an override and a correction."""

import re
from collections.abc import Awaitable, Callable
from functools import partial

from starlette.responses import Response

from quotum.accounts.keys.scopes import Scope
from quotum.accounts.tenants.store import get_tenant
from quotum.base.db.transactions import Transaction
from quotum.limits.grants.grants import create_grant
from quotum.limits.reservations.lapsing import reading_usage
from quotum.limits.rights.overrides import Kind, Override, set_override
from quotum.limits.rights.reading import get_entitlements
from quotum.limits.usage.corrections import set_usage
from quotum.plans.catalog.store import load_catalog
from quotum.web.console.forms import Form
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit, redirect

Action = Callable[[Transaction, str, Form], Awaitable[None]]

_KINDS = (Kind.LIMIT, Kind.FEATURE, Kind.OBSERVE)
_FLAGS = {"true": True, "false": False}


async def _grant(tx: Transaction, tenant_id: str, form: Form) -> None:
    quantity, expires_at = form.required_integer("quantity"), form.moment("expires_at")
    if await form.is_first(tx, "grant", tenant_id):
        dimension, reason = form.text("dimension"), form.text("reason")
        await create_grant(tx, tenant_id, dimension, quantity, expires_at, reason)


async def _override(tx: Transaction, tenant_id: str, form: Form) -> None:
    kind = next((each for each in _KINDS if each == form.text("kind")), None)
    if kind is None:
        form.errors["kind"] = "Choose what to override."
    value, expires_at = await _value(tx, kind, form), form.moment("expires_at")
    if await form.is_first(tx, "override", tenant_id) and kind:
        wanted = Override(kind, form.text("name"), value, expires_at, form.text("reason"))
        await set_override(tx, tenant_id, wanted)


async def _value(tx: Transaction, kind: Kind | None, form: Form) -> bool | int | str | None:
    text = form.text("value")
    if kind is Kind.LIMIT and text.lower() == "unlimited":
        return None
    wanted: type = int if kind is Kind.LIMIT else bool
    if kind is Kind.FEATURE:
        wanted = await _type_of_feature(tx, form.text("name")) or _type_written(text)
    if wanted is int:
        return form.required_integer("value")
    if wanted is str:
        if not text:
            form.errors["value"] = "Write the feature's value."
        return text
    if kind and text.lower() not in _FLAGS:
        form.errors["value"] = "Write true or false."
    return _FLAGS.get(text.lower())


async def _type_of_feature(tx: Transaction, name: str) -> type | None:
    """If the plans agree on one. As text, a "no" typed for a flag would turn the feature on."""
    stored = await load_catalog(tx)
    plans = stored.catalog.plans.values() if stored else ()
    types = {type(plan.features[name]) for plan in plans if name in plan.features}
    return types.pop() if len(types) == 1 else None


def _type_written(text: str) -> type:
    return bool if text.lower() in _FLAGS else int if re.fullmatch(r"-?[0-9]+", text) else str


async def _correction(tx: Transaction, tenant_id: str, form: Form) -> None:
    dimension, used = form.text("dimension"), form.required_integer("used")
    if used < 0:
        form.errors["used"] = "This cannot be negative."
    # A busy tenant's count never stands still for as long as a form takes.
    expected = None if form.text("regardless") else form.integer(f"seen:{dimension}")
    if await form.is_first(tx, "correction", tenant_id):
        await set_usage(tx, tenant_id, dimension, used, expected, form.text("reason"))


async def _adjust(name: str, act: Action, renamed: dict[str, str], visit: Visit) -> Response:
    form = visit.form()
    if visit.posted:
        with form.noting_errors(**renamed):
            async with visit.database.writing_for(visit.caller, visit.tenant_id) as tx:
                await act(tx, visit.tenant_id, form)
            return redirect("tenant", tenant=visit.tenant_id, done=name)
    async with reading_usage(visit.database, visit.caller, visit.tenant_id) as tx:
        tenant = await get_tenant(tx, visit.tenant_id)
        rights = await get_entitlements(tx, tenant.id)
    return visit.render(name, form, tenant=tenant, rights=rights)


routes = [
    route(name, partial(_adjust, name, act, renamed), to_see=Scope.ADMIN, posts=True)
    for name, act, renamed in (
        ("grant", _grant, {}),
        ("override", _override, {"dimension": "name", "limit": "value"}),
        ("correction", _correction, {}),
    )
]
