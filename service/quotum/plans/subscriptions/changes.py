"""Takes a subscription through transitions in memory, and gathers their billing events."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Self

from quotum.accounts.events.model import Event, EventType, changes
from quotum.plans.catalog.model import Interval
from quotum.plans.subscriptions.model import COLUMNS, Status, Subscription
from quotum.plans.subscriptions.transitions import TRANSITIONS, Cause

CLOCK = "clock"

NO_NEXT_PLAN: dict[str, Any] = dict.fromkeys(
    ("next_plan", "next_plan_version", "next_plan_at", "next_interval")
)

# After these, the arrears no longer explain why the plan is gone.
_NOT_FOR_ARREARS = (Cause.CANCEL, Cause.CANCEL_DATE, Cause.TERM_OVER)


@dataclass(slots=True)
class Change:
    before: Subscription
    after: Subscription
    now: datetime
    events: list[Event] = field(default_factory=list)

    @classmethod
    def caught_up(cls, stored: Subscription, now: datetime) -> Self:
        """Starts with whatever the clock has done since the row was written."""
        change = cls(stored, stored, now)
        for name, due_at in stored.outlook.deadlines:
            if due_at <= now and change.allows(Cause(name)):
                change._pass_deadline(Cause(name), due_at)
        return change

    def allows(self, cause: Cause) -> bool:
        return TRANSITIONS[self.after.status, cause] is not None

    def take(
        self, cause: Cause, reason: str = "", data: Mapping[str, object] = {}, /, **columns: Any
    ) -> bool:
        """A rejected cause is logged, and changes nothing."""
        held = self.after
        transition = TRANSITIONS[held.status, cause]
        if transition is None:
            why = f"{_in_words(cause)} does not apply to a subscription that is {held.status}"
            self.log(EventType.SUBSCRIPTION_TRANSITION_REJECTED, why, {"cause": cause})
            return False
        implied: dict[str, Any] = {"status": transition.to}
        if transition.to is Status.ACTIVE:
            implied |= {"past_due_since": None, "activated_at": held.activated_at or self.now}
        if transition.to.is_final:
            implied |= {"ended_at": self.now, **NO_NEXT_PLAN}
        # A gateway's cancellation may be its answer to the arrears.
        if cause in _NOT_FOR_ARREARS and not held.gateway:
            implied |= {"past_due_since": None}
        self.after = replace(held, **(implied | columns))
        self.log(transition.logs, reason or _in_words(cause), data, was=held.status)
        return True

    def log(
        self, kind: EventType, reason: str, data: Mapping[str, object], was: Status | None = None
    ) -> None:
        held = self.after
        data = {"plan": held.plan, **data}
        self.events.append(
            Event(kind, held.tenant_id, held.id, was or held.status, held.status, reason, data)
        )

    def _pass_deadline(self, cause: Cause, due_at: datetime) -> None:
        held = self.after
        data: dict[str, object] = {"effective_at": due_at}
        if cause is Cause.PLAN_CHANGE_DATE:
            data |= {"from_plan": held.plan, "plan_version": held.next_plan_version}
            due: dict[str, Any] = {"plan": held.next_plan, "plan_version": held.next_plan_version}
            due |= with_interval(held, held.next_interval or held.billing_interval, due_at)
            self.take(cause, "", data, **due, **NO_NEXT_PLAN)
        else:
            self.take(cause, "", data)
        if self.after.ended_at is not None:
            self.after = replace(self.after, ended_at=due_at)
        self.events[-1] = replace(self.events[-1], actor=CLOCK)


def differences(before: Subscription, after: Subscription) -> dict[str, Any]:
    """As an event's data."""
    old, new = ({name: getattr(each, name) for name in COLUMNS} for each in (before, after))
    changed = changes(old, new, COLUMNS)
    return {"fields": list(changed), "changes": changed}


def with_interval(held: Subscription, interval: Interval, start: datetime) -> dict[str, Any]:
    """The columns for a change of interval. Longer periods and weeks do not fit the old anchor,
    so they are counted from `start`. A trial, which lies before the anchor, keeps its length."""
    columns: dict[str, Any] = {"billing_interval": interval}
    fits_anchor = (
        interval == held.billing_interval or 0 < interval.months < held.billing_interval.months
    )
    if not fits_anchor and (
        start > held.billing_anchor or start == held.period_start == held.billing_anchor
    ):
        columns |= {"billing_anchor": start, "period_start": None, "period_end": None}
    return columns


def _in_words(cause: Cause) -> str:
    return cause.replace("_", " ")
