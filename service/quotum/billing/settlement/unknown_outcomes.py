"""Asks Stripe's summaries whether it has the batches whose outcome never became known."""

import math
from datetime import timedelta
from decimal import Decimal

from sqlalchemy import RowMapping

from quotum.base.repeating import surviving
from quotum.base.sweeps.progress import Progress
from quotum.billing.gateways.stripe.meters import Meter, Meters
from quotum.billing.settlement import claims, store

# Stripe rations reads, so each doubt costs one, and a run makes only so many.
MINUTES_IN_A_RUN = 200
# Summaries lag, and "it is not there" must be true.
SUMMARY_LAG = timedelta(minutes=30)

# Summaries go by whole minutes, so a customer's batches in one minute are compared together.
_IN_DOUBT = f"""
    SELECT doubt.*, compared.* FROM (
        SELECT DISTINCT customer_id, event_name, date_trunc('minute', stamped_at) AS minute
        FROM quotum.cost_batches
        WHERE state = 'held' AND reason = 'not_compared' AND last_sent_at <= :sent_by
        LIMIT {MINUTES_IN_A_RUN}
    ) AS doubt, LATERAL (
        SELECT array_agg(id) FILTER (WHERE state = 'held') AS ids,
            sum(value) FILTER (WHERE state = 'held') AS held,
            coalesce(sum(value) FILTER (WHERE state = 'settled'), 0) AS settled,
            bool_or(state IN ('unknown', 'voiding') OR last_sent_at > :sent_by) AS has_other_doubts
        FROM quotum.cost_batches
        WHERE (customer_id, event_name) = (doubt.customer_id, doubt.event_name)
            AND stamped_at >= minute AND stamped_at < minute + interval '1 minute'
            AND last_sent_at IS NOT NULL
    ) AS compared
    WHERE NOT has_other_doubts
"""
_STILL_HELD = "id = ANY (:ids) AND state = 'held'"


def is_same(theirs: float, ours: Decimal) -> bool:
    """Stripe's sums are floats."""
    return math.isclose(theirs, ours, rel_tol=1e-15, abs_tol=1e-6)


async def compare_held(progress: Progress, meters: Meters, grace: timedelta) -> None:
    """Those that Stripe plainly has are settled. Sending any again is left to a person."""
    async with progress.database.reading(progress.caller) as tx:
        doubts = await tx.rows(_IN_DOUBT, sent_by=tx.now - SUMMARY_LAG)
    with surviving("list Stripe's meters") as trouble:
        known = await meters.by_event_name() if doubts else {}
    for doubt in () if trouble else doubts:
        with surviving("read a summary", cost_batch_id=doubt["ids"][0]) as more:
            await _compare(progress, meters, known.get(doubt["event_name"]), doubt, grace)
        trouble += more
    for words in trouble:
        progress.report(f"Held batches were not compared with Stripe's summaries. {words}")


async def _compare(
    progress: Progress, meters: Meters, meter: Meter | None, doubt: RowMapping, grace: timedelta
) -> None:
    start, settled, held = doubt["minute"], doubt["settled"], doubt["held"]
    end = start + timedelta(minutes=1)
    theirs = await meters.total(meter, doubt["customer_id"], start, end) if meter else 0
    has_them, lacks_them = is_same(theirs, settled + held), is_same(theirs, settled)
    async with progress.database.writing(progress.caller) as tx:
        if has_them and not lacks_them:
            await claims.settle(tx, _STILL_HELD, grace, ids=doubt["ids"])
            return
        await store.change(
            tx,
            "reason = :reason, detail = :detail",
            _STILL_HELD,
            ids=doubt["ids"],
            reason="not_in_summary" if lacks_them and not has_them else "summary_differs",
            detail=f"For its minute, Stripe has {theirs:.15g}. Settled batches make {settled:f},"
            f" and held ones {held:f}.",
        )
