"""Reads the catalog in force."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from quotum.base import fields
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid, Refused
from quotum.plans.catalog.model import (
    AddOn,
    Catalog,
    Dimension,
    Interval,
    Pack,
    Plan,
    Policy,
    Price,
)
from quotum.plans.catalog.windows import TimedWindow


@dataclass(frozen=True, slots=True)
class StoredCatalog:
    catalog: Catalog
    versions: dict[str, int]


@dataclass(frozen=True, slots=True)
class Offer:
    """The newest version of a plan, as a new subscriber gets it."""

    plan: str
    version: int
    test_only: bool
    trial_days: int
    intervals: frozenset[Interval]


def no_catalog() -> Refused:
    return Refused("NO_CATALOG", "No catalog has been applied. Run `quotum catalog apply FILE`.")


async def load_catalog(tx: Transaction) -> StoredCatalog | None:
    settings = await tx.row("SELECT * FROM quotum.catalog")
    if settings is None:
        return None
    prices = defaultdict(list)
    for row in await tx.rows(
        "SELECT *, billing_interval AS interval FROM quotum.prices"
        " WHERE NOT retired ORDER BY position"
    ):
        prices[row["plan"], row["add_on"]].append(
            Price(**{name: row[name] for name in Price.model_fields})
        )
    plans = await tx.rows(
        """
        SELECT plans.*, features, included, included_per_seat, overage, (
            SELECT coalesce(json_object_agg(dimension, allowance ORDER BY position), '{}')
            FROM quotum.plan_limits JOIN quotum.dimensions ON dimensions.id = dimension
            WHERE plan = plans.id AND version = plans.version
        ) AS limits, (
            SELECT coalesce(json_object_agg(dimension, per_seat ORDER BY dimension), '{}')
            FROM quotum.plan_limits
            WHERE plan = plans.id AND version = plans.version AND per_seat > 0
        ) AS limits_per_seat, (
            SELECT coalesce(json_object_agg(
                dimension, json_build_object('windows', rollover_windows, 'max', rollover_max)
            ), '{}')
            FROM quotum.plan_limits WHERE plan = plans.id AND version = plans.version AND rolls_over
        ) AS rollover
        FROM quotum.plans
        JOIN quotum.plan_versions AS newest ON (plan, newest.version) = (id, plans.version)
        WHERE NOT retired ORDER BY rank
        """
    )
    dimensions = await tx.rows(
        """
        SELECT *, (
            SELECT json_build_object(
                'event_name', event_name, 'included', included, 'stripe_price_ids', stripe_price_ids
            )
            FROM quotum.meters WHERE dimension = dimensions.id AND until IS NULL
        ) AS meter
        FROM quotum.dimensions ORDER BY position
        """
    )
    catalog = Catalog(
        default_plan=settings["default_plan"],
        policy=Policy(**{name: settings[name] for name in Policy.model_fields}),
        dimensions={
            row["id"]: Dimension(
                window=TimedWindow(row["window_kind"], row["window_seconds"])
                if row["window_seconds"]
                else row["window_kind"],
                **{name: row[name] for name in Dimension.model_fields if name != "window"},
            )
            for row in dimensions
        },
        plans={
            row["id"]: Plan(
                prices=tuple(prices[row["id"], None]),
                **{name: row[name] for name in Plan.model_fields if name != "prices"},
            )
            for row in plans
        },
        add_ons={
            row["id"]: AddOn(
                prices=tuple(prices[None, row["id"]]),
                **{name: row[name] for name in AddOn.model_fields if name != "prices"},
            )
            for row in await tx.rows("SELECT * FROM quotum.add_ons ORDER BY position")
        },
        packs={
            row["id"]: Pack(**{name: row[name] for name in Pack.model_fields})
            for row in await tx.rows(
                "SELECT * FROM quotum.packs WHERE NOT retired ORDER BY position"
            )
        },
    )
    return StoredCatalog(catalog, {row["id"]: row["version"] for row in plans})


async def get_offer(tx: Transaction, plan: str) -> Offer:
    row = await tx.row(
        """
        SELECT version, test_only, trial_days, ARRAY(
            SELECT billing_interval FROM quotum.prices WHERE plan = plans.id AND NOT retired
        ) AS intervals
        FROM quotum.plans WHERE id = :plan AND NOT retired
        """,
        plan=fields.identifier("plan", plan),
    )
    if row is None:
        known = await tx.values("SELECT id FROM quotum.plans WHERE NOT retired")
        raise Invalid(
            "UNKNOWN_PLAN", f"The catalog has no plan {plan!r}.{fields.suggestion(plan, known)}"
        )
    intervals = frozenset(map(Interval, row["intervals"]))
    return Offer(plan, row["version"], row["test_only"], row["trial_days"], intervals)


async def require_add_ons(tx: Transaction, names: Collection[str]) -> None:
    known = await tx.values("SELECT id FROM quotum.add_ons") if names else []
    for name in names:
        if fields.identifier("add_ons", name) not in known:
            raise Invalid(
                "UNKNOWN_ADD_ON",
                f"The catalog has no add-on {name!r}.{fields.suggestion(name, known)}",
            )


async def require_dimension(tx: Transaction, dimension: str) -> None:
    fields.identifier("dimension", dimension)
    if not await tx.value("SELECT true FROM quotum.dimensions WHERE id = :id", id=dimension):
        raise unknown_dimension(dimension)


def unknown_dimension(dimension: str) -> Invalid:
    return Invalid(
        "UNKNOWN_DIMENSION",
        f"The catalog has no dimension {dimension!r}. GetCatalog lists those that it has.",
    )
