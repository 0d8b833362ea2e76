"""Makes a catalog the one in force."""

import json

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Refused
from quotum.plans.catalog.diff import Change, changes
from quotum.plans.catalog.model import Catalog, Meter, Plan, Rollover
from quotum.plans.catalog.obstacles import obstacles
from quotum.plans.catalog.store import load_catalog
from quotum.plans.catalog.windows import columns

_DIMENSION_COLUMNS = (
    "position",
    "kind",
    "window_kind",
    "window_seconds",
    "observe",
    "costs",
    "caps",
    "applies_to",
    "per",
    "optional",
    "is_exact",
    "alert_at_percent",
    "alert_below",
)


async def preview(tx: Transaction, new: Catalog) -> tuple[list[Change], list[str]]:
    """What applying would change, and why it would be refused."""
    stored = await load_catalog(tx)
    if stored is None:
        return changes(None, new), []
    return changes(stored.catalog, new), await obstacles(tx, stored.catalog, new)


async def apply_catalog(tx: Transaction, new: Catalog) -> list[Change]:
    # Only other applies wait for this lock. It keeps the stored catalog still while it is read.
    await tx.execute("SELECT pg_advisory_xact_lock(hashtext('quotum.catalog'))")
    stored = await load_catalog(tx)
    if stored and not changes(stored.catalog, new):
        return []
    # Every gate at once, so that nothing comes into use between the check and the change.
    await tx.execute("SELECT quotum.take_every_gate()")
    found, in_the_way = await preview(tx, new)
    if in_the_way:
        raise Refused("CATALOG_IN_USE", "\n".join([*in_the_way, "Nothing was applied."]))
    if found:
        await _write_dimensions(tx, new)
        await _write_plans(tx, new)
        await _write_add_ons(tx, new)
        await _write_packs(tx, new)
        await _write_prices(tx, new)
        await _write_policy(tx, new)
        data = {"changes": [str(change) for change in found]}
        await log.append(tx, Event(EventType.CATALOG_APPLIED, data=data))
    return found


async def _write_dimensions(tx: Transaction, new: Catalog) -> None:
    await tx.execute(
        "DELETE FROM quotum.dimensions WHERE id <> ALL (:kept)", kept=list(new.dimensions)
    )
    pools = {pool for dimension in new.dimensions.values() for pool in dimension.costs}
    rows = [
        {
            "id": key,
            "position": position,
            **dimension.model_dump(),
            **dict(zip(("window_kind", "window_seconds"), columns(dimension.window), strict=True)),
            "is_exact": (dimension.caps or key) in pools,
        }
        for position, (key, dimension) in enumerate(new.dimensions.items())
    ]
    await tx.execute(
        f"""
        INSERT INTO quotum.dimensions (id, {", ".join(_DIMENSION_COLUMNS)})
        SELECT id, {", ".join(_DIMENSION_COLUMNS)}
        FROM jsonb_populate_recordset(CAST(NULL AS quotum.dimensions), CAST(:rows AS jsonb))
        ON CONFLICT (id) DO UPDATE
        SET {", ".join(f"{name} = excluded.{name}" for name in _DIMENSION_COLUMNS)}
        """,
        rows=json.dumps(rows),
    )
    await tx.execute_many(
        "SELECT quotum.set_meter(:id, :event_name, :included, :stripe_price_ids)",
        [
            {"id": key, **dict.fromkeys(Meter.model_fields), **dict(dimension.meter or ())}
            for key, dimension in new.dimensions.items()
        ],
    )


async def _write_plans(tx: Transaction, new: Catalog) -> None:
    await tx.execute(
        "UPDATE quotum.plans SET retired = true WHERE id <> ALL (:kept)", kept=list(new.plans)
    )
    await tx.execute_many(
        """
        INSERT INTO quotum.plans VALUES (:id, :rank, 0, :name, :visible, :test_only, :trial_days)
        ON CONFLICT (id) DO UPDATE SET rank = :rank, name = :name, visible = :visible,
            test_only = :test_only, trial_days = :trial_days, retired = false
        """,
        [
            {"id": key, "rank": rank, **plan.model_dump()}
            for rank, (key, plan) in enumerate(new.plans.items())
        ],
    )
    await tx.execute_many(
        """
        WITH changed AS (
            UPDATE quotum.plans SET version = version + 1
            WHERE id = :id AND NOT EXISTS (
                SELECT FROM quotum.plan_versions AS newest
                WHERE (plan, newest.version) = (plans.id, plans.version)
                    AND features = CAST(:features AS jsonb)
                    AND included = CAST(:included AS jsonb)
                    AND included_per_seat = CAST(:included_per_seat AS jsonb)
                    AND overage = CAST(:overage AS jsonb)
                    AND CAST(:limits AS jsonb) = (
                        SELECT coalesce(jsonb_object_agg(
                            dimension, to_jsonb(plan_limits) - 'plan' - 'version' - 'dimension'
                        ), '{}')
                        FROM quotum.plan_limits
                        WHERE (plan, version) = (newest.plan, newest.version)
                    )
            )
            RETURNING id, version
        ), versioned AS (
            INSERT INTO quotum.plan_versions
            SELECT id, version, CAST(:features AS jsonb), :now, CAST(:included AS jsonb),
                CAST(:included_per_seat AS jsonb), CAST(:overage AS jsonb)
            FROM changed
        )
        INSERT INTO quotum.plan_limits
        SELECT planned.* FROM changed, jsonb_each(CAST(:limits AS jsonb)), jsonb_populate_record(
            CAST(NULL AS quotum.plan_limits),
            value || jsonb_build_object('plan', id, 'version', version, 'dimension', key)
        ) AS planned
        """,
        [{"id": key, "now": tx.now, **_terms(plan)} for key, plan in new.plans.items()],
    )


