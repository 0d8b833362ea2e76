"""Metrics that are read from the database, so that every replica reports the same."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from quotum.base.db.long_transactions import TransactionTimer
from quotum.base.db.transactions import Transaction
from quotum.base.outbox import store as outbox
from quotum.base.outbox.model import Kind
from quotum.base.sweeps import runs
from quotum.base.sweeps.schedule import Sweep, period
from quotum.billing.gateways import inbox
from quotum.billing.settlement import store as batches
from quotum.billing.settlement.model import OPEN_STATES
from quotum.limits.reports import summing
from quotum.limits.usage import leases
from quotum.plans.subscriptions.model import Gateway

_GAUGES = {
    "database_oldest_transaction_seconds": ("How long anybody's oldest has been open.",),
    "sweep_period_seconds": ("The longest wait between two of its scheduled times.", "sweep"),
    "sweep_last_success_timestamp_seconds": ("When it last ran to its end, or 0.", "sweep"),
    "sweep_last_run_failed": ("Whether its last run stopped short.", "sweep"),
    "sweep_last_run_items": ("What its last run counted.", "sweep", "result"),
    "sweep_last_run_findings": ("What its last run found that needs a look.", "sweep"),
    "outbox_depth": ("Pending jobs, those that wait for a retry included.", "kind"),
    "outbox_age_seconds": ("How long the longest-due job has been due.", "kind"),
    "outbox_failed": ("Jobs that were given up, and can be replayed.", "kind"),
    "gateway_parked_events": ("Events that cannot be applied yet.", "gateway"),
    "settlement_oldest_unsettled_seconds": ("The age of the oldest usage that Stripe lacks.",),
    "cost_batches": ("Batches that are not settled yet.", "state"),
    "usage_totals_lag_seconds": ("The age of the oldest ledger entry that is not summed.",),
    "leased_units": ("What the blocks of open leases hold.", "dimension"),
    "unreported_units": ("What lapsed leases held, and never reported on.", "dimension"),
}
_TOTALS = {
    "cost_batches_settled": ("settled", "Batches that Stripe has taken."),
    "cost_batches_late": ("late", "Batches that were sent too late for their invoice."),
    "cost_batches_voided": ("voided", "Batches that were voided."),
    "cost_batch_void_failures": ("void_failures", "Voids that Stripe did not carry out."),
}
_TRANSACTIONS = TransactionTimer()


@dataclass(frozen=True, slots=True)
class Backlog:
    metrics: list[Metric]

    def collect(self) -> list[Metric]:
        return self.metrics


async def read_backlog(tx: Transaction) -> Backlog:
    gauges = {
        name: GaugeMetricFamily(f"quotum_{name}", meaning, labels=labels)
        for name, (meaning, *labels) in _GAUGES.items()
    }
    oldest = await _TRANSACTIONS.oldest_seconds(tx)
    gauges["database_oldest_transaction_seconds"].add_metric([], oldest)
    await tx.keep_to_indexes()
    for sweep in Sweep:
        gauges["sweep_period_seconds"].add_metric([sweep], period(sweep).total_seconds())
        success, last = await runs.latest(tx, sweep, succeeded=True), await runs.latest(tx, sweep)
        ended = success.ended_at.timestamp() if success and success.ended_at else 0
        gauges["sweep_last_success_timestamp_seconds"].add_metric([sweep], ended)
        gauges["sweep_last_run_failed"].add_metric([sweep], bool(last and last.error))
        gauges["sweep_last_run_findings"].add_metric([sweep], len(last.findings) if last else 0)
        for result in ("selected", "changed", "failed"):
            gauges["sweep_last_run_items"].add_metric([sweep, result], getattr(last, result, 0))
    measures = await outbox.measure(tx)
    for kind in Kind:
        for name in ("depth", "age_seconds", "failed"):
            gauges[f"outbox_{name}"].add_metric([kind], measures.get(kind, {}).get(name, 0))
    parked = await inbox.count_parked(tx)
    for gateway in Gateway:
        gauges["gateway_parked_events"].add_metric([gateway], parked.get(gateway, 0))
    settlement = await batches.measure(tx)
    gauges["settlement_oldest_unsettled_seconds"].add_metric([], settlement["age_seconds"])
    for state in OPEN_STATES:
        gauges["cost_batches"].add_metric([state], settlement["batches"].get(state, 0))
    gauges["usage_totals_lag_seconds"].add_metric([], await summing.lag_seconds(tx))
    for each in await leases.totals(tx):
        gauges["leased_units"].add_metric([each.dimension], float(each.leased))
        gauges["unreported_units"].add_metric([each.dimension], float(each.unreported))
    return Backlog([*gauges.values(), *_counters(settlement)])


def _counters(settlement: Mapping[str, Any]) -> Iterator[Metric]:
    for name, (column, meaning) in _TOTALS.items():
        yield CounterMetricFamily(f"quotum_{name}", meaning, settlement[column])
    meaning = "Meter events that Stripe took and then did not count."
    yield CounterMetricFamily("quotum_meter_errors", meaning, settlement["meter_errors"])
