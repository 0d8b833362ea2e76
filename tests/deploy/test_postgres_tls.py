import os
import re

import pytest

from tests.support.certificates import Identity
from tests.support.examples import ROOT
from tests.support.processes import quotum, serving
from tests.support.waiting import eventually

OPTIONS = re.search(r"`(\?sslmode=.+?)`", (ROOT / "docs/operating/security.md").read_text())[1]


@pytest.fixture
async def identity(postgres, superuser, tmp_path):
    """The one that Postgres shows while the test lasts."""
    own, data = Identity(tmp_path), postgres._cluster.data
    for name, path in {"server.crt": own.certificate, "server.key": own.key}.items():
        (data / name).write_bytes(path.read_bytes())
        (data / name).chmod(0o600)
        os.chown(data / name, data.stat().st_uid, -1)

    async def turn(state):
        await superuser.execute(f"ALTER SYSTEM SET ssl = {state}")
        await superuser.execute("SELECT pg_reload_conf()")
        await eventually(lambda: superuser.fetchval("SELECT current_setting('ssl') = $1", state))

    await turn("on")
    yield own
    await turn("off")


def trusting(deployment, authority):
    options = OPTIONS.replace("FILE", str(authority.certificate))
    return deployment.env | {
        "QUOTUM_DATABASE_URL": deployment.runtime_url + options,
        "QUOTUM_OWNER_DATABASE_URL": deployment.owner_url + options,
    }


async def test_the_documented_options_reach_only_a_postgres_that_they_trust(
    deployment, identity, tmp_path_factory
):
    env, stranger = trusting(deployment, identity), Identity(tmp_path_factory.mktemp("stranger"))

    (await quotum("migrate", env=env)).succeeded()
    async with serving(env, deployment.admin_key) as server:
        assert (await server.api.consume(await server.api.new_tenant("pro"), api_calls=1)).allowed

    (await quotum("migrate", env=trusting(deployment, stranger))).refused("verify failed")
