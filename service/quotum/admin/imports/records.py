"""What the database holds about a batch of tenants, and what it remembers.

Billing events outlive deleted subscriptions and closed windows, so they tell what was imported.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from quotum.accounts.events.model import EventType
from quotum.accounts.tenants.model import CHANGEABLE, Tenant
from quotum.admin.imports.cells import Vocabulary
from quotum.admin.imports.entries import Entry
from quotum.base.db.transactions import Transaction
from quotum.plans.subscriptions.model import Gateway

ACTOR = "import"


@dataclass(frozen=True, slots=True)
class Known:
    """A subscription that a tenant holds or once held."""

    id: str
    plan: str
    status: str
    valid_until: date | None
    gateway_id: str | None
    is_unlinked_import: bool = False
    """Live and open-ended, and brought in with no gateway's id."""


@dataclass(slots=True)
class Record:
    tenant: Tenant
    subscriptions: dict[str, Known] = field(default_factory=dict)
    imported_usage: dict[str, int] = field(default_factory=dict)
    changed_since_import: set[str] = field(default_factory=set)


async def load_vocabulary(tx: Transaction) -> Vocabulary:
    # Retired plans too, so that a file stays valid for a rerun.
    return Vocabulary(
        plans=await tx.values("SELECT id FROM quotum.plans"),
        dimensions=await tx.values("SELECT id FROM quotum.dimensions"),
        time_zones={"UTC", *await tx.values("SELECT name FROM pg_timezone_names")},
    )


async def load_records(tx: Transaction, tenant_ids: Sequence[str]) -> dict[str, Record]:
    """For those that exist."""
    tenants = await tx.rows(
        f"SELECT id, {', '.join(CHANGEABLE)} FROM quotum.tenants WHERE id = ANY (:ids)",
        ids=tenant_ids,
    )
    records = {row["id"]: Record(Tenant(**row)) for row in tenants}
    if records:
        await _add_events(tx, records)
        await _add_subscriptions(tx, records)
    return records


async def load_owners(tx: Transaction, entries: Sequence[Entry]) -> dict[tuple[str, str], str]:
    """The tenant that has each of these entries' gateway ids, by column and id."""
    wanted = defaultdict(list)
    for entry in entries:
        for gateway in Gateway:
            if customer := entry.values.get(column := f"{gateway}_customer_id"):
                wanted[gateway, column].append(customer)
        for held in entry.holdings:
            if held.gateway:
                wanted[held.gateway, f"{held.gateway}_subscription_id"].append(held.gateway_id)
    owners: dict[tuple[str, str], str] = {}
    for (gateway, column), ids in wanted.items():
        found = await load_owners_of(tx, gateway, column, ids)
        owners |= {(column, each): tenant_id for each, tenant_id in found.items()}
    return owners


async def load_owners_of(
    tx: Transaction, gateway: Gateway, column: str, ids: Sequence[str]
) -> dict[str, str]:
    rows = await tx.rows(
        f"SELECT {column} AS id, id AS tenant_id FROM quotum.tenants"
        f" WHERE {column} = ANY (:ids) AND {column} <> ''"
        if column in CHANGEABLE
        else "SELECT gateway_subscription_id AS id, tenant_id FROM quotum.subscriptions"
        f" WHERE gateway = '{gateway}' AND gateway_subscription_id = ANY (:ids)",
        ids=ids,
    )
    return {row["id"]: row["tenant_id"] for row in rows}


async def _add_events(tx: Transaction, records: dict[str, Record]) -> None:
    events = await tx.rows(
        """
        SELECT tenant_id, type, subscription_id, actor, data FROM quotum.billing_events
        WHERE tenant_id = ANY (:ids) AND type = ANY (:types) ORDER BY tenant_id, id
        """,
        ids=list(records),
        types=[
            EventType.TENANT_CREATED,
            EventType.TENANT_UPDATED,
            EventType.SUBSCRIPTION_CREATED,
            EventType.QUOTA_USAGE_IMPORTED,
        ],
    )
    imported = set()
    for event in events:
        tenant_id, data = event["tenant_id"], event["data"]
        record = records[tenant_id]
        if event["actor"] == ACTOR:
            imported.add(tenant_id)
        elif event["type"] == EventType.TENANT_UPDATED and tenant_id in imported:
            record.changed_since_import.update(data["fields"])
        if event["type"] == EventType.QUOTA_USAGE_IMPORTED:
            record.imported_usage[data["dimension"]] = int(data["quantity"])
        elif event["type"] == EventType.SUBSCRIPTION_CREATED:
            record.subscriptions[event["subscription_id"]] = Known(
                event["subscription_id"],
                data["plan"],
                "deleted",
                date.fromisoformat(data["valid_until"]) if "valid_until" in data else None,
                data.get("gateway_subscription_id"),
            )


async def _add_subscriptions(tx: Transaction, records: dict[str, Record]) -> None:
    """Those that still exist replace what the events told of them."""
    for row in await tx.rows(
        """
        SELECT tenant_id, id, plan, status, valid_until, gateway_subscription_id AS gateway_id,
            imported_at IS NOT NULL AND (gateway, valid_until, ended_at) IS NULL
                AS is_unlinked_import
        FROM quotum.subscriptions WHERE tenant_id = ANY (:ids)
        """,
        ids=list(records),
    ):
        known = dict(row)
        record = records[known.pop("tenant_id")]
        record.subscriptions[row["id"]] = Known(**known)
