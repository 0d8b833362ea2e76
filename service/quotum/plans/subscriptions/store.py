"""Reads and writes subscriptions. A writer holds the tenants' gates."""

from collections.abc import Collection
from typing import Any

from pydantic_core import to_json
from sqlalchemy import RowMapping

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.accounts.tenants.store import get_tenant
from quotum.base import fields
from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction
from quotum.base.errors import NotFound
from quotum.plans.catalog.model import Interval
from quotum.plans.subscriptions.changes import Change
from quotum.plans.subscriptions.model import COLUMNS, Gateway, Outlook, Status, Subscription

_COLUMNS = ", ".join(COLUMNS)
_TRIALS = "unnest(CAST(:tenant_ids AS text[]), CAST(:ids AS text[])) AS tried (tenant_id, id)"
_SELECT = """
    SELECT held.*, lower(period) AS current_period_start, upper(period) AS current_period_end,
        quotum.grace_deadline(held, (SELECT grace_days FROM quotum.catalog)) AS grace_ends_at,
        quotum.term_deadline(
            held, (SELECT time_zone FROM quotum.tenants WHERE id = held.tenant_id)
        ) AS term_ends_at,
        ARRAY(
            SELECT (cause, due_at) FROM quotum.deadlines(held) ORDER BY due_at, precedence
        ) AS deadlines
    FROM {source} AS held,
        quotum.billing_period(held, greatest(:now, quotum.first_period_start(held))) AS period
"""


async def get_subscription(tx: Transaction, tenant_id: str, subscription_id: str) -> Subscription:
    """As the clock has left it, whether or not that has been recorded."""
    return (await begin_change(tx, tenant_id, subscription_id)).after


async def begin_change(tx: Transaction, tenant_id: str, subscription_id: str) -> Change:
    found = await _stored(
        tx,
        "tenant_id = :tenant_id AND id = :id",
        tenant_id=fields.identifier("tenant_id", tenant_id),
        id=fields.identifier("subscription_id", subscription_id),
    )
    if not found:
        await get_tenant(tx, tenant_id)
        raise NotFound(
            "SUBSCRIPTION_NOT_FOUND",
            f"The tenant {tenant_id!r} has no subscription {subscription_id!r}.",
        )
    return Change.caught_up(found[0], tx.now)


async def newest_subscription(tx: Transaction, tenant_id: str) -> Subscription | None:
    return (await newest_subscriptions(tx, [tenant_id])).get(tenant_id)


async def newest_subscriptions(
    tx: Transaction, tenant_ids: Collection[str]
) -> dict[str, Subscription]:
    """Each tenant's newest, of those that have a plan."""
    newest = """(tenant_id, id) IN (
        SELECT DISTINCT ON (tenant_id) tenant_id, id FROM quotum.subscriptions
        WHERE tenant_id = ANY (:ids) AND plan <> '' ORDER BY tenant_id, sequence DESC
    )"""
    found = await _stored(tx, newest, ids=list(tenant_ids))
    return {each.tenant_id: Change.caught_up(each, tx.now).after for each in found}


async def list_subscriptions(
    tx: Transaction, tenant_id: str, page_size: int, page_token: str
) -> Page[Subscription]:
    await get_tenant(tx, tenant_id)
    cursor = Cursor(page_size, page_token, 0)
    found = await _stored(
        tx,
        "tenant_id = :tenant_id AND sequence > :after ORDER BY sequence LIMIT :limit",
        tenant_id=tenant_id,
        after=cursor.after,
        limit=cursor.limit,
    )
    current = [Change.caught_up(stored, tx.now).after for stored in found]
    return cursor.page(current, lambda held: held.sequence)


async def current_for_tenant(tx: Transaction, tenant_id: str) -> list[Subscription]:
    """As the clock has left them, the oldest first."""
    stored = await stored_for_tenants(tx, [tenant_id])
    return [Change.caught_up(each, tx.now).after for each in stored]


async def stored_for_tenants(tx: Transaction, tenant_ids: Collection[str]) -> list[Subscription]:
    return await _stored(tx, "tenant_id = ANY (:ids) ORDER BY sequence", ids=list(tenant_ids))


async def stored_if(tx: Transaction, ids: Collection[str], condition: str) -> list[Subscription]:
    """Among those of the gated tenants."""
    chosen = f"tenant_id = ANY (:gated) AND id = ANY (:ids) AND {condition}"
    return await _stored(tx, chosen, gated=list(tx.gated), ids=list(ids))


async def stored_mirror(tx: Transaction, gateway: Gateway, reference: str) -> Subscription | None:
    """The newest that mirrors this subscription of the gateway."""
    found = await _stored(
        tx,
        "(gateway, gateway_subscription_id) = (:gateway, :id) ORDER BY sequence DESC LIMIT 1",
        gateway=gateway,
        id=reference,
    )
    return found[0] if found else None


async def as_the_clock_leaves(tx: Transaction, draft: Subscription) -> Subscription:
    """What it would be now, if it had been stored like this."""
    (row,) = await tx.rows(
        _SELECT.format(source="json_populate_record(NULL::quotum.subscriptions, :draft)"),
        draft=to_json(_columns(draft) | {"sequence": draft.sequence}).decode(),
        now=tx.now,
    )
    return Change.caught_up(_subscription(row), tx.now).after


