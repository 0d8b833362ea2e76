"""What is in use, and so cannot leave the catalog or change its nature."""

from quotum.base.db.transactions import Transaction
from quotum.plans.catalog.model import Catalog, Dimension
from quotum.plans.catalog.windows import columns

_PROMISED = "is in a plan version that subscriptions hold"


async def obstacles(tx: Transaction, old: Catalog, new: Catalog) -> list[str]:
    return [
        *await _held_plans(tx, [key for key in old.plans if key not in new.plans]),
        *await _held_add_ons(tx, [key for key in old.add_ons if key not in new.add_ons]),
        *await _dimensions_in_use(tx, old, new),
        *await _granted_actions(tx, [key for key, each in new.dimensions.items() if each.costs]),
        *await _caps_that_guards_lack(tx, new),
    ]


async def _caps_that_guards_lack(tx: Transaction, new: Catalog) -> list[str]:
    guards = await tx.rows(
        "SELECT name, dimension, ARRAY(SELECT jsonb_object_keys(entity_columns)) AS kinds"
        " FROM quotum.guards ORDER BY id"
    )
    return [
        f"dimensions.{key}: the guard on {guard['name']} has no column for the {cap.per}, and would"
        " refuse new rows. Apply the cap with `optional: true`, install the guard again with"
        f" --entity-column {cap.per}=COLUMN, and then take `optional` out."
        for key, cap in new.dimensions.items()
        if cap.per and not (cap.optional or cap.observe)
        for guard in guards
        if guard["dimension"] == cap.caps and cap.per not in guard["kinds"]
    ]


async def _granted_actions(tx: Transaction, actions: list[str]) -> list[str]:
    granted = await tx.values(
        """
        SELECT id FROM quotum.dimensions WHERE id = ANY (:actions) AND costs = '{}' AND EXISTS (
            SELECT FROM quotum.grants
            WHERE dimension = dimensions.id AND is_open AND expires_at > :now
        )
        """,
        actions=actions,
        now=tx.now,
    )
    return [
        f"dimensions.{key}: has active grants, and an action takes none. Revoke them, and grant"
        " its pool instead."
        for key in granted
    ]


async def _held_plans(tx: Transaction, removed: list[str]) -> list[str]:
    held = await tx.rows(
        """
        SELECT removed AS plan, count(*) AS holders
        FROM unnest(CAST(:removed AS text[])) AS removed
        JOIN quotum.subscriptions AS held ON removed IN (quotum.plan_at(held, :now), next_plan)
        WHERE quotum.end_of(held, :now) IS NULL
        GROUP BY removed ORDER BY removed
        """,
        removed=removed,
        now=tx.now,
    )
    return [
        f"plans.{row['plan']}: cannot be removed while {row['holders']} subscription(s) hold it."
        " Move or cancel them first, or keep the plan with `visible: false`."
        for row in held
    ]


async def _held_add_ons(tx: Transaction, removed: list[str]) -> list[str]:
    held = await tx.rows(
        """
        SELECT removed AS add_on, count(*) AS holders
        FROM unnest(CAST(:removed AS text[])) AS removed
        JOIN quotum.subscriptions AS held ON add_ons ? removed
        WHERE quotum.end_of(held, :now) IS NULL
        GROUP BY removed ORDER BY removed
        """,
        removed=removed,
        now=tx.now,
    )
    return [
        f"add_ons.{row['add_on']}: cannot be removed while {row['holders']} subscription(s) hold"
        " it. Take it off them first."
        for row in held
    ]


async def _dimensions_in_use(tx: Transaction, old: Catalog, new: Catalog) -> list[str]:
    kept = {key: _nature(each) for key, each in new.dimensions.items()}
    altered = await tx.rows(
        """
        SELECT altered AS dimension, CASE
            WHEN EXISTS (SELECT FROM quotum.guards WHERE dimension = altered) THEN 'has a guard'
            WHEN EXISTS (SELECT FROM quotum.counters WHERE dimension = altered) THEN 'has usage'
            WHEN EXISTS (
                SELECT FROM quotum.grants
                WHERE dimension = altered AND is_open AND expires_at > :now
            ) THEN 'has active grants'
            WHEN EXISTS (
                SELECT FROM (
                    SELECT DISTINCT tenant_id FROM quotum.overrides WHERE name = altered
                ) AS adjusted, quotum.overrides_at(tenant_id, :now)
                WHERE name = altered AND kind IN ('limit', 'observe')
            ) THEN 'has overrides'
            WHEN EXISTS (
                SELECT FROM quotum.overrides WHERE name = altered AND kind = 'budget'
            ) THEN 'has budgets'
            WHEN EXISTS (
                SELECT FROM quotum.plan_limits AS limits JOIN quotum.subscriptions AS held
                    ON (limits.plan, version) IN (
                        (held.plan, plan_version), (next_plan, next_plan_version)
                    )
                WHERE dimension = altered AND quotum.end_of(held, :now) IS NULL
            ) THEN :promised
        END AS cause
        FROM unnest(CAST(:altered AS text[])) AS altered
        """,
        altered=[k for k, was in old.dimensions.items() if kept.get(k) != _nature(was)],
        promised=_PROMISED,
        now=tx.now,
    )
    return [
        _dimension_in_use(row["dimension"], row["dimension"] in kept, row["cause"])
        for row in altered
        if row["cause"]
    ]


def _nature(dimension: Dimension) -> tuple[object, ...]:
    """What its counters mean. A rate can change, and so can the length of a window."""
    return dimension.kind, columns(dimension.window)[0], dimension.caps, dimension.per


def _dimension_in_use(key: str, is_kept: bool, cause: str) -> str:
    if is_kept:
        return (
            f"dimensions.{key}: {cause}, so its kind and window cannot change, nor what it caps"
            " or counts per. Add a dimension under a new name."
        )
    then = " It can go after `quotum catalog migrate`." if cause == _PROMISED else ""
    return (
        f"dimensions.{key}: {cause}, so it cannot be removed. Keep it, and take it out of the"
        f" plans' limits.{then}"
    )
