"""Writes the work for a batch of tenants. The caller holds the gates of those that exist."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic_core import to_json

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.accounts.tenants.model import CHANGEABLE, Tenant
from quotum.accounts.tenants.store import update_event
from quotum.admin.imports.planning import Work
from quotum.base.db.transactions import Transaction
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.changes import Change
from quotum.plans.subscriptions.model import Outlook, Subscription

REASON = "imported"

_FIELDS = ", ".join(CHANGEABLE)
_TENANTS = "json_populate_recordset(NULL::quotum.tenants, :rows)"


async def write_work(tx: Transaction, work: Work) -> None:
    if work.new_tenants:
        await _make_tenants(tx, work.new_tenants)
    if work.changed_tenants:
        await _change_tenants(tx, work.changed_tenants)
    if work.subscriptions:
        await store.insert(tx, *await _caught_up(tx, work.subscriptions), reason=REASON)
    # Last, since the subscriptions say which window it counts in.
    if work.usage:
        tenant_ids, dimensions, quantities = map(list, zip(*work.usage, strict=True))
        await tx.execute(
            "SELECT quotum.import_usage(:tenant_ids, :dimensions, :quantities, :correlation_id)",
            tenant_ids=tenant_ids,
            dimensions=dimensions,
            quantities=quantities,
            correlation_id=tx.caller.correlation_id,
        )


async def _make_tenants(tx: Transaction, tenants: Sequence[Tenant]) -> None:
    await tx.execute(
        f"INSERT INTO quotum.tenants (id, {_FIELDS}, created_at)"
        f" SELECT id, {_FIELDS}, :now FROM {_TENANTS}",
        rows=to_json(tenants).decode(),
        now=tx.now,
    )
    await log.append(tx, *(Event(EventType.TENANT_CREATED, t.id, reason=REASON) for t in tenants))


async def _change_tenants(tx: Transaction, changes: Sequence[tuple[Tenant, Tenant]]) -> None:
    await tx.execute(
        f"""
        UPDATE quotum.tenants SET ({_FIELDS}) = ({", ".join(f"wanted.{n}" for n in CHANGEABLE)})
        FROM {_TENANTS} AS wanted WHERE tenants.id = wanted.id
        """,
        rows=to_json([after for _, after in changes]).decode(),
    )
    await log.append(tx, *(update_event(before, after, REASON) for before, after in changes))


async def _caught_up(tx: Transaction, drafts: Sequence[Subscription]) -> list[Subscription]:
    """Each as the clock has left it, so that no sweep finds the past to announce."""
    rows = await tx.rows(
        """
        SELECT held.id, array_agg((cause, due_at) ORDER BY due_at, precedence) AS deadlines
        FROM json_populate_recordset(NULL::quotum.subscriptions, :rows) AS held,
            quotum.deadlines(held)
        WHERE due_at <= :now GROUP BY held.id
        """,
        rows=to_json(drafts, exclude={"__all__": {"outlook"}}).decode(),
        now=tx.now,
    )
    passed = {row["id"]: Outlook(deadlines=tuple(row["deadlines"])) for row in rows}
    return [_after(draft, passed[draft.id]) if draft.id in passed else draft for draft in drafts]


def _after(draft: Subscription, outlook: Outlook) -> Subscription:
    held = Change.caught_up(replace(draft, outlook=outlook), draft.created_at).after
    if held.activated_at and held.ended_at:
        return replace(held, activated_at=min(held.activated_at, held.ended_at))
    return held
