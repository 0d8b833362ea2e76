"""Stores gateway events, and reads them back."""

from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Any

from sqlalchemy import RowMapping

from quotum.base.db.pages import Cursor, Page
from quotum.base.db.transactions import Transaction
from quotum.base.outbox import store as outbox
from quotum.base.outbox.model import Kind
from quotum.billing.gateways.reports import REPORTS, GatewayEvent, Source
from quotum.billing.gateways.states import Obstacle, Outcome
from quotum.plans.subscriptions.model import Gateway

_COLUMNS = [each.name for each in fields(GatewayEvent)]


@dataclass(frozen=True, slots=True)
class StoredEvent:
    event: GatewayEvent
    tenant_id: str
    outcome: Outcome
    parked_for: Obstacle | None
    received_at: datetime
    sequence: int


async def take_turn(tx: Transaction, gateway: Gateway, subject: str) -> None:
    """Events about one subscription go one at a time, even before its tenant is known."""
    await tx.execute(
        "SELECT pg_advisory_xact_lock(hashtextextended(:name, 0))", name=f"{gateway} {subject}"
    )


async def add(tx: Transaction, event: GatewayEvent) -> bool:
    """False if it is there already. One with a report is parked until it has been recomputed."""
    if event.report is None:
        # It is never recomputed, so nothing would notice that it names an erased tenant.
        event = replace(event, subject="", customer_id="", named_tenant="")
    values = {name: getattr(event, name) for name in _COLUMNS}
    added = await tx.execute(
        f"""
        INSERT INTO quotum.gateway_events ({", ".join(_COLUMNS)}, outcome, parked_for, received_at)
        VALUES ({", ".join(f":{name}" for name in _COLUMNS)}, :outcome, :parked_for, :now)
        ON CONFLICT DO NOTHING
        """,
        **values | {"report": event.report and event.report.model_dump_json()},
        outcome=Outcome.PARKED if event.report else Outcome.IGNORED,
        parked_for=Obstacle.UNKNOWN_TENANT if event.report else None,
        now=tx.now,
    )
    return bool(added.rowcount)


async def find(tx: Transaction, gateway: Gateway, event_id: str) -> StoredEvent | None:
    row = await tx.row(
        "SELECT * FROM quotum.gateway_events WHERE (gateway, id) = (:gateway, :id)",
        gateway=gateway,
        id=event_id,
    )
    return _stored(row) if row else None


async def is_parked(tx: Transaction, event: GatewayEvent) -> bool:
    outcome = await tx.value(
        "SELECT outcome FROM quotum.gateway_events WHERE (gateway, id) = (:gateway, :id)",
        gateway=event.gateway,
        id=event.id,
    )
    return bool(outcome == Outcome.PARKED)


async def obstacles(tx: Transaction, gateway: Gateway, subject: str) -> set[Obstacle]:
    """What the subscription's parked events wait for."""
    found = await tx.values(
        """
        SELECT DISTINCT parked_for FROM quotum.gateway_events
        WHERE (gateway, subject) = (:gateway, :subject) AND subject <> '' AND outcome = 'parked'
        """,
        gateway=gateway,
        subject=subject,
    )
    return set(map(Obstacle, found))


async def count_parked(tx: Transaction) -> dict[str, int]:
    rows = await tx.rows(
        "SELECT gateway, count(*) FROM quotum.gateway_events WHERE outcome = 'parked' GROUP BY 1"
    )
    return {row["gateway"]: row["count"] for row in rows}


