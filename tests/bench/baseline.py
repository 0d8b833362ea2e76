"""Plain decisions, against those of the last release on the same Postgres."""

import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import yaml

from quotum_client import AsyncClient
from tests.bench.clients import CALLERS, ClientConsumer
from tests.bench.decisions import TENANTS, crowds
from tests.bench.load import Consumer, calls_per_second, median_microseconds
from tests.bench.population import audit, fill, populated, roomy_catalog
from tests.support.deployment import Deployment
from tests.support.processes import QUOTUM, serving
from tests.support.releases import LAST_RELEASE, LAST_RELEASE_COMMIT, checked_out


async def release(postgres, report, commit=LAST_RELEASE_COMMIT):
    old, then = await Deployment.empty(postgres), commit.replace(LAST_RELEASE_COMMIT, LAST_RELEASE)
    with tempfile.TemporaryDirectory() as folder:
        env = old.env | checked_out(commit, Path(folder))
        old.admin_key = _set_up(env, Path(folder, "catalog.yaml"))
        await fill(old, TENANTS)
        async with (
            populated(postgres, TENANTS) as new,
            serving(env, old.admin_key) as before,
            serving(new.env, new.admin_key) as now,
            AsyncClient(before.address, api_key=old.admin_key) as old_client,
            AsyncClient(now.address, api_key=new.admin_key) as new_client,
        ):
            sides = {then: (before.api, old_client), "now": (now.api, new_client)}
            consumers = {name: [] for name in sides}
            for crowd, tenants in crowds(new).items():
                unary = {
                    n: Consumer([api.channel], api.key, tenants) for n, (api, _) in sides.items()
                }
                batched = {n: ClientConsumer(client, tenants) for n, (_, client) in sides.items()}
                for name in sides:
                    consumers[name] += [unary[name], batched[name]]
                many = partial(calls_per_second, callers=CALLERS)
                for measure, run, callers, unit, target in (
                    ("Batched throughput", many, batched, "calls/s", {"at_least": 0.9}),
                    ("Unary throughput", calls_per_second, unary, "calls/s", {"at_least": 0.9}),
                    ("One caller's latency", median_microseconds, unary, "µs", {"at_most": 1.15}),
                ):
                    print(f"  {measure}, {crowd} ", end="")
                    contenders = {
                        n: partial(run, each, report.seconds) for n, each in callers.items()
                    }
                    figures = await report.interleave(contenders, unit)
                    words = f"{measure} against {then}, {crowd}"
                    report.ratio(words, figures["now"], figures[then], **target)
            await audit(old, consumers[then])
            await audit(new, consumers["now"])
    await old.drop()


async def upgrade(postgres, report):
    """Migrates a database of the last release that holds a million decisions."""
    old = await Deployment.empty(postgres)
    with tempfile.TemporaryDirectory() as folder:
        _set_up(
            old.env | checked_out(LAST_RELEASE_COMMIT, Path(folder)), Path(folder, "catalog.yaml")
        )
    await fill(old, 10_000, entries_each=100)
    started = time.perf_counter()
    subprocess.run([QUOTUM, "migrate"], env=os.environ | old.env, check=True)
    seconds = time.perf_counter() - started
    report.figure(
        "Seconds to migrate a million ledger entries", seconds, f"{seconds:.1f}", at_most=60
    )
    await audit(old, [])
    await old.drop()


def _set_up(env, catalog):
    """Returns an admin's key."""
    catalog.write_text(yaml.safe_dump(roomy_catalog(), sort_keys=False))
    for arguments in (
        ["migrate"],
        ["catalog", "apply", catalog],
        ["key", "create", "--scope=admin"],
    ):
        printed = subprocess.run(
            [QUOTUM, *arguments], env=os.environ | env, capture_output=True, text=True, check=True
        )
    return printed.stdout.strip()
