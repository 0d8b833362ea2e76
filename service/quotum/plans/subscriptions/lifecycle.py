"""What callers do to a subscription that Quotum runs. They hold the tenant's gate."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from pydantic_core import to_json

from quotum.accounts.events import log
from quotum.accounts.events.model import Event, EventType
from quotum.base import fields
from quotum.base.db.idempotency import earlier_result, recall
from quotum.base.db.transactions import Transaction
from quotum.base.errors import Invalid, Refused, RefusedOnRecord
from quotum.plans.catalog.model import MAX_DAYS, Interval
from quotum.plans.subscriptions import store
from quotum.plans.subscriptions.changes import NO_NEXT_PLAN, Change, with_interval
from quotum.plans.subscriptions.model import Status, Subscription
from quotum.plans.subscriptions.starting import check_quantities, interval_of, open_offer
from quotum.plans.subscriptions.transitions import Cause


class Lifecycle:
    """One call on one subscription. Each method returns it as it then stands."""

    def __init__(self, tx: Transaction, change: Change, reason: str) -> None:
        self._tx = tx
        self._change = change
        self._held = change.after
        self._reason = reason

    @classmethod
    async def of(
        cls, tx: Transaction, tenant_id: str, subscription_id: str, reason: str = ""
    ) -> "Lifecycle":
        change = await store.begin_change(tx, tenant_id, subscription_id)
        if gateway := change.after.gateway:
            raise Refused(
                "RUN_BY_GATEWAY",
                f"{gateway.title()} runs this subscription. Change it there, and Quotum follows.",
            )
        return cls(tx, change, fields.note("reason", reason))

    async def record_payment(self, succeeded: bool, idempotency_key: str) -> Subscription:
        tx, held = self._tx, self._held
        call = (tx, "record_payment", idempotency_key, (held.id, succeeded))
        if await recall(*call, held.tenant_id):
            return held
        if not succeeded:
            since = tx.now if held.status is Status.ACTIVE else held.past_due_since
            after = await self._take(Cause.FAILED_PAYMENT, past_due_since=since)
        elif held.status is Status.INCOMPLETE:
            after = await self._take(Cause.PAYMENT, billing_anchor=tx.now)
        elif held.status is Status.TRIALING:
            moved = await self._moved_cancellation(activated_at=tx.now)
            after = await self._take(Cause.PAYMENT, moved, **moved)
        else:
            after = await self._take(Cause.PAYMENT)
        # Only now, so that a rejected payment leaves its key unused.
        await earlier_result(*call, held.id, held.tenant_id)
        return after

    async def extend_trial(self, end: datetime) -> Subscription:
        held = self._held
        await self._require(Cause.EXTEND_TRIAL)
        assert held.trial_ends_at
        if not held.trial_ends_at <= end <= self._tx.now + timedelta(days=MAX_DAYS):
            raise Invalid(
                "INVALID_FIELD",
                f"trial_ends_at must lie after the trial's present end, within {MAX_DAYS} days.",
            )
        if end == held.trial_ends_at:
            return held
        # Whatever was set for the end of the trial moves with it.
        moved = {
            name: end
            for name in ("billing_anchor", "period_end", "cancel_at", "next_plan_at")
            if getattr(held, name) == held.trial_ends_at
        }
        data = {"trial_ends_at": end}
        return await self._take(Cause.EXTEND_TRIAL, data, trial_ends_at=end, **moved)

    async def pause(self) -> Subscription:
        return await self._take(Cause.PAUSE)

    async def resume(self) -> Subscription:
        return await self._take(Cause.RESUME)

    async def cancel(self, at_period_end: bool) -> Subscription:
        if not at_period_end:
            return await self._take(Cause.CANCEL, cancel_at=None)
        await self._require(Cause.SCHEDULE_CANCEL)
        if self._held.cancel_at is not None:
            return self._held
        # A membership was paid for to the end of its term.
        end = self._held.outlook.term_ends_at or await self._period_end()
        return await self._take(Cause.SCHEDULE_CANCEL, {"cancel_at": end}, cancel_at=end)

    async def undo_cancellation(self) -> Subscription:
        await self._require(Cause.UNDO_CANCEL)
        if self._held.cancel_at is None:
            return self._held
        return await self._take(Cause.UNDO_CANCEL, cancel_at=None)

    async def change_plan(
        self, plan: str, wanted_interval: str, at_period_end: bool, production: bool
    ) -> Subscription:
        held = self._held
        await self._require(Cause.SCHEDULE_PLAN_CHANGE if at_period_end else Cause.CHANGE_PLAN)
        offer = await open_offer(self._tx, plan, production and plan != held.plan)
        interval = held.billing_interval
        if wanted_interval or (plan != held.plan and interval not in (offer.intervals or Interval)):
            interval = interval_of(offer, wanted_interval)
        if (plan, interval) == (held.plan, held.billing_interval):
            if held.next_plan is None:
                return held
            data = {"dropped_plan": held.next_plan}
            return await self._replan(Cause.SCHEDULE_PLAN_CHANGE, data, **NO_NEXT_PLAN)
        if at_period_end and held.valid_until:
            raise Refused(
                "FIXED_TERM",
                "A membership is paid to the end of its term, and no period follows that. Change"
                " its plan now, or renew it with another membership on the new plan.",
            )
        if at_period_end and (plan, interval) == (held.next_plan, held.next_interval):
            return held

        version = held.plan_version if plan == held.plan else offer.version
        change = {
            "from_plan": held.plan,
            "plan": plan,
            "plan_version": version,
            "interval": interval,
        }
        if not at_period_end:
            columns = await self._resized(interval) | NO_NEXT_PLAN
            return await self._replan(
                Cause.CHANGE_PLAN, change, plan=plan, plan_version=version, **columns
            )
        end = await self._period_end(**NO_NEXT_PLAN)
        return await self._replan(
            Cause.SCHEDULE_PLAN_CHANGE,
            {**change, "at": end},
            next_plan=plan,
            next_plan_version=version,
            next_plan_at=end,
            next_interval=interval,
        )

    async def change_quantities(
        self, quantity: int | None, add_ons: Mapping[str, int]
    ) -> Subscription:
        held = self._held
        await check_quantities(self._tx, quantity, add_ons)
        await self._require(Cause.CHANGE_PLAN)
        kept = {name: count for name, count in {**held.add_ons, **add_ons}.items() if count}
        wanted: dict[str, Any] = {"quantity": quantity or held.quantity, "add_ons": kept}
        if replace(held, **wanted) == held:
            return held
        data = {"from_plan": held.plan, "plan_version": held.plan_version, **wanted}
        return await self._take(Cause.CHANGE_PLAN, data, **wanted)

    async def delete(self) -> None:
        held = self._held
        await self._tx.execute(
            "DELETE FROM quotum.subscriptions WHERE (tenant_id, id) = (:tenant_id, :id)",
            tenant_id=held.tenant_id,
            id=held.id,
        )
        kind, reason = EventType.SUBSCRIPTION_DELETED, self._reason or "made in error"
        await log.append(
            self._tx,
            Event(kind, held.tenant_id, held.id, held.status, None, reason, {"plan": held.plan}),
        )

    async def _resized(self, interval: Interval) -> dict[str, Any]:
        """The period keeps its start, and so its usage. It ends with the running new interval."""
        held, start = self._held, self._held.outlook.current_period_start
        assert start
        columns = with_interval(held, interval, start)
        if interval != held.billing_interval and start >= held.billing_anchor:
            (running,) = await self._tx.rows(
                "SELECT lower(period), upper(period)"
                " FROM quotum.period_from(:start, :anchor, :interval, :now, :zone) AS period",
                zone=held.billing_time_zone or "UTC",
                start=start,
                anchor=columns.get("billing_anchor", held.billing_anchor),
                interval=interval,
                now=max(start, self._tx.now),
            )
            if interval.months < held.billing_interval.months or running["lower"] > start:
                columns |= {"period_start": start, "period_end": running["upper"]}
        return columns

    async def _period_end(self, **columns: Any) -> datetime:
        """The end of what is paid for, if it had these columns."""
        end: datetime = await self._tx.value(
            "SELECT quotum.paid_period_end(held, :now)"
            " FROM json_populate_record(NULL::quotum.subscriptions, :draft) AS held",
            draft=to_json(replace(self._held, **columns), exclude={"outlook"}).decode(),
            now=self._tx.now,
        )
        return end

    async def _moved_cancellation(self, **columns: Any) -> dict[str, datetime]:
        """One set for the period's end goes where these columns put that end."""
        cancel_at = self._held.cancel_at
        if cancel_at in (None, self._held.outlook.term_ends_at):
            return {}
        if cancel_at != await self._period_end():
            return {}
        end = await self._period_end(**columns)
        return {} if end == cancel_at else {"cancel_at": end}

    async def _replan(
        self, cause: Cause, data: Mapping[str, object], /, **columns: Any
    ) -> Subscription:
        moved = await self._moved_cancellation(**columns)
        return await self._take(cause, {**data, **moved}, **columns, **moved)

    async def _require(self, cause: Cause) -> None:
        if not self._change.allows(cause):
            await self._take(cause)

    async def _take(
        self, cause: Cause, data: Mapping[str, object] = {}, /, **columns: Any
    ) -> Subscription:
        is_taken = self._change.take(cause, self._reason, data, **columns)
        await store.save(self._tx, self._change)
        if not is_taken:
            advice = "That is final: create a new one." if self._held.status.is_final else ""
            why = self._change.events[-1].reason.capitalize()
            raise RefusedOnRecord("TRANSITION_REJECTED", f"{why}. {advice}".strip())
        return await store.get_subscription(self._tx, self._held.tenant_id, self._held.id)
