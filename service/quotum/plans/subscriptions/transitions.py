"""The state machine: one table, total over statuses and causes."""

from enum import StrEnum, auto
from typing import NamedTuple

from quotum.accounts.events.model import EventType as Logs
from quotum.plans.subscriptions.model import Status


class Cause(StrEnum):
    # Calls.
    PAYMENT = auto()
    FAILED_PAYMENT = auto()
    EXTEND_TRIAL = auto()
    PAUSE = auto()
    RESUME = auto()
    CANCEL = auto()
    SCHEDULE_CANCEL = auto()
    UNDO_CANCEL = auto()
    CHANGE_PLAN = auto()
    SCHEDULE_PLAN_CHANGE = auto()
    # The clock, under the names that deadlines.sql gives.
    ABANDONED = auto()
    TRIAL_OVER = auto()
    GRACE_OVER = auto()
    TERM_OVER = auto()
    CANCEL_DATE = auto()
    PLAN_CHANGE_DATE = auto()
    PAUSE_DATE = auto()
    GATEWAY_TRIAL_OVER = auto()
    GATEWAY_GRACE_OVER = auto()
    # A gateway's word, which may skip states.
    REPORTED_INCOMPLETE = auto()
    REPORTED_TRIALING = auto()
    REPORTED_ACTIVE = auto()
    REPORTED_PAST_DUE = auto()
    REPORTED_UNPAID = auto()
    REPORTED_PAUSED = auto()
    REPORTED_CANCELED = auto()
    REPORTED_EXPIRED = auto()

    @classmethod
    def reported(cls, status: Status) -> "Cause":
        return cls(f"reported_{status}")


class Transition(NamedTuple):
    to: Status
    logs: Logs


INCOMPLETE, TRIALING, ACTIVE, PAST_DUE, UNPAID, PAUSED, CANCELED, EXPIRED = Status
_GRANTING = (TRIALING, ACTIVE, PAST_DUE)
_STARTED = (*_GRANTING, UNPAID, PAUSED)
_LIVE = (INCOMPLETE, *_STARTED)
_STAYS = None

# Where two rules cover a pair, the later one holds.
_RULES: tuple[tuple[Cause, tuple[Status, ...], Status | None, Logs], ...] = (
    (Cause.PAYMENT, (INCOMPLETE, TRIALING), ACTIVE, Logs.SUBSCRIPTION_ACTIVATED),
    (Cause.PAYMENT, (ACTIVE,), _STAYS, Logs.PAYMENT_SUCCEEDED),
    (Cause.PAYMENT, (PAST_DUE, UNPAID), ACTIVE, Logs.PAYMENT_RECOVERED),
    (Cause.FAILED_PAYMENT, (ACTIVE,), PAST_DUE, Logs.PAYMENT_FAILED),
    (Cause.FAILED_PAYMENT, (INCOMPLETE, TRIALING, PAST_DUE, UNPAID), _STAYS, Logs.PAYMENT_FAILED),
    (Cause.EXTEND_TRIAL, (TRIALING,), _STAYS, Logs.TRIAL_EXTENDED),
    (Cause.PAUSE, (ACTIVE,), PAUSED, Logs.SUBSCRIPTION_PAUSED),
    (Cause.RESUME, (PAUSED,), ACTIVE, Logs.SUBSCRIPTION_RESUMED),
    (Cause.CANCEL, _LIVE, CANCELED, Logs.SUBSCRIPTION_CANCELED),
    (Cause.SCHEDULE_CANCEL, _STARTED, _STAYS, Logs.SUBSCRIPTION_CANCEL_SCHEDULED),
    (Cause.UNDO_CANCEL, _LIVE, _STAYS, Logs.SUBSCRIPTION_CANCEL_UNDONE),
    (Cause.CHANGE_PLAN, _LIVE, _STAYS, Logs.PLAN_CHANGED),
    (Cause.SCHEDULE_PLAN_CHANGE, _STARTED, _STAYS, Logs.PLAN_CHANGE_SCHEDULED),
    (Cause.ABANDONED, (INCOMPLETE,), EXPIRED, Logs.SUBSCRIPTION_EXPIRED),
    (Cause.TRIAL_OVER, (TRIALING,), EXPIRED, Logs.TRIAL_EXPIRED),
    (Cause.GRACE_OVER, (PAST_DUE,), CANCELED, Logs.SUBSCRIPTION_DOWNGRADED),
    (Cause.TERM_OVER, _LIVE, EXPIRED, Logs.SUBSCRIPTION_EXPIRED),
    (Cause.CANCEL_DATE, _LIVE, CANCELED, Logs.SUBSCRIPTION_CANCELED),
    (Cause.PLAN_CHANGE_DATE, _LIVE, _STAYS, Logs.PLAN_CHANGED),
    (Cause.PAUSE_DATE, _GRANTING, PAUSED, Logs.SUBSCRIPTION_PAUSED),
    (Cause.GATEWAY_TRIAL_OVER, (TRIALING,), UNPAID, Logs.TRIAL_EXPIRED),
    (Cause.GATEWAY_GRACE_OVER, (PAST_DUE,), UNPAID, Logs.SUBSCRIPTION_DOWNGRADED),
    (Cause.REPORTED_INCOMPLETE, _LIVE, INCOMPLETE, Logs.SUBSCRIPTION_UPDATED),
    (Cause.REPORTED_TRIALING, _LIVE, TRIALING, Logs.SUBSCRIPTION_UPDATED),
    (Cause.REPORTED_ACTIVE, (INCOMPLETE, TRIALING), ACTIVE, Logs.SUBSCRIPTION_ACTIVATED),
    (Cause.REPORTED_ACTIVE, (PAST_DUE, UNPAID), ACTIVE, Logs.PAYMENT_RECOVERED),
    (Cause.REPORTED_ACTIVE, (PAUSED,), ACTIVE, Logs.SUBSCRIPTION_RESUMED),
    (Cause.REPORTED_PAST_DUE, _LIVE, PAST_DUE, Logs.PAYMENT_FAILED),
    (Cause.REPORTED_UNPAID, _LIVE, UNPAID, Logs.SUBSCRIPTION_DOWNGRADED),
    (Cause.REPORTED_PAUSED, _LIVE, PAUSED, Logs.SUBSCRIPTION_PAUSED),
    (Cause.REPORTED_CANCELED, _LIVE, CANCELED, Logs.SUBSCRIPTION_CANCELED),
    (Cause.REPORTED_EXPIRED, _LIVE, EXPIRED, Logs.SUBSCRIPTION_EXPIRED),
    *((Cause.reported(same), (same,), _STAYS, Logs.SUBSCRIPTION_UPDATED) for same in _LIVE),
)

TRANSITIONS: dict[tuple[Status, Cause], Transition | None] = {
    **{(status, cause): None for status in Status for cause in Cause},
    **{
        (status, cause): Transition(to or status, logs)
        for cause, statuses, to, logs in _RULES
        for status in statuses
    },
}
"""None is a rejection."""
