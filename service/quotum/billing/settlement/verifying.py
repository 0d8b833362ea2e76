"""Compares the ledger with the batches, and the batches with their payers and with Stripe."""

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import RowMapping

from quotum.base.caller import Caller
from quotum.base.db.transactions import Database
from quotum.billing.gateways.requests import GatewayFailure
from quotum.billing.gateways.stripe.meters import Meter, Meters
from quotum.billing.settlement.unknown_outcomes import SUMMARY_LAG, is_same

AT_ONCE = 200
BATCHES_NAMED = 20

# From the end of the last batch that is too old to compare, to the end of what has been dispatched.
# A batch spares the customer its prepaid units, unless its value has some of them.
_AGAINST_LEDGER = f"""
    SELECT tenant_id, ARRAY(
        SELECT words FROM (
            SELECT event_name, trim_scale(sum(entered)) AS entered,
                trim_scale(sum(batched)) AS batched, trim_scale(sum(prepaid)) AS prepaid,
                trim_scale(sum(spared)) AS spared
            FROM (
                SELECT meter_id, quantity AS entered, 0 AS batched, prepaid, 0 AS spared
                FROM quotum.metered_entries(page.tenant_id, after, page.last_entry)
                UNION ALL
                SELECT meter_id, 0, usage, 0, prepaid - CASE WHEN prepaid > 0 AND state <> 'voided'
                    THEN least(greatest(value - greatest(usage - prepaid, 0), 0), prepaid)
                    ELSE 0 END
                FROM quotum.cost_batches WHERE tenant_id = page.tenant_id AND first_entry > after
            ) AS both_sides JOIN quotum.meters ON meters.id = meter_id
            GROUP BY meter_id, event_name
        ) AS sums, LATERAL ({{difference}}) AS found (words)
    ) AS differences
    FROM (
        SELECT *, (
            SELECT coalesce(max(last_entry), 0) FROM quotum.cost_batches
            WHERE tenant_id = dispatched.tenant_id AND created_at < :start
        ) AS after
        FROM quotum.dispatched WHERE tenant_id > :after AND :tenant_id IN ('', tenant_id)
        ORDER BY tenant_id LIMIT {AT_ONCE}
    ) AS page
"""
_LEDGER = _AGAINST_LEDGER.format(
    difference="SELECT format('the ledger has %s for %s, and its batches hold %s.',"
    " entered, event_name, batched) WHERE entered <> batched"
)
_PREPAID = _AGAINST_LEDGER.format(
    difference="SELECT format('%s was prepaid for %s, and its batches leave out %s.',"
    " prepaid, event_name, spared) WHERE prepaid <> spared"
)
_BATCHES = f"""
    SELECT customer_id, event_name,
        coalesce(sum(value) FILTER (WHERE state = 'settled' OR reason = 'billed_by_hand'), 0)
            AS settled,
        coalesce(sum(value) FILTER (
            WHERE state IN ('unknown', 'held', 'voiding') AND last_sent_at IS NOT NULL
        ), 0) AS in_doubt,
        max(last_sent_at) AS last_sent_at
    FROM quotum.cost_batches
    WHERE (customer_id, event_name) > (:customer_id, :event_name) AND customer_id <> ''
        AND stamped_at >= :start AND stamped_at < :end
    GROUP BY 1, 2 HAVING bool_or(last_sent_at IS NOT NULL AND :tenant_id IN ('', tenant_id))
    ORDER BY 1, 2 LIMIT {AT_ONCE}
"""
_PAYING_TENANTS = f"""
    SELECT DISTINCT tenant_id FROM quotum.cost_batches
    WHERE tenant_id > :after AND :tenant_id IN ('', tenant_id)
        AND EXISTS (TABLE quotum.stripe_items)
    ORDER BY 1 LIMIT {AT_ONCE}
"""
# Nearly every batch has one running item, which spares it the closer look.
_INVOICE_FAULTS = """
    WITH items AS MATERIALIZED (
        SELECT item.*, event_name, quotum.item_life(item) AS life
        FROM quotum.stripe_items AS item, (SELECT DISTINCT event_name FROM quotum.meters) AS names
        WHERE tenant_id = ANY (:tenants) AND quotum.meter_match(item, event_name) IS NOT NULL
    ), doubtful AS MATERIALIZED (
        SELECT batch.id FROM quotum.cost_batches AS batch
        LEFT JOIN items ON life @> stamped_at AND life @> coalesce(first_used_at, stamped_at)
            AND (items.tenant_id, items.customer_id, items.event_name)
                = (batch.tenant_id, batch.customer_id, batch.event_name)
        WHERE batch.tenant_id = ANY (:tenants) AND stamped_at >= :start
            AND (state = 'settled' OR (state, reason) = ('unbilled', 'no_customer'))
        GROUP BY batch.id HAVING count(life) <> 1 OR bool_or(is_cut_short)
    )
    SELECT tenant_id, customer_id, event_name, fault, array_agg(id ORDER BY sequence) AS ids,
        sum(CASE state WHEN 'settled' THEN value ELSE usage - prepaid END) AS units
    FROM doubtful JOIN quotum.cost_batches AS batch USING (id), quotum.invoice_fault(batch) AS fault
    WHERE fault IS NOT NULL GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
"""
_FAULTS = {
    "no_subscription": "went to {}, who had no live metered subscription, so it is on no invoice",
    "wrong_customer": "went to {}, though another customer's subscription pays for it",
    "partly_wrong_customer": "went to {}, though another customer pays for the first of it",
    "sent_after_the_end": "went to {} after the metered subscription had ended, so it is on no"
    " invoice",
    "no_final_invoice": "went to {}, whose subscription was canceled with no final invoice",
    "billed_twice": "went to {}, who had two subscriptions that both bill it",
    "never_sent": "was never sent, since word of the subscription that pays for it came later",
}
_EVENT_NAMES = """
    SELECT event_name FROM quotum.meters WHERE until IS NULL
    UNION SELECT event_name FROM quotum.cost_batches WHERE is_open
    ORDER BY 1
"""


