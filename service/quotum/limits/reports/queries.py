"""Sums a dimension's usage over time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from quotum.accounts.keys.scopes import other_tenant
from quotum.accounts.tenants.store import get_tenant
from quotum.base import fields
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database, Transaction
from quotum.base.errors import Forbidden, Invalid
from quotum.limits.reports import labels
from quotum.limits.reports.reading import reporting
from quotum.limits.rights.entities import checked, require_stored_kinds
from quotum.plans.catalog.store import unknown_dimension

MAX_GROUP_BY = 3
MAX_GROUPS = 1000
MAX_ROWS = 10_000
# A gRPC client takes 4 MiB. A row has its labels, and at most this much else.
MAX_ANSWER_BYTES, ROW_BYTES = 4_000_000, 100
MAX_GROUPINGS = 8

_EARLIEST, _LATEST = datetime(1900, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)


class Bucket(StrEnum):
    HOUR = "hour"
    DAY = "day"
    MONTH = "month"


# A month of hours can have one more than 31 days do.
LONGEST_SPAN_DAYS = {Bucket.HOUR: 32, Bucket.DAY: 1000, Bucket.MONTH: 7500}


@dataclass(frozen=True, slots=True)
class Query:
    tenant_id: str
    dimension: str
    start_time: datetime | None = None
    end_time: datetime | None = None
    bucket: Bucket | None = None
    group_by: Sequence[str] = ()
    entities: Mapping[str, str] = field(default_factory=dict)
    properties: Mapping[str, str] = field(default_factory=dict)
    max_groups: int = 0


class Row(NamedTuple):
    start_time: datetime | None
    group: dict[str, str] | None
    """None for the sum of the groups that did not fit."""
    quantity: Decimal


class Usage(NamedTuple):
    rows: list[Row]
    time_zone: str
    as_of: datetime | None


_SUMS = f"""
    WITH cells AS (
        SELECT quotum.bucket(:unit, instant, :zone) AS start,
            CAST(ARRAY[{{keys}}] AS text[]) AS key, sum(quantity) AS quantity
        FROM quotum.usage_between(:tenant_id, :dimension, :since, :until, :unit, :zone)
        WHERE (CAST(:wanted AS jsonb) IS NULL OR labels @> :wanted)
            AND labels ?| CAST(:unwanted AS text[]) IS NOT TRUE
        GROUP BY 1, 2 HAVING sum(quantity) <> 0
    ), room AS (
        SELECT greatest(count(DISTINCT start), 1) AS buckets, least(
            {MAX_ROWS},
            {MAX_ANSWER_BYTES} / (:row_bytes + max(octet_length(array_to_string(key, ''))))
        ) AS row_count
        FROM cells
    ), largest AS (
        SELECT key FROM cells GROUP BY key ORDER BY sum(abs(quantity)) DESC, key
        LIMIT least(:most, (SELECT row_count / buckets - 1 FROM room))
    )
    SELECT start, largest.key, trim_scale(sum(quantity)) AS quantity
    FROM cells LEFT JOIN largest ON largest.key = cells.key
    GROUP BY 1, 2 HAVING sum(quantity) <> 0 ORDER BY 1, largest.key IS NULL, 3 DESC, 2
