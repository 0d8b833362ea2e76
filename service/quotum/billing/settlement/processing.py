"""The second stage: sets aside what cannot be sent, sends the rest, and checks the unknown."""

import asyncio

from quotum.accounts.events.model import EventType
from quotum.base.db.transactions import Transaction
from quotum.base.settings import Settings
from quotum.base.sweeps.progress import Progress
from quotum.billing.gateways.stripe.api import StripeApi
from quotum.billing.gateways.stripe.meters import Meters
from quotum.billing.settlement import claims, payers, store
from quotum.billing.settlement.model import OLDEST_ACCEPTED, RESEND_FOR, State
from quotum.billing.settlement.sending import Sender
from quotum.billing.settlement.unknown_outcomes import compare_held

BATCHES_AT_ONCE = 500
LOOK_FOR_TURN_EVERY_SECONDS = 0.2

# A Redis window may have named its tenant before that existed.
_TENANT = "coalesce(nullif(tenant_id, ''), customer_reference)"
_SORTING = (
    (
        f"state = 'waiting' AND reason = 'no_customer' AND {payers.PAYER} <> ''",
        f"state = 'pending', reason = '', customer_id = {payers.PAYER}, tenant_id = {_TENANT}",
        None,
    ),
    ("state = 'pending' AND stamped_at <= :oldest", "state = 'waiting', reason = 'too_old'", None),
    (
        "state = 'unknown' AND (first_sent_at <= :resend_since OR stamped_at <= :oldest)",
        "state = 'held', reason = 'not_compared'",
        EventType.COST_BATCH_HELD,
    ),
)
_NEEDING_A_PERSON = (State.WAITING, State.HELD, State.FAILED)


async def process(progress: Progress, stripe: StripeApi | None, settings: Settings) -> None:
    await _wait_for_turn(progress)
    await payers.review(progress, settings.invoice_grace)
    await _sort(progress)
    backlog = await _backlog(progress)
    if stripe and backlog.keys() & {State.PENDING, State.UNKNOWN, State.HELD}:
        meters = Meters(stripe)
        await Sender(progress, meters, settings).run()
        await compare_held(progress, meters, settings.invoice_grace)
        backlog = await _backlog(progress)
    if not stripe and backlog.keys() & {State.PENDING, State.UNKNOWN}:
        progress.report("Batches wait to be sent. Set QUOTUM_STRIPE_API_KEY on the workers.")
    for state in _NEEDING_A_PERSON:
        if count := backlog.get(state):
            progress.report(f"{count} {state}. See `quotum settlement list --state {state}`.")


async def _wait_for_turn(progress: Progress) -> None:
    while True:
        async with progress.database.writing(progress.caller) as tx:
            if await claims.take_turn(tx, progress.run):
                return
        await asyncio.sleep(LOOK_FOR_TURN_EVERY_SECONDS)


async def _sort(progress: Progress) -> None:
    has_more = True
    while has_more:
        async with progress.database.writing(progress.caller) as tx:
            has_more = BATCHES_AT_ONCE in [await _sort_some(tx, *rule) for rule in _SORTING]


async def _sort_some(
    tx: Transaction, condition: str, assignments: str, event: EventType | None
) -> int:
    chosen = f"SELECT id FROM quotum.cost_batches WHERE {condition} LIMIT {BATCHES_AT_ONCE}"
    changed = await store.change(
        tx,
        assignments,
        f"id = ANY (ARRAY({chosen} FOR UPDATE SKIP LOCKED))",
        event,
        oldest=tx.now - OLDEST_ACCEPTED,
        resend_since=tx.now - RESEND_FOR,
    )
    return len(changed)


async def _backlog(progress: Progress) -> dict[State, int]:
    async with progress.database.reading(progress.caller) as tx:
        rows = await tx.rows(
            "SELECT state, count(*) FROM quotum.cost_batches WHERE is_open GROUP BY state"
        )
    return {State(row["state"]): row["count"] for row in rows}