@dataclass(frozen=True, slots=True)
class Verification:
    """Each check yields the differences that it finds, in words."""

    database: Database
    caller: Caller
    start: datetime
    now: datetime
    tenant_id: str = ""
    advance: Callable[[int], None] = lambda count: None

    def ledger(self) -> AsyncIterator[str]:
        return self._against_ledger(_LEDGER)

    def prepaid(self) -> AsyncIterator[str]:
        return self._against_ledger(_PREPAID)

    async def _against_ledger(self, sql: str) -> AsyncIterator[str]:
        after = ""
        while page := await self._rows(sql, after=after, start=self.start):
            for row in page:
                for words in row["differences"]:
                    yield f"Tenant {row['tenant_id']!r}: {words}"
            after = page[-1]["tenant_id"]
            self.advance(len(page))

    async def payers(self) -> AsyncIterator[str]:
        """Stripe's summaries count usage whether or not an invoice will ever hold it."""
        after = ""
        while page := await self._rows(_PAYING_TENANTS, after=after):
            tenants = [row["tenant_id"] for row in page]
            for row in await self._rows(_INVOICE_FAULTS, tenants=tenants, start=self.start):
                fault = _FAULTS[row["fault"]].format(repr(row["customer_id"]))
                yield (
                    f"Tenant {row['tenant_id']!r}: {row['units']:f} for {row['event_name']}"
                    f" {fault}. Batches: {_some_of(row['ids'])}."
                )
            after = tenants[-1]
            self.advance(len(page))

    async def meters(self, stripe: Meters) -> AsyncIterator[str]:
        known = await stripe.by_event_name()
        for row in await self._rows(_EVENT_NAMES):
            if flaw := _flaw(known.get(row["event_name"])):
                yield f"Meter {row['event_name']!r}: {flaw}"

    async def summaries(self, stripe: Meters) -> AsyncIterator[str]:
        known, after = await stripe.by_event_name(), {"customer_id": "", "event_name": ""}
        start, end = _minute(self.start), _minute(self.now) + timedelta(minutes=1)
        while page := await self._rows(_BATCHES, start=start, end=end, **after):
            for row in page:
                meter = known.get(row["event_name"])
                if words := await self._difference(stripe, meter, row, start, end):
                    yield f"Customer {row['customer_id']!r}, meter {row['event_name']!r}: {words}"
                self.advance(1)
            after = {name: page[-1][name] for name in after}

    async def _difference(
        self, stripe: Meters, meter: Meter | None, row: RowMapping, start: datetime, end: datetime
    ) -> str | None:
        try:
            theirs = await stripe.total(meter, row["customer_id"], start, end) if meter else 0
        except GatewayFailure as failure:
            if failure.status not in (400, 404):
                raise
            return "Stripe gives no summary. Check that the customer exists."
        if is_same(theirs, row["settled"]):
            return None
        words = f"settled batches make {row['settled']:f}, and Stripe has {theirs:.15g}."
        if row["in_doubt"]:
            words += f" Another {row['in_doubt']:f} is in doubt."
        if row["last_sent_at"] > self.now - SUMMARY_LAG:
            words += " Stripe's summaries lag, so look again in half an hour."
        return words

    async def _rows(self, sql: str, **values: object) -> list[RowMapping]:
        async with self.database.reading(self.caller) as tx:
            return list(await tx.rows(sql, tenant_id=self.tenant_id, **values))


def _some_of(ids: list[str]) -> str:
    more = len(ids) - BATCHES_NAMED
    return ", ".join(ids[:BATCHES_NAMED]) + (f" and {more} more" if more > 0 else "")


def _minute(moment: datetime) -> datetime:
    return moment.replace(second=0, microsecond=0)


def _flaw(meter: Meter | None) -> str | None:
    if meter is None:
        return "Stripe has none with this event name. Create it."
    if meter.status != "active":
        return "it is not active at Stripe. Reactivate it."
    if meter.formula != "sum":
        return f"its formula is {meter.formula!r}, and batches must be summed. Make a new meter."
    if meter.event_time_window:
        return "it is pre-aggregated, so each batch overwrites the last. Make a raw one."
    if (meter.customer_key, meter.value_key) != ("stripe_customer_id", "value"):
        return "its payload keys are not stripe_customer_id and value. Make a new meter."
    return None
