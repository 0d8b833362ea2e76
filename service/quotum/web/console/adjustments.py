"""The forms for a grant, an override and a correction, and for taking the first two back."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from starlette.responses import Response

from quotum.accounts.keys.scopes import Scope
from quotum.accounts.tenants.store import get_tenant
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid
from quotum.limits.grants.grants import create_grant, get_grant, revoke_grant
from quotum.limits.reservations.lapsing import reading_usage
from quotum.limits.rights.overrides import (
    Kind,
    Override,
    delete_override,
    find_override,
    set_override,
)
from quotum.limits.rights.reading import get_entitlements
from quotum.limits.usage.corrections import set_usage
from quotum.plans.catalog.problems import nearest
from quotum.plans.catalog.purchases import why_not_grantable
from quotum.plans.catalog.store import load_catalog
from quotum.web.console.forms import Form
from quotum.web.console.serving import route
from quotum.web.console.visit import Visit, redirect

_KINDS = (Kind.LIMIT, Kind.FEATURE, Kind.OBSERVE)
_FLAGS = {"true": True, "false": False}


async def _grant(tx: Transaction, visit: Visit, form: Form) -> None:
    quantity, expires_at = form.required_integer("quantity"), form.moment("expires_at")
    if await form.is_first(tx, "grant", visit.tenant_id):
        dimension, reason = form.text("dimension"), form.text("reason")
        await create_grant(tx, visit.tenant_id, dimension, quantity, expires_at, reason)


async def _override(tx: Transaction, visit: Visit, form: Form) -> None:
    kind = next((each for each in _KINDS if each == form.text("kind")), None)
    if kind is None:
        form.errors["kind"] = "Choose what to override."
    if kind is Kind.FEATURE and not form.text("is_new"):
        await _check_spelling(tx, visit.tenant_id, form)
    value, expires_at = await _value(tx, kind, form), form.moment("expires_at")
    if await form.is_first(tx, "override", visit.tenant_id) and kind:
        wanted = Override(kind, form.text("name"), value, expires_at, form.text("reason"))
        await set_override(tx, visit.tenant_id, wanted)


async def _check_spelling(tx: Transaction, tenant_id: str, form: Form) -> None:
    """A feature may exist by overrides alone, so only a name that looks like a slip is refused."""
    rights, name = await get_entitlements(tx, tenant_id), form.text("name")
    known = [*rights.features_not_in_plan, *rights.features]
    if name not in known and (question := nearest(name, known, "")):
        form.errors["name"] = f"No plan or add-on has this feature. {question}"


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


async def _correction(tx: Transaction, visit: Visit, form: Form) -> None:
    dimension, used = form.text("dimension"), form.required_integer("used")
    if used < 0:
        form.errors["used"] = "This cannot be negative."
    # A busy tenant's count never stands still for as long as a form takes.
    expected = None if form.text("regardless") else form.integer(f"seen:{dimension}")
    if await form.is_first(tx, "correction", visit.tenant_id):
        await set_usage(tx, visit.tenant_id, dimension, used, expected, form.text("reason"))


async def _revoke(tx: Transaction, visit: Visit, form: Form) -> None:
    if await form.is_first(tx, f"revoke {visit.query('id')}", visit.tenant_id):
        await revoke_grant(tx, visit.tenant_id, visit.query("id"), form.text("reason"))


async def _end(tx: Transaction, visit: Visit, form: Form) -> None:
    kind, name, entity = _named_override(visit)
    if await form.is_first(tx, f"end {kind} {name} {entity}", visit.tenant_id):
        await delete_override(tx, visit.tenant_id, kind, name, form.text("reason"), entity)


def _named_override(visit: Visit) -> tuple[Kind, str, str]:
    if visit.query("kind") not in _KINDS:
        raise Invalid("INVALID_FIELD", f"kind must be one of: {', '.join(_KINDS)}.")
    return Kind(visit.query("kind")), visit.query("name"), visit.query("entity")


async def _rights(tx: Transaction, visit: Visit) -> dict[str, object]:
    return {"rights": await get_entitlements(tx, visit.tenant_id)}


async def _grantable(tx: Transaction, visit: Visit) -> dict[str, object]:
    stored = await load_catalog(tx)
    dimensions = stored.catalog.dimensions.items() if stored else ()
    return {"dimensions": [name for name, each in dimensions if not why_not_grantable(each)]}


async def _the_grant(tx: Transaction, visit: Visit) -> dict[str, object]:
    return {"grant": await get_grant(tx, visit.tenant_id, visit.query("id"))}


async def _the_override(tx: Transaction, visit: Visit) -> dict[str, object]:
    return {"override": await find_override(tx, visit.tenant_id, *_named_override(visit))}


@dataclass(frozen=True, slots=True)
class _Adjustment:
    page: str
    act: Callable[[Transaction, Visit, Form], Awaitable[None]]
    read: Callable[[Transaction, Visit], Awaitable[dict[str, object]]] = _rights
    renamed: dict[str, str] = field(default_factory=dict)

    async def serve(self, visit: Visit) -> Response:
        form = visit.form()
        if visit.posted:
            with form.noting_errors(**self.renamed):
                async with visit.database.writing_for(visit.caller, visit.tenant_id) as tx:
                    await self.act(tx, visit, form)
                return redirect("tenant", tenant=visit.tenant_id, done=self.page)
        async with reading_usage(visit.database, visit.caller, visit.tenant_id) as tx:
            tenant = await get_tenant(tx, visit.tenant_id)
            shown = await self.read(tx, visit)
        return visit.render(self.page.replace("/", "_"), form, tenant=tenant, **shown)


routes = [
    route(each.page, each.serve, to_see=Scope.ADMIN, posts=True)
    for each in (
        _Adjustment("grant", _grant, _grantable),
        _Adjustment("grant/revoke", _revoke, _the_grant),
        _Adjustment("override", _override, renamed={"dimension": "name", "limit": "value"}),
        _Adjustment("override/end", _end, _the_override),
        _Adjustment("correction", _correction),
    )
]
