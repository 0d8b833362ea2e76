"""What a billing event holds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any


class EventType(StrEnum):
    API_KEY_CREATED = "api_key.created"
    API_KEY_REVOKED = "api_key.revoked"
    CATALOG_APPLIED = "catalog.applied"
    COST_BATCH_FAILED = "cost_batch.failed"
    COST_BATCH_HELD = "cost_batch.held"
    COST_BATCH_RETRIED = "cost_batch.retried"
    COST_BATCH_SETTLED = "cost_batch.settled"
    COST_BATCH_VOID_FAILED = "cost_batch.void_failed"
    COST_BATCH_VOID_REQUESTED = "cost_batch.void_requested"
    COST_BATCH_VOIDED = "cost_batch.voided"
    CUSTOMER_CREATED = "customer.created"
    CUSTOMER_DELETED = "customer.deleted"
    CUSTOMER_UPDATED = "customer.updated"
    DELIVERY_REPLAYED = "delivery.replayed"
    DUNNING_NOTICE_SENT = "dunning.notice_sent"
    GATEWAY_EVENT_DISMISSED = "gateway_event.dismissed"
    GRANT_CREATED = "grant.created"
    GRANT_REVOKED = "grant.revoked"
    GUARD_INSTALLED = "guard.installed"
    GUARD_REMOVED = "guard.removed"
    MEMBERSHIP_EXPIRED = "membership.expired"
    ORDER_CANCELED = "order.canceled"
    ORDER_CREATED = "order.created"
    ORDER_PAID = "order.paid"
    ORDER_UPDATED = "order.updated"
    ORDER_SETTINGS_UPDATED = "order_settings.updated"
    BUDGET_REMOVED = "budget.removed"
    BUDGET_SET = "budget.set"
    SPEND_CAP_REMOVED = "spend_cap.removed"
    SPEND_CAP_SET = "spend_cap.set"
    QUOTA_DENIED = "quota.denied"
    QUOTA_LOW = "quota.low"
    QUOTA_THRESHOLD_REACHED = "quota.threshold_reached"
    OVERRIDE_DELETED = "override.deleted"
    OVERRIDE_SET = "override.set"
    PACK_PARKED = "pack.parked"
    PACK_PAYMENT_FAILED = "pack.payment_failed"
    PACK_PURCHASED = "pack.purchased"
    PACK_REFUNDED = "pack.refunded"
    PAYMENT_DISPUTED = "payment.disputed"
    PAYMENT_FAILED = "payment.failed"
    PAYMENT_RECOVERED = "payment.recovered"
    PAYMENT_SUCCEEDED = "payment.succeeded"
    PLAN_CHANGE_SCHEDULED = "plan.change_scheduled"
    PLAN_CHANGED = "plan.changed"
    PRODUCT_CREATED = "product.created"
    PRODUCT_DELETED = "product.deleted"
    PRODUCT_UPDATED = "product.updated"
    QUOTA_EXHAUSTED = "quota.exhausted"
    QUOTA_RECORDED_PAST_LIMIT = "quota.recorded_past_limit"
    QUOTA_REFUNDED = "quota.refunded"
    QUOTA_USAGE_IMPORTED = "quota.usage_imported"
    QUOTA_USAGE_SET = "quota.usage_set"
    QUOTA_WARNING = "quota.warning"
    QUOTA_WINDOW_OPENED = "quota.window_opened"
    RECURRING_SALE_CREATED = "recurring_sale.created"
    RECURRING_SALE_DELETED = "recurring_sale.deleted"
    RECURRING_SALE_UPDATED = "recurring_sale.updated"
    SUBSCRIPTION_ACTIVATED = "subscription.activated"
    SUBSCRIPTION_CANCEL_SCHEDULED = "subscription.cancel_scheduled"
    SUBSCRIPTION_CANCEL_UNDONE = "subscription.cancel_undone"
    SUBSCRIPTION_CANCELED = "subscription.canceled"
    SUBSCRIPTION_CREATED = "subscription.created"
    SUBSCRIPTION_DELETED = "subscription.deleted"
    SUBSCRIPTION_DOWNGRADED = "subscription.downgraded"
    SUBSCRIPTION_EXPIRED = "subscription.expired"
    SUBSCRIPTION_PAUSED = "subscription.paused"
    SUBSCRIPTION_RECONCILED = "subscription.reconciled"
    SUBSCRIPTION_RESUMED = "subscription.resumed"
    SUBSCRIPTION_TRANSITION_REJECTED = "subscription.transition_rejected"
    SUBSCRIPTION_UPDATED = "subscription.updated"
    TENANT_CREATED = "tenant.created"
    TENANT_ERASED = "tenant.erased"
    ENTITY_ERASED = "entity.erased"
    TENANT_UPDATED = "tenant.updated"
    TRIAL_EXPIRED = "trial.expired"
    TRIAL_EXTENDED = "trial.extended"
    TRIAL_WARNING_SENT = "trial.warning_sent"


@dataclass(frozen=True, slots=True)
class Event:
    """Holds ids, never names or e-mail addresses: it cannot be erased."""

    type: str
    tenant_id: str = ""
    subscription_id: str | None = None
    from_status: str | None = None
    to_status: str | None = None
    reason: str = ""
    data: Mapping[str, object] = field(default_factory=dict)
    actor: str = ""
    """The transaction's caller, unless given."""


@dataclass(frozen=True, slots=True, kw_only=True)
class LoggedEvent(Event):
    id: int
    correlation_id: str
    occurred_at: datetime


def changes(
    before: Mapping[Any, Any], after: Mapping[Any, Any], names: Iterable[str]
) -> dict[str, object]:
    """The old and new values of those that differ. Name no field that can be personal."""
    return {
        name: {"from": _exact(before[name]), "to": _exact(after[name])}
        for name in names
        if before[name] != after[name]
    }


def _exact(value: object) -> object:
    """Most readers of JSON would round a 64-bit number."""
    return str(value) if type(value) is int else value


def public_id(number: int, occurred_at: datetime) -> str:
    """A restore hands numbers out again, while partners still remember their first events."""
    return f"evt_{number}_{occurred_at.timestamp():.0f}"
