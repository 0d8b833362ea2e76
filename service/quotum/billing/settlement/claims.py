"""Commits that a batch is about to be sent, and afterwards what became of it."""

import time
from dataclasses import dataclass, field
from datetime import timedelta

from quotum.accounts.events.model import EventType
from quotum.base.db.transactions import Transaction
from quotum.base.sweeps import runs
from quotum.base.sweeps.progress import Progress
from quotum.base.sweeps.runs import Run
from quotum.billing.gateways.stripe.meters import Reply, Verdict
from quotum.billing.settlement import store
from quotum.billing.settlement.model import OLDEST_ACCEPTED, RESEND_FOR, Batch, State

# Whatever has changed a batch since its claim, such as a void, comes first.
_STILL_CLAIMED = "identifier = ANY (:identifiers) AND state = 'unknown'"
_PERHAPS_IN_TIME = "An earlier attempt was in time, so the invoice may have it. Look there first."
_SENDER_LIVES = """EXISTS (
    SELECT FROM quotum.sweep_runs
    WHERE (id, starts) = (sending_run, sending_start) AND status = 'running'
        AND leased_until > clock_timestamp()
)"""


@dataclass(slots=True, eq=False)
class Claim:
    batch: Batch
    is_in_doubt: bool
    """Whether some attempt may have reached Stripe unanswered."""
    reply: Reply | None = None
    made_at: float = field(default_factory=time.monotonic)

    @property
    def lane(self) -> tuple[str, str]:
        return self.batch.customer_id, self.batch.event_name


async def take_turn(tx: Transaction, run: Run) -> bool:
    """One run sends at a time, so the limits on concurrent calls hold across workers."""
    await tx.execute("SELECT FROM quotum.settlement FOR UPDATE")
    taken = await tx.execute(
        f"""
        UPDATE quotum.settlement SET sending_run = :id, sending_start = :starts
        WHERE (sending_run, sending_start) = (:id, :starts) OR NOT {_SENDER_LIVES}
        """,
        id=run.id,
        starts=run.starts,
    )
    return bool(taken.rowcount)


async def may_yet_be_sent(tx: Transaction, batch_id: str) -> bool:
    """Whether a batch that is being voided may still be in a sender's hands."""
    return bool(
        await tx.value(
            f"SELECT (SELECT {_SENDER_LIVES} FROM quotum.settlement) FROM quotum.cost_batches"
            " WHERE id = :id AND state_before_void = 'unknown'",
            id=batch_id,
        )
    )


async def claim(tx: Transaction, run: Run, state: State, after: int, most: int) -> list[Claim]:
    """From here on their outcome counts as unknown, whatever happens to this process."""
    batches = await store.change(
        tx,
        "state = 'unknown', first_sent_at = coalesce(first_sent_at, :now), last_sent_at = :now",
        """
        id = ANY (ARRAY(
            SELECT id FROM quotum.cost_batches
            WHERE state = :state AND sequence > :after AND stamped_at > :oldest
                AND (first_sent_at IS NULL OR first_sent_at > :resend_since)
                AND (SELECT (sending_run, sending_start) = (:run, :starts) FROM quotum.settlement)
            ORDER BY sequence LIMIT :most FOR UPDATE SKIP LOCKED
        ))
        """,
        state=state,
        after=after,
        most=most,
        oldest=tx.now - OLDEST_ACCEPTED,
        resend_since=tx.now - RESEND_FOR,
        run=run.id,
        starts=run.starts,
    )
    batches.sort(key=lambda batch: batch.sequence)
    return [Claim(batch, is_in_doubt=state is State.UNKNOWN) for batch in batches]


async def record(tx: Transaction, progress: Progress, ended: list[Claim], grace: timedelta) -> None:
    accepted, unsent, rejections = [], [], 0
    for each in ended:
        if each.reply is None:
            unsent += [] if each.is_in_doubt else [each.batch.identifier]
        elif each.reply.verdict is Verdict.ACCEPTED:
            accepted.append(each.batch.identifier)
        else:
            rejections += each.reply.verdict is Verdict.REJECTED
            progress.report(f"{each.batch.id} is not settled. {each.reply.detail}")
            await _record_trouble(tx, each, each.reply)
    if unsent:
        await store.change(
            tx, "state = 'pending', first_sent_at = NULL", _STILL_CLAIMED, identifiers=unsent
        )
    settled = await settle(tx, _STILL_CLAIMED, grace, identifiers=accepted) if accepted else []
    if answered := sum(each.reply is not None for each in ended):
        await runs.count(tx, progress.run, answered, len(settled), rejections)


async def settle(
    tx: Transaction, condition: str, grace: timedelta, **values: object
) -> list[Batch]:
    settled = await store.change(
        tx,
        """
        state = 'settled', reason = '', settled_at = :now, external_reference = identifier,
        (is_late, detail) = (
            SELECT last_sent_at > deadline IS TRUE, CASE
                WHEN last_sent_at > deadline AND first_sent_at <= deadline THEN :caution ELSE ''
            END
            FROM quotum.invoice_deadline(cost_batches, :grace) AS deadline
        )
        """,
        condition,
        EventType.COST_BATCH_SETTLED,
        why="",
        grace=grace,
        caution=_PERHAPS_IN_TIME,
        **values,
    )
    await store.add_to_totals(tx, settled=len(settled), late=sum(e.is_late for e in settled))
    return settled


async def _record_trouble(tx: Transaction, ended: Claim, reply: Reply) -> None:
    """A refusal says nothing of an earlier attempt that got no answer."""
    event = None
    if reply.verdict is not Verdict.REJECTED:
        state = "'unknown'" if ended.is_in_doubt else "'pending', first_sent_at = NULL"
    elif ended.is_in_doubt:
        state, event = "'held', reason = 'not_compared'", EventType.COST_BATCH_HELD
    else:
        state = "'failed', reason = 'rejected', first_sent_at = NULL"
        event = EventType.COST_BATCH_FAILED
    await store.change(
        tx,
        f"state = {state}, detail = :detail",
        _STILL_CLAIMED,
        event,
        identifiers=[ended.batch.identifier],
        detail=reply.detail,
    )