async def worth_replaying(tx: Transaction, has_new_plans: bool) -> list[tuple[Gateway, str]]:
    """The subscriptions with events that are parked for something that may exist by now, and the
    live ones that a new catalog may read differently."""
    rows = await tx.rows(
        """
        SELECT DISTINCT gateway, subject FROM quotum.gateway_events
        WHERE outcome = 'parked' AND CASE parked_for
            WHEN 'unknown_plan' THEN :has_new_plans
            WHEN 'unknown_pack' THEN :has_new_plans
            WHEN 'wrong_price' THEN :has_new_plans
            WHEN 'unknown_tenant' THEN coalesce(
                (SELECT true FROM quotum.tenants WHERE id = named_tenant),
                (SELECT true FROM quotum.tenants WHERE id = report ->> 'client_reference_id'),
                (
                    SELECT true FROM quotum.tenants
                    WHERE stripe_customer_id = customer_id AND stripe_customer_id <> ''
                ),
                (
                    SELECT true FROM quotum.tenants
                    WHERE asaas_customer_id = customer_id AND asaas_customer_id <> ''
                ),
                EXISTS (
                    SELECT FROM quotum.subscriptions AS held
                    WHERE gateway_subscription_id = subject AND gateway = gateway_events.gateway
                )
            )
        END
        UNION SELECT gateway, gateway_subscription_id FROM quotum.subscriptions AS held
        WHERE :has_new_plans AND gateway = 'stripe' AND ended_at IS NULL AND EXISTS (
            SELECT FROM quotum.gateway_events
            WHERE (gateway, subject) = (held.gateway, gateway_subscription_id) AND subject <> ''
                AND (held.plan = '' OR report @> '{"is_collection_paused": true}')
        )
        """,
        has_new_plans=has_new_plans,
    )
    return [(Gateway(row["gateway"]), row["subject"]) for row in rows]


async def ask_for_refresh(tx: Transaction, gateway: Gateway, subject: str) -> None:
    await outbox.add_once(tx, Kind.REFRESH, gateway, subject, {"subject": subject})


async def ask_for_meter_errors(tx: Transaction, event: GatewayEvent) -> None:
    await outbox.add(tx, Kind.METER_ERRORS, Kind.METER_ERRORS, [("", {"event_id": event.id})])


async def history(tx: Transaction, gateway: Gateway, subject: str) -> list[StoredEvent]:
    rows = await tx.rows(
        """
        SELECT * FROM quotum.gateway_events
        WHERE (gateway, subject) = (:gateway, :subject) AND subject <> '' AND report IS NOT NULL
        """,
        gateway=gateway,
        subject=subject,
    )
    return [_stored(row) for row in rows]


async def record_verdicts(
    tx: Transaction, gateway: Gateway, tenant_id: str, verdicts: dict[str, Outcome | Obstacle]
) -> None:
    await tx.execute_many(
        """
        UPDATE quotum.gateway_events
        SET tenant_id = :tenant_id, outcome = :outcome, parked_for = :parked_for
        WHERE (gateway, id) = (:gateway, :id)
        """,
        [
            {
                "gateway": gateway,
                "id": event_id,
                "tenant_id": tenant_id,
                "outcome": verdict if isinstance(verdict, Outcome) else Outcome.PARKED,
                "parked_for": verdict if isinstance(verdict, Obstacle) else None,
            }
            for event_id, verdict in verdicts.items()
        ],
    )


async def list_parked(tx: Transaction, page_size: int, page_token: str) -> Page[StoredEvent]:
    cursor = Cursor(page_size, page_token, 0)
    rows = await tx.rows(
        """
        SELECT * FROM quotum.gateway_events
        WHERE outcome = 'parked' AND sequence > :after ORDER BY sequence LIMIT :limit
        """,
        after=cursor.after,
        limit=cursor.limit,
    )
    return cursor.page([_stored(row) for row in rows], lambda stored: stored.sequence)


def _stored(row: RowMapping) -> StoredEvent:
    typed: dict[str, Any] = {
        "gateway": Gateway(row["gateway"]),
        "source": Source(row["source"]),
        "report": row["report"] and REPORTS.validate_python(row["report"]),
    }
    return StoredEvent(
        GatewayEvent(**{name: row[name] for name in _COLUMNS} | typed),
        row["tenant_id"],
        Outcome(row["outcome"]),
        row["parked_for"] and Obstacle(row["parked_for"]),
        row["received_at"],
        row["sequence"],
    )
