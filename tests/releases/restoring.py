"""A release's dump in a new database, whose roles have names that the release never saw."""

import asyncio
import re
import secrets
import subprocess
from contextlib import asynccontextmanager

from sqlalchemy import make_url

from tests.support.deployment import Deployment, connected


def dumped(deployment):
    pg_dump = deployment.postgres.bin_dir / "pg_dump"
    command = [pg_dump, "--no-owner", "--no-privileges", deployment.owner_url]
    dump = subprocess.check_output(command, text=True)
    # Its headings, and the random key that it gives psql.
    dump = re.sub(r"(?m)^(--( .*)?|\\(un)?restrict .*)\n", "", dump)
    return re.sub(r"\n{3,}", "\n\n", dump).strip() + "\n"


async def empty_tables(deployment):
    """An unlogged table's rows last only for their transaction."""
    async with connected(deployment.owner_url) as owner:
        tables = await owner.fetch(
            "SELECT oid::regclass::text FROM pg_class WHERE relnamespace = 'quotum'::regnamespace"
            " AND relkind = 'r' AND relpersistence = 'p'"
        )
        return [t for (t,) in tables if not await owner.fetchval(f"SELECT EXISTS (TABLE {t})")]


async def load(dump, bin_dir, url):
    command = [bin_dir / "psql", "-Xq1", "--set=ON_ERROR_STOP=1", url]
    done = await asyncio.to_thread(
        subprocess.run, command, input=dump.encode(), capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


@asynccontextmanager
async def restored(postgres, dump):
    """Not yet migrated, so its runtime role does not exist."""
    name = f"restored_{secrets.token_hex(4)}"
    deployment = Deployment(postgres, name)
    url = make_url(deployment.owner_url)
    deployment.owner_url, deployment.runtime_url = (
        url.set(username=f"{name}_{role}").render_as_string(hide_password=False)
        for role in ("owner", "runtime")
    )
    async with connected(postgres.superuser_url()) as superuser:
        await superuser.execute(
            f"CREATE ROLE {name}_owner LOGIN CREATEROLE PASSWORD '{url.password}'"
        )
        await superuser.execute(f"CREATE DATABASE {name} OWNER {name}_owner")
    try:
        await load(dump, postgres.bin_dir, deployment.owner_url)
        yield deployment
    finally:
        await deployment.drop()
