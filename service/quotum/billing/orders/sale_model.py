"""What a recurring sale holds."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum, auto


class SaleStatus(StrEnum):
    ACTIVE = auto()
    UNSCHEDULED = auto()
    ENDED = auto()


@dataclass(frozen=True, slots=True)
class Terms:
    """What a caller sets."""

    customer_id: str
    product_id: str
    quantity: int
    unit_price_minor: int | None = None
    discount_percent: int = 0
    bill_day: int | None = None
    starts_on: date | None = None
    ends_on: date | None = None
    installments: int | None = None
    payment_method: str = ""
    payment_link: str = ""


CHANGEABLE = tuple(Terms.__dataclass_fields__)


@dataclass(frozen=True, slots=True, kw_only=True)
class Sale(Terms):
    id: str
    effective_payment_link: str
    currency: str
    total_minor: int
    status: SaleStatus
    next_due_on: date | None
    installments_billed: int
    installments_paid: int
    paid: bool
    customer_name: str
    product_name: str
    created_at: datetime


@dataclass(frozen=True, slots=True)
class MonthlyTotal:
    currency: str
    count: int
    total_minor: int
    """Of the active ones. It can pass 64 bits."""