async def has_had_trial(tx: Transaction, tenant_id: str, besides: str = "") -> bool:
    found = await tx.value(
        "SELECT true FROM quotum.trials WHERE tenant_id = :id AND subscription_id <> :besides"
        " LIMIT 1",
        id=tenant_id,
        besides=besides,
    )
    return bool(found)


async def claim_first_trial(tx: Transaction, *held: Subscription) -> bool:
    """Whether one of them is now its tenant's first. Of rivals, a unique index admits only one."""
    claimed = await tx.execute(
        f"""
        INSERT INTO quotum.trials SELECT *, true FROM {_TRIALS}
        WHERE NOT EXISTS (SELECT FROM quotum.trials WHERE tenant_id = tried.tenant_id)
        ON CONFLICT DO NOTHING
        """,
        **_trial_ids(held),
    )
    return claimed.rowcount > 0


async def insert(tx: Transaction, *made: Subscription, reason: str = "") -> None:
    await tx.execute(
        f"""
        INSERT INTO quotum.subscriptions ({_COLUMNS})
        SELECT {_COLUMNS} FROM json_populate_recordset(NULL::quotum.subscriptions, :rows)
        """,
        rows=to_json([_columns(held) for held in made]).decode(),
    )
    await _note_trials(tx, *filter(_is_trial, made))
    await log.append(tx, *(_created(held, reason) for held in made))


async def save(tx: Transaction, *changes: Change) -> None:
    """Writes each on condition that its status is still the one read, and appends the events."""
    moved = [change for change in changes if change.after != change.before]
    if moved:
        written = await tx.execute(
            f"""
            WITH wanted AS MATERIALIZED (
                SELECT was, parsed.*
                FROM json_to_recordset(:rows) AS change (was text, columns json),
                    json_populate_record(NULL::quotum.subscriptions, change.columns) AS parsed
            )
            UPDATE quotum.subscriptions AS held
            SET ({_COLUMNS}) = ({", ".join(f"wanted.{name}" for name in COLUMNS)})
            FROM wanted
            WHERE (held.tenant_id, held.id, held.status) = (wanted.tenant_id, wanted.id, wanted.was)
                AND held.tenant_id = ANY (:gated)
            """,
            rows=to_json(
                [{"was": each.before.status, "columns": _columns(each.after)} for each in moved]
            ).decode(),
            gated=list(tx.gated),
        )
        assert written.rowcount == len(moved), "a subscription changed outside its tenant's gate"
    for change in moved:
        if (change.before.trial_ends_at is None) != (change.after.trial_ends_at is None):
            await (_note_trials if _is_trial(change.after) else _forget_trial)(tx, change.after)
    await log.append(tx, *(event for change in changes for event in change.events))


def _is_trial(held: Subscription) -> bool:
    return bool(held.trial_ends_at and held.plan)


def _trial_ids(held: Collection[Subscription]) -> dict[str, list[str]]:
    return {"tenant_ids": [each.tenant_id for each in held], "ids": [each.id for each in held]}


async def _note_trials(tx: Transaction, *held: Subscription) -> None:
    if held:
        await claim_first_trial(tx, *held)
        await tx.execute(
            f"INSERT INTO quotum.trials SELECT * FROM {_TRIALS} ON CONFLICT DO NOTHING",
            **_trial_ids(held),
        )


async def _forget_trial(tx: Transaction, held: Subscription) -> None:
    await tx.execute(
        "DELETE FROM quotum.trials WHERE (tenant_id, subscription_id) = (:tenant_id, :id)",
        tenant_id=held.tenant_id,
        id=held.id,
    )


async def _stored(tx: Transaction, condition: str, **parameters: object) -> list[Subscription]:
    select = _SELECT.format(source="quotum.subscriptions")
    rows = await tx.rows(f"{select} WHERE {condition}", now=tx.now, **parameters)
    return [_subscription(row) for row in rows]


def _subscription(row: RowMapping) -> Subscription:
    typed: dict[str, Any] = {
        "status": Status(row["status"]),
        "billing_interval": Interval(row["billing_interval"]),
        "next_interval": row["next_interval"] and Interval(row["next_interval"]),
        "gateway": row["gateway"] and Gateway(row["gateway"]),
    }
    outlook = Outlook(
        row["current_period_start"],
        row["current_period_end"],
        row["grace_ends_at"],
        row["term_ends_at"],
        tuple(row["deadlines"]),
    )
    columns = {name: row[name] for name in COLUMNS} | typed
    return Subscription(**columns, sequence=row["sequence"], outlook=outlook)


def _columns(held: Subscription) -> dict[str, object]:
    return {name: getattr(held, name) for name in COLUMNS}


def _created(held: Subscription, reason: str) -> Event:
    shown = ("plan", "plan_version", "trial_ends_at", "valid_until", "gateway_subscription_id")
    data = {name: value for name in shown if (value := getattr(held, name)) is not None}
    data |= {"quantity": held.quantity, "add_ons": held.add_ons}
    kind = EventType.SUBSCRIPTION_CREATED
    return Event(kind, held.tenant_id, held.id, None, held.status, reason or "subscribed", data)
