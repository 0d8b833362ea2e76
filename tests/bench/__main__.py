"""The benchmark: `make bench`, or `make bench ARGS="latency --rounds 9"` for a part of it."""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

import uvloop

from quotum.base.settings import Settings
from quotum.dev import binaries
from quotum.dev.postgres import running_postgres
from tests.bench import (
    adjustments,
    audit,
    baseline,
    capacity,
    clients,
    console,
    decisions,
    entities,
    first_run,
    growth,
    guards,
    http_api,
    importing,
    isolation,
    leases,
    neighbours,
    orders,
    overage,
    overload,
    pricing,
    reports,
    settlement,
    simulation,
    sweeps,
    webhooks,
)
from tests.bench.report import Report

PARTS = {
    "throughput": decisions.throughput,
    "latency": decisions.latency,
    "http": http_api.http,
    "release": baseline.release,
    "upgrade": baseline.upgrade,
    "isolation": isolation.isolation,
    "client": clients.client,
    "leases": leases.leases,
    "holder": leases.holder_memory,
    "sidecar": clients.sidecar_memory,
    "scale": growth.scale,
    "memory": growth.memory,
    "overload": overload.overload,
    "neighbours": neighbours.neighbours,
    "capacity": capacity.capacity,
    "leftovers": adjustments.leftovers,
    "pricing": pricing.pricing,
    "overage": overage.overage,
    "entities": entities.entities,
    "properties": reports.properties,
    "queries": reports.queries,
    "export": reports.export,
    "guards": guards.guards,
    "import": importing.importing,
    "sweeps": sweeps.sweeps,
    "dispatch": settlement.dispatch,
    "sending": settlement.sending,
    "orders": orders.orders,
    "webhooks": webhooks.webhooks,
    "console": console.console,
    "audit": audit.audit,
    "simulation": simulation.simulation,
    "first": first_run.first,
}


def main():
    parser = argparse.ArgumentParser(prog="make bench ARGS=")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all unless given")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1.5, help="for a contender in a round")
    parser.add_argument("--against", metavar="COMMIT", help="compare decisions with this commit's")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")

    programs = binaries.postgres_bin(Settings().postgres_bin)
    report = Report(options.rounds, options.seconds)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with (
        tempfile.TemporaryDirectory() as folder,
        running_postgres(Path(folder), programs) as postgres,
    ):
        if options.against:
            uvloop.run(baseline.release(postgres, report, options.against))
        for name in options.parts or ([] if options.against else PARTS):
            print(f"\n{name}", flush=True)
            uvloop.run(PARTS[name](postgres, report))
    report.print_summary()
    sys.exit(0 if report.all_met else 1)


main()
