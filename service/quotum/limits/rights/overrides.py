"""The vendor's exceptions for one tenant, and the budgets that the tenant sets itself.

A writer holds the tenant's gate.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.accounts.tenants.store import get_tenant
from quotum.base import fields
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid, NotFound, Refused
from quotum.limits.rights.entities import MAX_ID_LENGTH, entity_id
from quotum.limits.rights.expiry import check_expiry
from quotum.plans.catalog.model import KEY_PATTERN, MAX_FEATURE_NUMBER
from quotum.plans.catalog.store import require_dimension
from quotum.plans.subscriptions.store import get_subscription

MAX_IN_FORCE = 1000
"""Of those for the tenant as a whole."""

_SELECT = """
    SELECT kind, name, value, nullif(expires_at, 'infinity') AS expires_at, reason, created_at,
        entity, subscription_id
    FROM
"""
_IN_FORCE = "(SELECT (stored).* FROM quotum.overrides_at(:tenant_id, :now)) AS overrides"
# With those that would hold again if their subscription granted again.
_UNEXPIRED = """
    (SELECT * FROM quotum.overrides WHERE tenant_id = :tenant_id AND expires_at > :now) AS overrides
"""


class Kind(StrEnum):
    LIMIT = auto()
    FEATURE = auto()
    OBSERVE = auto()
    BUDGET = auto()
    SPEND_CAP = auto()


@dataclass(frozen=True, slots=True)
class Override:
    kind: Kind
    name: str
    value: bool | int | str | None
    """For a limit, None is unlimited."""
    expires_at: datetime | None
    reason: str
    created_at: datetime | None = field(default=None, compare=False)
    entity: str = ""
    subscription_id: str | None = None


async def set_override(tx: Transaction, tenant_id: str, wanted: Override) -> Override:
    await _check(tx, tenant_id, wanted)
    before = await find_override(tx, tenant_id, wanted.kind, wanted.name, wanted.entity)
    if before == wanted and type(before.value) is type(wanted.value):
        return before
    is_another = not (before or wanted.entity or wanted.kind in (Kind.BUDGET, Kind.SPEND_CAP))
    if is_another and len(await overrides_in_force(tx, tenant_id)) >= MAX_IN_FORCE:
        raise Invalid(
            "TOO_MANY_OVERRIDES", f"A tenant can have {MAX_IN_FORCE} overrides. Give it a plan."
        )
    await _remove(tx, tenant_id, wanted)
    await tx.execute(
        """
        INSERT INTO quotum.overrides VALUES (
            :tenant_id, :kind, :name, :value,
            coalesce(CAST(:expires_at AS timestamptz), 'infinity'), :reason, :now, :entity,
            :subscription_id
        )
        """,
        tenant_id=tenant_id,
        kind=wanted.kind,
        name=wanted.name,
        value=json.dumps(wanted.value),
        expires_at=wanted.expires_at,
        reason=wanted.reason,
        entity=wanted.entity,
        subscription_id=wanted.subscription_id,
        now=tx.now,
    )
    await log.append(tx, _event(EventType.OVERRIDE_SET, tenant_id, wanted, wanted.reason))
    return replace(wanted, created_at=tx.now)


async def delete_override(
    tx: Transaction, tenant_id: str, kind: Kind, name: str, reason: str, entity: str = ""
) -> None:
    fields.reason(reason)
    found = await find_override(tx, tenant_id, kind, name, entity)
    if not found:
        raise NotFound("OVERRIDE_NOT_FOUND", f"The tenant has no {kind} override named {name!r}.")
    await _remove(tx, tenant_id, found)
    await log.append(tx, _event(EventType.OVERRIDE_DELETED, tenant_id, found, reason))


async def set_budget(
    tx: Transaction, tenant_id: str, dimension: str, entity: str, limit: int | None
) -> None:
    await _set_or_remove(
        tx, tenant_id, Override(Kind.BUDGET, dimension, limit, None, "budget", entity=entity)
    )


async def set_spend_cap(tx: Transaction, tenant_id: str, amount_minor: int | None) -> None:
    if (amount_minor or 0) < 0:
        raise Invalid("INVALID_QUANTITY", "amount_minor cannot be negative. Unset it for no cap.")
    await _set_or_remove(tx, tenant_id, Override(Kind.SPEND_CAP, "", amount_minor, None, "budget"))


async def _set_or_remove(tx: Transaction, tenant_id: str, budget: Override) -> None:
    if budget.value is not None:
        await set_override(tx, tenant_id, budget)
        return
    await _check(tx, tenant_id, budget)
    with suppress(NotFound):
        await delete_override(tx, tenant_id, budget.kind, budget.name, budget.reason, budget.entity)


async def list_overrides(
    tx: Transaction, tenant_id: str, page_size: int, page_token: str
) -> Page[Override]:
    await get_tenant(tx, tenant_id)
    cursor = Cursor(page_size, page_token, ("", "", ""))
    entity, kind, name = cursor.after
    found = await _overrides(
        tx,
        tenant_id,
        "(entity, kind, name) > (:entity, :kind, :name) AND kind IN ('limit', 'feature', 'observe')"
        " ORDER BY entity, kind, name LIMIT :limit",
        entity=entity,
        kind=kind,
        name=name,
        limit=cursor.limit,
    )
    return cursor.page(found, lambda each: (each.entity, each.kind, each.name))


async def overrides_in_force(tx: Transaction, tenant_id: str, entity: str = "") -> list[Override]:
    """Those for one entity, or else for the tenant as a whole."""
    condition = "entity = :entity AND kind IN ('limit', 'feature', 'observe') ORDER BY kind, name"
    return await _overrides(tx, tenant_id, condition, entity=entity)


async def budgets_and_entity_overrides(
    tx: Transaction, tenant_id: str, most: int
) -> list[Override]:
    """The budgets for the tenant as a whole come first."""
    condition = "(entity <> '' OR kind = 'budget') ORDER BY entity, kind, name LIMIT :most"
    return await _overrides(tx, tenant_id, condition, most=most)


async def _check(tx: Transaction, tenant_id: str, wanted: Override) -> None:
    fields.reason(wanted.reason)
    check_expiry(wanted.expires_at, tx.now)
    value = wanted.value
    if wanted.kind is not Kind.FEATURE:
        if wanted.name or wanted.kind in (Kind.LIMIT, Kind.BUDGET):
            await require_dimension(tx, fields.identifier("name", wanted.name))
        if isinstance(value, int) and value < 0:
            raise Invalid("INVALID_QUANTITY", "limit cannot be negative. Set 0, or unlimited.")
    elif not re.fullmatch(KEY_PATTERN, fields.identifier("name", wanted.name)):
        raise Invalid("INVALID_FIELD", "name takes 1 to 64 characters from A-Z a-z 0-9 _ . and -.")
    elif isinstance(value, str):
        fields.line("value", value, fields.MAX_TEXT_LENGTH)
    elif not isinstance(value, int) or abs(value) > MAX_FEATURE_NUMBER:
        raise Invalid("INVALID_FIELD", "value must be a boolean, text, or a whole number to 2^53.")
    if wanted.entity:
        await _check_entity(tx, wanted)
    if wanted.subscription_id:
        await _check_subscription(tx, tenant_id, wanted.subscription_id)


async def _check_entity(tx: Transaction, wanted: Override) -> None:
    entity_id("entity", wanted.entity)
    per = await tx.value("SELECT per FROM quotum.dimensions WHERE id = :id", id=wanted.name)
    if not per or wanted.kind is Kind.FEATURE:
        raise Invalid(
            "NOT_COUNTED_PER_ENTITY",
            f"{wanted.name!r} is not a cap with `per`, so it has no entities. Name such a cap, or"
            " leave entity out.",
        )


async def _check_subscription(tx: Transaction, tenant_id: str, subscription_id: str) -> None:
    await get_subscription(tx, tenant_id, subscription_id)
    if not await tx.value(
        "SELECT quotum.end_of_grant(:tenant_id, :id) > :now",
        tenant_id=tenant_id,
        id=subscription_id,
        now=tx.now,
    ):
        raise Refused(
            "SUBSCRIPTION_NOT_GRANTING",
            "That subscription grants no plan now, so the override would have ended already.",
        )


async def find_override(
    tx: Transaction, tenant_id: str, kind: Kind, name: str, entity: str
) -> Override | None:
    found = await _overrides(
        tx,
        tenant_id,
        "(entity, kind, name) = (:entity, :kind, :name)",
        _UNEXPIRED,
        entity=fields.line("entity", entity, MAX_ID_LENGTH),
        kind=kind,
        name=fields.line("name", name),
    )
    return found[0] if found else None


async def _remove(tx: Transaction, tenant_id: str, override: Override) -> None:
    """Those that have expired go with it."""
    await tx.execute(
        "DELETE FROM quotum.overrides WHERE tenant_id = :tenant_id"
        " AND entity = :entity AND ((kind, name) = (:kind, :name) OR expires_at <= :now)",
        tenant_id=tenant_id,
        kind=override.kind,
        name=override.name,
        entity=override.entity,
        now=tx.now,
    )


async def _overrides(
    tx: Transaction, tenant_id: str, condition: str, among: str = _IN_FORCE, **values: object
) -> list[Override]:
    rows = await tx.rows(
        f"{_SELECT} {among} WHERE {condition}", tenant_id=tenant_id, now=tx.now, **values
    )
    return [replace(Override(**row), kind=Kind(row["kind"])) for row in rows]


def _event(kind: EventType, tenant_id: str, override: Override, reason: str) -> Event:
    value = override.value
    if override.kind is Kind.LIMIT:
        value = "unlimited" if value is None else str(value)
    data = {
        "kind": override.kind,
        "name": override.name,
        "value": value,
        "expires_at": override.expires_at,
    }
    if override.kind is Kind.BUDGET:
        data = {"dimension": override.name, "limit": str(value)}
        kind = EventType.BUDGET_SET if kind is EventType.OVERRIDE_SET else EventType.BUDGET_REMOVED
    if override.kind is Kind.SPEND_CAP:
        data = {"amount_minor": str(value)}
        kind = (
            EventType.SPEND_CAP_SET
            if kind is EventType.OVERRIDE_SET
            else EventType.SPEND_CAP_REMOVED
        )
    if override.entity:
        data["entity"] = override.entity
    if override.subscription_id:
        data["subscription_id"] = override.subscription_id
    return Event(kind, tenant_id, reason=reason, data=data)