"""


async def query_usage(database: Database, caller: Caller, query: Query) -> Usage:
    if caller.bound_tenant not in ("", query.tenant_id):
        raise other_tenant()
    if any(query.entities.get(kind, own) != own for kind, own in caller.bound_entities.items()):
        raise Forbidden("OTHER_ENTITY", "This token shows only the entities that it was made for.")
    if query.max_groups < 0:
        raise Invalid("INVALID_FIELD", "max_groups cannot be negative.")
    entities = checked({**query.entities, **caller.bound_entities})
    wanted, group_by = labels.as_json(entities, query.properties), _checked(query.group_by)
    keys = (
        "action" if key == "action" else f"coalesce(labels ->> :key{place}, '')"
        for place, key in enumerate(group_by)
    )
    async with database.readers.of(query.tenant_id), reporting(database, caller) as (tx, as_of):
        tenant = await get_tenant(tx, query.tenant_id)
        dimension = await _summed_dimension(tx, query.dimension)
        await require_stored_kinds(tx, [*query.entities, *labels.under(labels.ENTITY, group_by)])
        since, until = await _span(tx, query)
        rows = await tx.rows(
            _SUMS.format(keys=", ".join(keys)),
            tenant_id=tenant.id,
            dimension=dimension,
            since=since,
            until=until,
            unit=query.bucket,
            zone=tenant.time_zone,
            wanted=None if wanted == "{}" else wanted,
            unwanted=[
                labels.PROPERTY + name for name, text in query.properties.items() if not text
            ],
            row_bytes=ROW_BYTES + len("".join(group_by).encode()),
            most=min(query.max_groups or MAX_GROUPS, MAX_GROUPS),
            **{f"key{place}": key for place, key in enumerate(group_by)},
        )
    found = [
        Row(
            row["start"] or query.start_time,
            None if row["key"] is None else dict(zip(group_by, row["key"], strict=True)),
            row["quantity"],
        )
        for row in rows
    ]
    return Usage(found, tenant.time_zone, as_of)


async def groupings(database: Database, caller: Caller, query: Query) -> list[str]:
    """What the usage in the query's span can be grouped by, judged by a sample of it."""
    async with database.readers.of(query.tenant_id), reporting(database, caller) as (tx, _):
        tenant = await get_tenant(tx, query.tenant_id)
        since, until = await _span(tx, query)
        found = await tx.values(
            f"""
            SELECT DISTINCT jsonb_object_keys(labels) FROM (
                SELECT labels
                FROM quotum.usage_between(:id, :dimension, :since, :until, NULL, :zone)
                WHERE labels IS NOT NULL LIMIT {MAX_ROWS}
            ) AS sample ORDER BY 1 LIMIT {MAX_GROUPINGS}
            """,
            id=tenant.id,
            dimension=await _summed_dimension(tx, query.dimension),
            since=since,
            until=until,
            zone=tenant.time_zone,
        )
    fixed = {labels.ENTITY + kind for kind in query.entities}
    return ["action", *(each for each in found if each not in fixed)]


def _checked(group_by: Sequence[str]) -> dict[str, str]:
    if len(group_by) > MAX_GROUP_BY:
        raise Invalid(
            "INVALID_FIELD", f"group_by has {len(group_by)} entries. The limit is {MAX_GROUP_BY}."
        )
    for key in group_by:
        kind, dot, name = fields.line("group_by", key).partition(".")
        if key != "action" and not (name and kind + dot in (labels.ENTITY, labels.PROPERTY)):
            raise Invalid(
                "INVALID_FIELD",
                f"group_by has {key!r}. Give `action`, `entity.KIND` or `property.NAME`.",
            )
    return dict.fromkeys(group_by, "")


async def _summed_dimension(tx: Transaction, name: str) -> str:
    """A cap counts the uses of what it caps."""
    row = await tx.row(
        "SELECT caps, applies_to FROM quotum.dimensions WHERE id = :id",
        id=fields.identifier("dimension", name),
    )
    if row is None:
        raise unknown_dimension(name)
    if row["applies_to"] != "all":
        raise Invalid(
            "INVALID_FIELD",
            f"{name!r} caps only a part of {row['caps']!r}, which has the usage. Ask for that.",
        )
    return row["caps"] or name


async def _span(tx: Transaction, query: Query) -> tuple[datetime, datetime]:
    """With no start, it reaches as far back as it may."""
    since, until = query.start_time, query.end_time
    if any(not _EARLIEST <= each <= _LATEST for each in (since, until) if each):
        raise Invalid("INVALID_FIELD", "start_time and end_time must lie in 1900 to 9000.")
    if since and until and since > until:
        raise Invalid("INVALID_FIELD", "start_time is after end_time.")
    if query.bucket is None:
        return since or _EARLIEST, until or _LATEST
    days = LONGEST_SPAN_DAYS[query.bucket]
    earliest = (until or tx.now) - timedelta(days=days)
    if since and since < earliest:
        raise Invalid(
            "SPAN_TOO_LONG",
            f"A query by {query.bucket} may span {days:,} days. Ask for it in parts, or in larger"
            " buckets.",
        )
    if query.bucket is Bucket.HOUR:
        kept_from = await tx.value("SELECT dropped_before FROM quotum.ledger_positions")
        earliest = min(max(earliest, kept_from or earliest), until or _LATEST)
        if since and kept_from and since < kept_from:
            raise Invalid(
                "HOURS_NOT_KEPT",
                f"Retention has left only totals by day before {kept_from:%Y-%m-%d %H:%M} UTC."
                " Ask by day, or start later.",
            )
    return since or earliest, until or _LATEST
