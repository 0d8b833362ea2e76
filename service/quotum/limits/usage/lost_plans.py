"""Finds the stopped subscription whose plan would have held the usage that is now over a limit."""

from collections.abc import Sequence
from typing import NamedTuple

from quotum.base.db.transactions import Transaction
from quotum.limits.usage.explaining import Limit
from quotum.plans.subscriptions.model import Status, Subscription
from quotum.plans.subscriptions.store import current_for_tenant

_STOPPED = (Status.PAUSED, Status.UNPAID, Status.CANCELED, Status.EXPIRED)


class LostLimit(NamedTuple):
    subscription: Subscription
    limit: int | None
    """What its plan gave. None is unlimited."""


async def lost_limits(
    tx: Transaction, tenant_id: str, limits: Sequence[Limit]
) -> dict[str, LostLimit]:
    """By dimension. Of several such subscriptions, the newest counts."""
    over = {each.quota.dimension: each.quota for each in limits if _is_over_its_plan(each)}
    lost = {}
    for held in await current_for_tenant(tx, tenant_id) if over else ():
        if held.status not in _STOPPED or not (held.activated_at or held.trial_ends_at):
            continue
        for row in await tx.rows(
            "SELECT dimension, allowance, per_seat FROM quotum.plan_limits"
            " WHERE (plan, version) = (:plan, :version) AND dimension = ANY (:over)",
            plan=held.plan,
            version=held.plan_version,
            over=list(over),
        ):
            quota, gave = over[row["dimension"]], row["allowance"]
            if held.ended_at and quota.window_start and held.ended_at < quota.window_start:
                continue
            if gave is not None:
                gave += row["per_seat"] * held.quantity
            if gave is None or gave > (quota.limit or 0):
                lost[quota.dimension] = LostLimit(held, gave)
    return lost


def _is_over_its_plan(limit: Limit) -> bool:
    quota = limit.quota
    is_set_otherwise = any(
        each.kind == "override" or (each.kind == "budget" and each.units == quota.limit)
        for each in limit.sources
    )
    return quota.level == "exhausted" and quota.used > (quota.limit or 0) and not is_set_otherwise