def _terms(plan: Plan) -> dict[str, str]:
    limits = {
        key: {
            "allowance": allowance,
            "per_seat": plan.limits_per_seat.get(key, 0),
            "rolls_over": key in plan.rollover,
            "rollover_windows": plan.rollover.get(key, Rollover()).windows,
            "rollover_max": plan.rollover.get(key, Rollover()).max,
        }
        for key, allowance in plan.limits.items()
    }
    versioned = {"features", "included", "included_per_seat", "overage"}
    terms = plan.model_dump(include=versioned) | {"limits": limits}
    return {name: json.dumps(value) for name, value in terms.items()}


async def _write_add_ons(tx: Transaction, new: Catalog) -> None:
    await tx.execute("DELETE FROM quotum.add_ons WHERE id <> ALL (:kept)", kept=list(new.add_ons))
    await tx.execute_many(
        """
        INSERT INTO quotum.add_ons VALUES (:id, :position, :name, :features, :limits)
        ON CONFLICT (id) DO UPDATE SET
            position = :position, name = :name, features = :features, limits = :limits
        """,
        [
            {
                "id": key,
                "position": position,
                "name": add_on.name,
                "features": json.dumps(add_on.features),
                "limits": json.dumps(add_on.limits),
            }
            for position, (key, add_on) in enumerate(new.add_ons.items())
        ],
    )


async def _write_packs(tx: Transaction, new: Catalog) -> None:
    rows = [
        {"id": key, "position": position, "retired": False, **pack.model_dump()}
        for position, (key, pack) in enumerate(new.packs.items())
    ]
    await tx.execute("UPDATE quotum.packs SET retired = true")
    await tx.execute(
        """
        INSERT INTO quotum.packs
        SELECT * FROM jsonb_populate_recordset(CAST(NULL AS quotum.packs), CAST(:rows AS jsonb))
        ON CONFLICT (id) DO UPDATE SET position = excluded.position, name = excluded.name,
            grants = excluded.grants, expires_after_days = excluded.expires_after_days,
            prices = excluded.prices, retired = false
        """,
        rows=json.dumps(rows),
    )


async def _write_prices(tx: Transaction, new: Catalog) -> None:
    await tx.execute("DELETE FROM quotum.prices WHERE stripe_price_id IS NULL")
    await tx.execute("UPDATE quotum.prices SET retired = true")
    await tx.execute_many(
        """
        INSERT INTO quotum.prices (
            plan, add_on, position, amount_minor, currency, billing_interval, stripe_price_id
        ) VALUES (:plan, :add_on, :position, :amount_minor, :currency, :interval, :stripe_price_id)
        ON CONFLICT (stripe_price_id) DO UPDATE SET plan = :plan, add_on = :add_on,
            position = :position, amount_minor = :amount_minor, currency = :currency,
            billing_interval = :interval, retired = false
        """,
        [
            {"plan": None, "add_on": None, buys: key, "position": position, **price.model_dump()}
            for buys, entries in (("plan", new.plans), ("add_on", new.add_ons))
            for key, sold in entries.items()
            for position, price in enumerate(sold.prices)
        ],
    )


async def _write_policy(tx: Transaction, new: Catalog) -> None:
    policy = new.policy.model_dump()
    await tx.execute(
        f"""
        INSERT INTO quotum.catalog (default_plan, default_plan_version, {", ".join(policy)})
        VALUES (
            CAST(:default_plan AS text),
            (SELECT version FROM quotum.plans WHERE id = :default_plan),
            {", ".join(f":{name}" for name in policy)}
        )
        ON CONFLICT (only_row) DO UPDATE SET default_plan = excluded.default_plan,
            default_plan_version = excluded.default_plan_version,
            {", ".join(f"{name} = excluded.{name}" for name in policy)}
        """,
        default_plan=new.default_plan,
        **policy,
    )
