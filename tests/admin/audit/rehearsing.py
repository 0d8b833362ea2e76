"""Breaks a database inside a transaction, audits it from within, and rolls it all back.

Committed DDL would cost the next test a new database, and roles belong to the whole cluster.
"""

from contextlib import asynccontextmanager
from dataclasses import replace

from quotum.admin.audit import auditing
from quotum.admin.audit.model import Status
from quotum.admin.audit.site import Inspector, Site
from quotum.base.db.connections import driver_connection
from quotum.base.schema.scripts import ROUTINES
from quotum.base.sweeps.schedule import Sweep
from quotum.billing.gateways.apis import open_apis
from tests.support.deployment import connected
from tests.support.waiting import eventually

CHECKS = {check.concern.id: check for check in auditing.CHECKS}


class _Insider(Inspector):
    def __init__(self, connection, url, role):
        super().__init__(url, auditing.TIMEOUT_SECONDS, is_owner=role == "quotum_owner")
        self._connection, self._role = connection, role

    @asynccontextmanager
    async def _snapshot(self):
        savepoint = await self._connection.begin_nested()
        try:
            driver = await driver_connection(self._connection)
            await driver.execute(f"SET LOCAL ROLE {self._role}; SET TRANSACTION READ ONLY")
            yield self._connection
        finally:
            await savepoint.rollback()


class Rehearsal:
    def __init__(self, deployment, connection, driver):
        self._deployment = deployment
        self.execute, self.fetchval = driver.execute, driver.fetchval
        runtime = _Insider(connection, deployment.runtime_url, "quotum_runtime")
        owner = _Insider(connection, deployment.owner_url, "quotum_owner")
        self._site = Site(deployment.settings(), ROUTINES, runtime, owner, {})

    def site(self, has_owner=True, **settings):
        owner = self._site.owner if has_owner else None
        settings = self._deployment.settings(**settings)
        return replace(self._site, settings=settings, owner=owner, _results={})

    async def check(self, name, **options):
        return await auditing.run(self.site(**options), CHECKS[name])

    async def asking(self, *names, **settings):
        """The outcomes of checks that ask the gateways in these settings."""
        site = self.site(has_owner=False, **settings)
        async with open_apis(site.settings) as site.apis:
            return [await auditing.run(site, CHECKS[name]) for name in names]

    async def audit(self, **options):
        return await auditing.audit(self.site(**options))

    async def finds(self, name, *words, **options):
        return finding(await self.check(name, **options), *words)

    async def passes(self, name, **options):
        outcome = await self.check(name, **options)
        assert outcome.status is Status.PASSED, outcome

    async def mend(self, found):
        """Runs the SQL that the finding gives, and expects that to have cured it."""
        assert found.commands
        for command in found.commands:
            await self.execute(command.removeprefix("BEGIN;").removesuffix("COMMIT;"))
        await self.passes(found.id)


def finding(outcome, *words):
    assert (outcome.status, outcome.reason) == (Status.FAILED, ""), outcome
    for each in words:
        assert each in "\n".join(outcome.finding.evidence)
    return outcome.finding


async def checked(deployment, *names, **settings):
    """The outcomes of those checks on what is committed, read as the runtime role."""
    async with auditing.visiting(deployment.settings(**settings), ROUTINES) as site:
        return [await auditing.run(site, CHECKS[name]) for name in names]


@asynccontextmanager
async def disk_safety(postgres, value):
    """Sets `fsync` and `full_page_writes` for the whole cluster, and puts them back."""

    async def change(values):
        for name, each in values.items():
            await superuser.execute(f"ALTER SYSTEM SET {name} = {each}")
        await superuser.execute("SELECT pg_reload_conf()")

        async def has_reloaded():
            return values == await shown()

        await eventually(has_reloaded)

    async def shown():
        return {
            name: await superuser.fetchval(f"SHOW {name}") for name in ("fsync", "full_page_writes")
        }

    async with connected(postgres.superuser_url()) as superuser:
        before = await shown()
        try:
            await change(dict.fromkeys(before, value))
            yield
        finally:
            await change(before)


def succeeded(ago="1 minute"):
    """SQL that gives every sweep a run that succeeded that long ago."""
    return f"""
        INSERT INTO quotum.sweep_runs (id, sweep, status, ended_at, leased_until)
        SELECT 'run_' || sweep, sweep, 'succeeded', clock_timestamp() - interval '{ago}', now()
        FROM unnest(ARRAY{[str(each) for each in Sweep]}) AS sweep;
    """
