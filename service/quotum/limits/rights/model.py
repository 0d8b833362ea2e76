"""A tenant's rights and usage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from math import ceil
from typing import NamedTuple

from quotum.plans.subscriptions.model import Status


class Quota(NamedTuple):
    """In the order of the SQL type `quotum.quota`."""

    dimension: str
    used: int
    in_plan: bool
    limit: int | None
    """None is unlimited, if it is in the plan."""
    level: str
    window_start: datetime | None
    window_end: datetime | None
    remaining: int | None
    reserved: int | None
    exact_used: str | None
    exact_remaining: str | None
    entity: str | None


class Spending(NamedTuple):
    """In the order of the SQL type `quotum.spending`."""

    currency: str
    amount_minor: Decimal
    cap_minor: int | None
    period_start: datetime
    period_end: datetime

    @property
    def whole_minor(self) -> int:
        return ceil(self.amount_minor)


@dataclass(frozen=True, slots=True)
class Entitlements:
    plan: str | None
    plan_version: int | None
    subscription_id: str | None
    status: Status | None
    features: Mapping[str, bool | int | str]
    features_not_in_plan: Mapping[str, bool | int | str]
    quotas: Sequence[Quota]
    valid_until: datetime | None
    payment_required: bool
    as_of: datetime
    spending: Spending | None
    """None unless the plan has a price for overage."""
