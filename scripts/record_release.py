"""Records the version in pyproject.toml under tests/releases/, for later ones to be held to."""

import argparse
import asyncio
import json
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

from quotum.base.db.revision import SCHEMA_REVISION
from quotum.base.telemetry.logs import configure_logs
from quotum.dev import binaries
from quotum.dev.postgres import running_postgres
from quotum.dev.valkey import running_valkey
from quotum.plans.catalog.reading import read_catalog
from tests.releases import record
from tests.releases.answers import asked
from tests.releases.names import public_names, types_not_in
from tests.releases.rare_events import tell_rare_events
from tests.releases.restoring import dumped, empty_tables
from tests.releases.story import CATALOG, SECRETS, told
from tests.support.deployment import Deployment
from tests.support.examples import ROOT

# Its dumps load into every later Postgres, which does not hold the other way round.
OLDEST_POSTGRES = 15


async def gather(postgres, redis_url):
    """The text of each file, by name."""
    deployment = await Deployment.empty(postgres)
    async with told(deployment, redis_url) as story:
        if empty := await empty_tables(deployment):
            sys.exit(f"No rows in {', '.join(empty)}. Have tests/releases/story.py make some.")
        dump = dumped(deployment)
        calls = await asked(story)
        await tell_rare_events(story, deployment, redis_url)
        names = await public_names(deployment, story)
    if missing := types_not_in(names["webhooks"]):
        sys.exit(f"No webhook of {', '.join(missing)}. Have tests/releases/story.py cause one.")
    secrets = {"settings": SECRETS, "keys": story.keys, "endpoint": story.endpoint_secret}
    schema = {
        "revision": SCHEMA_REVISION,
        "routines": record.routines_digest(),
        "migrations": record.migration_digests(),
    }
    files = {
        "dump.sql": dump,
        "answers.json": "[\n" + ",\n".join(map(json.dumps, calls)) + "\n]\n",
        "made_up_secrets.json": as_json(secrets),
        "schema.json": as_json(schema),
        "names.txt": record.names_as_text(names),
        "catalog.yaml": CATALOG.read_text(),
        "catalog.json": as_json(read_catalog(CATALOG).model_dump(mode="json")),
    }
    return {
        name: text.replace(story.partner.url, record.PARTNER_URL) for name, text in files.items()
    }


def as_json(value):
    return json.dumps(value, indent=2) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replace", action="store_true", help="for one that is not yet published")
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    folder = record.FOLDER / version
    if not parser.parse_args().replace and folder.exists():
        sys.exit(f"{version} is recorded already. Raise the version in pyproject.toml.")

    configure_logs("critical")  # The story causes errors on purpose.
    with (
        tempfile.TemporaryDirectory() as stores,
        running_postgres(Path(stores), binaries.postgres_bin(major=OLDEST_POSTGRES)) as postgres,
        running_valkey(Path(stores), binaries.valkey_server()) as valkey,
    ):
        files = asyncio.run(gather(postgres, valkey.url))
    for name, text in files.items():
        if str(ROOT) in text or stores in text:
            sys.exit(f"{name} would hold a path of this machine. Keep that out of the record.")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    built = record.buf("build", "--exclude-source-info", "--output", folder / "api.binpb")
    if built.returncode:
        sys.exit(built.stderr + built.stdout)
    print(f"Recorded {version} in {folder.relative_to(ROOT)}.")


if __name__ == "__main__":
    main()
