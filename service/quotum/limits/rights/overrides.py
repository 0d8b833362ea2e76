"""Exceptions for one tenant. A writer holds the tenant's gate."""

import json
import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.accounts.tenants.store import get_tenant
from quotum.base import fields
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid, NotFound
from quotum.limits.rights.expiry import check_expiry
from quotum.plans.catalog.model import KEY_PATTERN, MAX_FEATURE_NUMBER
from quotum.plans.catalog.store import require_dimension

MAX_IN_FORCE = 1000

_SELECT = """
    SELECT kind, name, value, nullif(expires_at, 'infinity') AS expires_at, reason, created_at
    FROM quotum.overrides WHERE tenant_id = :tenant_id AND expires_at > :now
"""


class Kind(StrEnum):
    LIMIT = auto()
    FEATURE = auto()
    OBSERVE = auto()


@dataclass(frozen=True, slots=True)
class Override:
    kind: Kind
    name: str
    value: bool | int | str | None
    """For a limit, None is unlimited."""
    expires_at: datetime | None
    reason: str
    created_at: datetime | None = field(default=None, compare=False)


async def set_override(tx: Transaction, tenant_id: str, wanted: Override) -> Override:
    await _check(tx, wanted)
    in_force = {(each.kind, each.name): each for each in await overrides_in_force(tx, tenant_id)}
    before = in_force.pop((wanted.kind, wanted.name), None)
    if before == wanted and type(before.value) is type(wanted.value):
        return before
    if len(in_force) >= MAX_IN_FORCE:
        raise Invalid(
            "TOO_MANY_OVERRIDES", f"A tenant can have {MAX_IN_FORCE} overrides. Give it a plan."
        )
    await _remove(tx, tenant_id, wanted)
    await tx.execute(
        """
        INSERT INTO quotum.overrides VALUES (
            :tenant_id, :kind, :name, :value,
            coalesce(CAST(:expires_at AS timestamptz), 'infinity'), :reason, :now
        )
        """,
        tenant_id=tenant_id,
        kind=wanted.kind,
        name=wanted.name,
        value=json.dumps(wanted.value),
        expires_at=wanted.expires_at,
        reason=wanted.reason,
        now=tx.now,
    )
    await log.append(tx, _event(EventType.OVERRIDE_SET, tenant_id, wanted, wanted.reason))
    return replace(wanted, created_at=tx.now)


async def delete_override(
    tx: Transaction, tenant_id: str, kind: Kind, name: str, reason: str
) -> None:
    fields.reason(reason)
    chosen = "(kind, name) = (:kind, :name)"
    found = await _overrides(tx, tenant_id, chosen, kind=kind, name=fields.line("name", name))
    if not found:
        raise NotFound("OVERRIDE_NOT_FOUND", f"The tenant has no {kind} override named {name!r}.")
    await _remove(tx, tenant_id, found[0])
    await log.append(tx, _event(EventType.OVERRIDE_DELETED, tenant_id, found[0], reason))


async def list_overrides(
    tx: Transaction, tenant_id: str, page_size: int, page_token: str
) -> Page[Override]:
    await get_tenant(tx, tenant_id)
    cursor = Cursor(page_size, page_token, ("", ""))
    chosen = "(kind, name) > (:kind, :name) ORDER BY kind, name LIMIT :limit"
    kind, name = cursor.after
    found = await _overrides(tx, tenant_id, chosen, kind=kind, name=name, limit=cursor.limit)
    return cursor.page(found, lambda each: (each.kind, each.name))


async def overrides_in_force(tx: Transaction, tenant_id: str) -> list[Override]:
    return await _overrides(tx, tenant_id, "true ORDER BY kind, name")


async def _check(tx: Transaction, wanted: Override) -> None:
    fields.reason(wanted.reason)
    check_expiry(wanted.expires_at, tx.now)
    value = wanted.value
    if wanted.kind is not Kind.FEATURE:
        if wanted.name or wanted.kind is Kind.LIMIT:
            await require_dimension(tx, fields.identifier("name", wanted.name))
        if isinstance(value, int) and value < 0:
            raise Invalid("INVALID_QUANTITY", "limit cannot be negative. Set 0, or unlimited.")
    elif not re.fullmatch(KEY_PATTERN, fields.identifier("name", wanted.name)):
        raise Invalid("INVALID_FIELD", "name takes 1 to 64 characters from A-Z a-z 0-9 _ . and -.")
    elif isinstance(value, str):
        fields.line("value", value, fields.MAX_TEXT_LENGTH)
    elif not isinstance(value, int) or abs(value) > MAX_FEATURE_NUMBER:
        raise Invalid("INVALID_FIELD", "value must be a boolean, text, or a whole number to 2^53.")


async def _remove(tx: Transaction, tenant_id: str, override: Override) -> None:
    """Those that have expired go with it."""
    await tx.execute(
        "DELETE FROM quotum.overrides WHERE tenant_id = :tenant_id"
        " AND ((kind, name) = (:kind, :name) OR expires_at <= :now)",
        tenant_id=tenant_id,
        kind=override.kind,
        name=override.name,
        now=tx.now,
    )


async def _overrides(
    tx: Transaction, tenant_id: str, condition: str, **values: object
) -> list[Override]:
    rows = await tx.rows(f"{_SELECT} AND {condition}", tenant_id=tenant_id, now=tx.now, **values)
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
    return Event(kind, tenant_id, reason=reason, data=data)
