"""The commands of docs/operating/upgrades.md, and a release's data in a `quotum dev` folder."""

import json
from datetime import UTC, timedelta

import asyncpg
import pytest
from sqlalchemy import make_url
from standardwebhooks import Webhook

from quotum.base.schema.migrate import migrate
from quotum.base.settings import Environment
from quotum.dev import folder
from quotum.dev.postgres import running_postgres
from quotum.limits.guards.managing import list_guards
from tests.releases import record
from tests.releases.answers import ask
from tests.releases.comparing import differences
from tests.releases.restoring import load, restored
from tests.releases.story import SECRETS, told
from tests.support import guards
from tests.support.deployment import Deployment, connected
from tests.support.examples import example, paste
from tests.support.fake_stripe import fake_stripe
from tests.support.processes import dev_stack
from tests.support.receivers import partner_server
from tests.support.workers import working

PAGE = "docs/operating/upgrades.md"


@pytest.fixture
def run(postgres_bin, tmp_path):
    async def run_example(containing, env):
        script = f'PATH="{postgres_bin}:$PATH"\n'
        return await paste(script + example(PAGE, containing), tmp_path, env)

    return run_example


async def with_only_a_superuser(postgres):
    async with connected(postgres.superuser_url()) as superuser:
        await superuser.execute("DROP DATABASE quotum")
        await superuser.execute("DROP ROLE quotum_owner")
    deployment = Deployment(postgres, "quotum")
    deployment.runtime_url = deployment.runtime_url.replace("quotum_runtime", "renamed_runtime")
    return deployment


async def test_a_backup_restores_into_a_new_cluster_and_nothing_is_billed_twice_or_missed(
    postgres, postgres_bin, redis_url, tmp_path_factory, run
):
    old = await Deployment.empty(postgres)
    async with told(old, redis_url) as story, fake_stripe() as stripe:
        settings = SECRETS | stripe.settings
        await run("pg_dump", old.env)
        backed_up = await story.api.GetEntitlements(tenant_id="acme")

        async with working(old, redis_url, **settings) as worker:
            await worker.sweep("settlement")
            await story.api.consume("acme", "forgotten", tokens=20)
            await worker.sweep("settlement")
            await worker.idle()
        assert stripe.meters.values == [7, 20]

        with running_postgres(tmp_path_factory.mktemp("new"), postgres_bin) as cluster:
            new = await with_only_a_superuser(cluster)
            new.admin_key = old.admin_key
            env = new.env | {
                "QUOTUM_REDIS_URL": redis_url,
                "ADMIN_URL": cluster.superuser_url(),
                "OWNER_PASSWORD": make_url(new.owner_url).password,
            }
            await run("pg_restore", env)
            async with new.server(**SECRETS) as api:
                assert await api.GetEntitlements(tenant_id="acme") == backed_up
                await api.set_clock(backed_up.as_of.ToDatetime(UTC) + timedelta(minutes=10))
            async with working(new, redis_url, **settings) as worker:
                async with new.server(**SECRETS) as api:
                    await api.consume("acme", "new", tokens=300)
                await run("quotum sweep settlement", env)
                await worker.idle()
            await the_barrier_and_the_guard_hold(new)

    assert stripe.meters.values == [7, 20, 300]
    events = {}
    for posted in story.partner.received:
        if event_id := posted.json.get("data", {}).get("event_id"):
            delivery = posted.headers["webhook-id"], posted.body
            assert events.setdefault(event_id, delivery) == delivery
    assert len(set(story.partner.ids)) == len(story.partner.ids) - 1


async def the_barrier_and_the_guard_hold(deployment):
    async with connected(deployment.runtime_url) as runtime:
        with pytest.raises(asyncpg.InsufficientPrivilegeError):
            await runtime.execute("UPDATE quotum.counters SET used = 0")
    async with connected(deployment.owner_url) as owner:
        assert [guard.trouble for guard in await list_guards(owner)] == [None, None]
        with guards.refused():
            await owner.execute(guards.insert("builder"))


@pytest.mark.parametrize("release", record.RELEASES, ids=str)
async def test_quotum_dev_opens_a_folder_with_a_releases_data(release, postgres_bin, tmp_path):
    secrets, directory = release.read("made_up_secrets.json"), tmp_path / "kept"
    kept = {
        "admin_key": secrets["keys"]["admin"],
        "encryption_key": secrets["settings"]["encryption_keys"],
    }
    async with partner_server() as partner:
        with folder.claim(directory), running_postgres(directory, postgres_bin) as postgres:
            await load(release.read("dump.sql", partner.url), postgres_bin, postgres.owner_url())
            (directory / "secrets.json").write_text(json.dumps(kept))

        env = {"QUOTUM_POSTGRES_BIN": str(postgres_bin)}
        async with dev_stack(directory, "--no-schedule", env=env) as stack:
            assert stack.facts["admin_key"] == kept["admin_key"]
            assert (await stack.api.consume("acme", "granted", exports=13)).replayed
            await partner.has_received(1)
            await stack.stop()

    posted = partner.received[0]
    assert Webhook(secrets["endpoint"]).verify(posted.body, posted.headers)


async def test_the_recorded_answers_notice_a_migration_that_loses_data(postgres):
    release = record.RELEASES[0]
    secrets = release.read("made_up_secrets.json")
    async with restored(postgres, release.read("dump.sql")) as deployment:
        await migrate(deployment.owner_url, deployment.runtime_url, Environment.DEVELOPMENT)
        async with connected(deployment.owner_url) as owner:
            await owner.execute("DELETE FROM quotum.decisions; DELETE FROM quotum.overrides")
        async with deployment.server(**secrets["settings"]) as api:
            changed = {
                each["call"][1]
                for each in release.read("answers.json")
                if any(differences(each["answer"], await ask(api, secrets["keys"], *each["call"])))
            }

    assert changed >= {"CheckAndConsume", "Refund", "ListOverrides", "GetEntitlements"}
    assert "ListOrders" not in changed
