"""Holds this tree to every recorded release. `test_checks` shows that these can fail."""

import json
import tomllib
from collections import Counter

import pytest
from standardwebhooks import Webhook

from quotum.base.caller import Caller
from quotum.base.db.revision import SCHEMA_REVISION
from quotum.base.schema.migrate import migrate
from quotum.base.settings import Environment
from quotum.limits.guards.managing import list_guards
from quotum.plans.catalog.applying import preview
from quotum.plans.catalog.reading import read_catalog
from tests.releases import record
from tests.releases.answers import ask, asked
from tests.releases.comparing import broken_names, differences
from tests.releases.names import public_names, types_not_in
from tests.releases.rare_events import tell_rare_events
from tests.releases.restoring import empty_tables, restored
from tests.releases.story import SWEEPS, told
from tests.support import guards
from tests.support.deployment import Deployment, connected
from tests.support.examples import ROOT
from tests.support.fake_stripe import fake_stripe
from tests.support.receivers import partner_server
from tests.support.workers import working

each_release = pytest.mark.parametrize("release", record.RELEASES, ids=str)


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr("quotum.base.outbox.courier.LOOK_EVERY_SECONDS", 0.02)
    monkeypatch.setattr("quotum_jobs.broker.LOOK_EVERY_MS", 20)


def test_the_first_release_is_on_record():
    assert "0.1.0" in map(str, record.RELEASES)


def test_the_clients_have_the_services_version():
    projects = [ROOT / "pyproject.toml", ROOT / "clients/python/pyproject.toml"]
    versions = {path: tomllib.loads(path.read_text())["project"]["version"] for path in projects}
    for path in ROOT.glob("clients/*/package*.json"):
        versions[path] = json.loads(path.read_text())["version"]

    assert len(set(versions.values())) == 1, versions


@each_release
def test_the_api_has_only_grown(release):
    checked = record.buf("breaking", "--against", release.folder / "api.binpb")

    assert checked.returncode == 0, checked.stdout + checked.stderr


async def test_every_public_name_is_still_there(postgres, redis_url):
    deployment = await Deployment.empty(postgres)
    async with told(deployment, redis_url) as story:
        empty = await empty_tables(deployment)
        await asked(story)  # As in a recording, where some questions cause webhooks.
        await tell_rare_events(story, deployment, redis_url)
        present = await public_names(deployment, story)
    await deployment.drop()

    assert empty == [], "Have the story put rows in these."
    assert types_not_in(present["webhooks"]) == [], "Have the story cause these."
    for release in record.RELEASES:
        assert list(broken_names(release.names, present)) == [], release


@each_release
def test_released_migrations_are_unchanged(release):
    rewritten = record.rewritten_migrations(release.read("schema.json"), record.migration_digests())

    assert rewritten == [], "Put these back, and make the change in a new revision."


@each_release
def test_changed_functions_come_with_a_new_revision(release):
    schema = release.read("schema.json")

    assert schema["routines"] == record.routines_digest() or schema["revision"] < SCHEMA_REVISION, (
        "Add a revision, even an empty one, or this code would start on that release's functions."
    )


@each_release
def test_its_catalog_reads_the_same(release):
    recorded, catalog = release.read("catalog.json"), read_catalog(release.folder / "catalog.yaml")

    assert list(differences(recorded, catalog.model_dump(mode="json"))) == []
    assert list(catalog.plans) == list(recorded["plans"])


@each_release
async def test_its_database_opens_after_migrating(release, postgres, redis_url):
    secrets = release.read("made_up_secrets.json")
    async with (
        partner_server() as partner,
        restored(postgres, release.read("dump.sql", partner.url)) as deployment,
    ):
        await migrate(deployment.owner_url, deployment.runtime_url, Environment.DEVELOPMENT)
        deployment.admin_key = secrets["keys"]["admin"]

        await its_catalog_is_the_applied_one(deployment, release)
        async with deployment.server(**secrets["settings"]) as api:
            for each in release.read("answers.json", partner.url):
                answer = await ask(api, secrets["keys"], *each["call"])
                assert list(differences(each["answer"], answer)) == [], each["call"]
            rights = await api.GetEntitlements(tenant_id="builder")
            assert dict(rights.features_not_in_plan) == {"retention_days": 0}
            await its_work_is_finished_and_not_repeated(deployment, redis_url, partner, secrets)
        await its_guards_hold(deployment, release)


async def its_catalog_is_the_applied_one(deployment, release):
    async with deployment.database() as database, database.reading(Caller("test")) as tx:
        changes, obstacles = await preview(tx, read_catalog(release.folder / "catalog.yaml"))
    assert not changes
    assert not obstacles


async def its_work_is_finished_and_not_repeated(deployment, redis_url, partner, secrets):
    async with (
        fake_stripe() as stripe,
        working(deployment, redis_url, **secrets["settings"], **stripe.settings) as worker,
    ):
        for sweep in SWEEPS:
            assert (await worker.sweep(sweep)).status == "succeeded"
        await worker.idle()

    verifier = Webhook(secrets["endpoint"])
    sent = Counter(verifier.verify(each.body, each.headers)["type"] for each in partner.received)
    assert sent["tenant.updated"] == 1
    assert not sent.keys() & {"trial.warning_sent", "membership.expired", "order.created"}
    assert stripe.meters.totals() == {"cus_acme": 7}


async def its_guards_hold(deployment, release):
    async with connected(deployment.owner_url) as owner:
        assert {guard.trouble for guard in await list_guards(owner)} == {None}
        with guards.refused():
            await owner.execute(guards.insert("builder"))
        await owner.execute("UPDATE projects SET archived = true WHERE tenant = 'builder'")
        await owner.execute(guards.insert("builder"))
        assert await guards.counts(owner) == {"builder": 1}
        if str(release) != "0.1.0":
            with guards.refused():
                await owner.execute("INSERT INTO boards VALUES ('studio', 'design')")
            await owner.execute("INSERT INTO boards VALUES ('studio', 'support')")
