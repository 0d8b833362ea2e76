"""The outbox's work for settlement: voiding, reports of errors, and settling before an end."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import structlog

from quotum.accounts.events.model import EventType
from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.base.errors import Invalid
from quotum.base.outbox.model import DONE, MAX_ATTEMPTS, Job, Result, Status
from quotum.base.repeating import surviving
from quotum.base.sweeps import runs
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.billing.gateways.stripe.meters import Meters, Reply, Verdict
from quotum.billing.settlement import claims, repairs, store
from quotum.billing.settlement.model import State

WAIT_FOR_SWEEP_SECONDS = 20
LOOK_EVERY_SECONDS = 0.1

_STILL_VOIDING = "id = :id AND state = 'voiding'"
_UNSENT = """
    SELECT id FROM quotum.cost_batches
    WHERE tenant_id = :tenant_id AND is_open AND state IN ('pending', 'unknown')
"""

_log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class SettlementJobs:
    database: Database
    stripe: StripeApi | None
    start_sweep: Callable[[], Awaitable[str]]
    """Returns the id of a run of the settlement sweep, which alone sends batches."""

    async def settle_now(self, caller: Caller, tenant_id: str) -> bool:
        """Whether Stripe has been sent what the tenant had used when this was called."""
        async with self.database.writing(caller) as tx:
            await tx.execute("SELECT quotum.has_unsettled_usage(:id)", id=tenant_id)
            unsent = set(await tx.values(_UNSENT, tenant_id=tenant_id))
        if not unsent:
            return True
        run_id, deadline = await self.start_sweep(), time.monotonic() + WAIT_FOR_SWEEP_SECONDS
        while True:
            await asyncio.sleep(LOOK_EVERY_SECONDS)
            async with self.database.reading(caller) as tx:
                run, _ = await runs.get_run(tx, run_id)
                unsent &= set(await tx.values(_UNSENT, tenant_id=tenant_id))
            if not unsent or run.ended_at or time.monotonic() > deadline:
                return not unsent

    async def void(self, job: Job) -> Result:
        caller = Caller("worker", job.id)
        async with self.database.reading(caller) as tx:
            batch = await store.get_batch(tx, job.payload["cost_batch_id"])
            may_yet_be_sent = await claims.may_yet_be_sent(tx, batch.id)
        if batch.state is not State.VOIDING:
            return DONE
        may_go_on = job.failures + 1 < MAX_ATTEMPTS and repairs.can_be_cancelled(tx, batch)
        if may_yet_be_sent and may_go_on:
            # The cancellation must not overtake the event.
            return Result(Status.PENDING, "A sweep may still be sending it.")
        with surviving("void a batch", cost_batch_id=batch.id) as trouble:
            reply = await self._meters().cancel(batch.event_name, batch.identifier, job.id)
        if trouble:
            reply = Reply(Verdict.UNKNOWN, trouble[0])
        if reply.verdict in (Verdict.UNKNOWN, Verdict.RATE_LIMITED) and may_go_on:
            return Result(Status.PENDING, reply.detail)

        async with self.database.writing(caller) as tx:
            if reply.verdict is Verdict.ACCEPTED:
                reason = job.payload["reason"]
                await repairs.mark_voided(tx, _STILL_VOIDING, batch.id, "canceled", reason)
                return DONE
            undone = await store.change(
                tx,
                "state = state_before_void, state_before_void = NULL, detail = :detail",
                _STILL_VOIDING,
                EventType.COST_BATCH_VOID_FAILED,
                id=batch.id,
                detail=f"The void failed. {reply.detail}",
            )
            await store.add_to_totals(tx, void_failures=len(undone))
        return DONE

    async def take_in_errors(self, job: Job) -> Result:
        """Stripe names only samples, so the count can be more than the batches that fail."""
        event_id = job.payload["event_id"]
        errors = await self._meters().errors(event_id)
        async with self.database.writing(Caller("worker", job.id)) as tx:
            for error in errors:
                await tx.execute(
                    "INSERT INTO quotum.meter_errors VALUES (:id, :code, :count, :now)"
                    " ON CONFLICT DO NOTHING",
                    id=event_id,
                    code=error.code,
                    count=error.error_count,
                    now=tx.now,
                )
                failed = await store.change(
                    tx,
                    """
                    state = 'failed', state_before_void = NULL, reason = :code, detail = :detail,
                    first_sent_at = coalesce(first_sent_at, :now)
                    """,
                    "identifier = ANY (:identifiers) AND state NOT IN ('failed', 'voided')",
                    EventType.COST_BATCH_FAILED,
                    identifiers=error.identifiers,
                    code=error.code,
                    detail=f"Stripe took it, and then said in {event_id} that it is not counted.",
                )
                _log.error(
                    "Stripe did not count meter events",
                    event_id=event_id,
                    code=error.code,
                    count=error.error_count,
                    cost_batch_ids=[batch.id for batch in failed],
                )
        return DONE

    def _meters(self) -> Meters:
        if self.stripe is None:
            raise Invalid("MISSING_SETTING", "QUOTUM_STRIPE_API_KEY is not set on the worker.")
        return Meters(self.stripe)
