import asyncio
import json
import re
import sqlite3
import sys
from contextlib import asynccontextmanager, closing

import httpx

from quotum.accounts.events.model import EventType
from quotum.delivery.webhooks.formats import TEST_TYPE
from tests.delivery.webhooks.deliveries import deliveries, state
from tests.support.examples import ROOT, example, last_answer, paste
from tests.support.processes import quotum

USUAL_URL = "http://127.0.0.1:9000"


@asynccontextmanager
async def example_receiver(folder, secret):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", example("docs/guides/webhooks.md", "class Receiver")),
        cwd=folder,
        env={"WEBHOOK_SECRET": secret, "PORT": "0"},
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        yield (await process.stdout.readline()).decode().strip()
    finally:
        process.kill()
        await process.wait()


async def test_the_manuals_receiver_stores_an_event_once_and_refuses_a_wrong_signature(
    deployment, api, worker, partner, own_ports, tmp_path
):
    (tmp_path / ".quotum").mkdir()
    (tmp_path / ".quotum/dev.env").write_text(
        f"export QUOTUM_ADDRESS={api.replica.grpc_address} QUOTUM_ADMIN_KEY={api.key}"
    )
    create = example("docs/guides/deliveries.md", "CreateEndpoint").replace(USUAL_URL, partner.url)
    made = last_answer(await paste(create, tmp_path))["endpoint"]

    async with example_receiver(tmp_path, made["secret"]) as url:
        own_ports.add(httpx.URL(url).port)
        await api.UpdateEndpoint(endpoint={"id": made["id"], "url": url})
        stranger = await partner.subscribe(api, url=url)
        await api.new_tenant(id="acme")
        await worker.idle()
        [sent] = await deliveries(api, endpoint_id=made["id"])
        await api.ReplayDelivery(delivery_id=sent.id)
        await worker.idle()

    [sent] = await deliveries(api, endpoint_id=made["id"])
    [forged] = await deliveries(api, endpoint_id=stranger.id)
    assert (state(sent), sent.attempt_count) == ("delivered", 2)
    assert forged.detail == "The endpoint answered 401."
    with closing(sqlite3.connect(tmp_path / "inbox.db")) as inbox:
        [(stored_id, kind, body)] = inbox.execute("SELECT * FROM events")
    assert (stored_id, kind) == (sent.id, "tenant.created")
    shown = json.loads(example("docs/guides/webhooks.md", '"event_id"'))
    assert set(json.loads(body)["data"]) == set(list(shown["data"])[:7])

    for line in example("docs/guides/deliveries.md", "delivery list").splitlines():
        (await quotum(*line.split()[1:], env=deployment.env)).succeeded()


def test_the_manual_lists_every_event_type_and_no_other():
    section = (ROOT / "docs/guides/webhooks.md").read_text().partition("## Event types")[2]
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", section, re.MULTILINE))

    assert sorted(re.findall(r"`(.*?)`", first_cells)) == sorted([*EventType, TEST_TYPE])
