"""The parts that add up to one limit, and what is left of them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from math import floor
from typing import NamedTuple

from sqlalchemy import RowMapping

from quotum.limits.grants.grants import Grant
from quotum.limits.rights.model import Quota
from quotum.limits.rights.overrides import Override
from quotum.plans.catalog.model import MAX_QUANTITY


class Source(NamedTuple):
    kind: str
    name: str
    units: int | Decimal | None
    """None is unlimited."""
    detail: str
    expires_at: datetime | None = None
    prepaid: bool = False


class Balance(NamedTuple):
    """What is left of a limit, by where it came from. Caps and budgets may allow less."""

    rolled_over: Decimal
    included: Decimal
    bought: Decimal
    """Of prepaid grants."""
    granted: Decimal
    """Of the other grants."""
    overage: Decimal | None
    """What may still be used and billed. None is unlimited."""


def balance_of(terms: RowMapping, grants: Sequence[Grant]) -> Balance | None:
    """None if what is included has no end. Units that were rolled over are spent first."""
    of_plan, included = terms["plan_room"], terms["included_room"]
    if included.is_infinite():
        return None
    rolled_over = min(terms["carried_room"], included)
    return Balance(
        rolled_over,
        _trimmed(included - rolled_over),
        _trimmed(sum(each.exact_remaining for each in grants if each.prepaid)),
        _trimmed(sum(each.exact_remaining for each in grants if not each.prepaid)),
        None if of_plan.is_infinite() else _trimmed(of_plan - included),
    )


def _trimmed(units: Decimal | int) -> Decimal:
    return Decimal(f"{Decimal(units).normalize():f}")


def sources_of(
    quota: Quota, terms: RowMapping, override: Override | None, grants: Sequence[Grant]
) -> Iterator[Source]:
    if plan := terms["plan"]:
        yield Source("plan", plan, terms["allowance"], f"version {terms['version']}")
    elif terms["costs"] and quota.in_plan and not override:
        yield Source("pools", "", None, "the plan sets it no limit of its own")
    if per_seat := terms["per_seat"]:
        units = min(per_seat * terms["seats"], MAX_QUANTITY)
        yield Source("seats", plan, units, f"{per_seat} for each of {terms['seats']}")
    for add_on, quantity, added in terms["add_ons"]:
        yield Source("add_on", add_on, added, f"quantity {quantity}")
    if override:
        limit = None if override.value is None else int(override.value)
        yield Source("override", override.entity, limit, reason_for(override), override.expires_at)
    if terms["used_earlier"]:
        yield Source("used_earlier", "", -terms["used_earlier"], "in this billing period")
    if terms["carried"]:
        yield Source("carried", "", terms["carried"], "left over from earlier windows")
    if terms["granted"]:
        yield Source("spent_grants", "", terms["granted"], "in this window")
    for grant in grants:
        yield Source(
            "grant", grant.id, grant.exact_remaining, grant.reason, grant.expires_at, grant.prepaid
        )
    if terms["budget"] is not None:
        yield Source("budget", "", int(terms["budget"]), "the customer's own ceiling")


def reason_for(override: Override) -> str:
    tie = override.subscription_id
    return f"{override.reason}, while {tie} lasts" if tie else override.reason


def whole_units(sources: Sequence[Source]) -> Iterator[int | None]:
    """Each fraction passes on to the next source, so that whole numbers add up to the limit too."""
    fraction = Decimal(0)
    for source in sources:
        if source.units is None:
            yield None
        else:
            whole = floor(fraction + source.units)
            fraction += source.units - whole
            yield min(whole, MAX_QUANTITY)
