"""`rediss://`, against a Valkey that speaks nothing but TLS."""

from contextlib import closing

import pytest

from quotum.base.errors import Unavailable
from quotum.base.settings import Settings
from quotum.dev import binaries
from quotum.dev.children import Child
from quotum.dev.valkey import CONFIG
from quotum_jobs.broker import Broker
from tests.drills.programs import HeldPort
from tests.support.certificates import Identity
from tests.support.workers import working


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    """Its URL, and the option that trusts it."""
    folder, port = tmp_path_factory.mktemp("valkey"), HeldPort()
    identity = Identity(folder)
    server = Child(
        [binaries.valkey_server(Settings().valkey_server), "-"],
        log=folder / "log",
        cwd=folder,
        stdin=f"{CONFIG}port 0\ntls-port {port.number}\ntls-auth-clients no\nrequirepass secret\n"
        f"tls-cert-file {identity.certificate}\ntls-key-file {identity.key}\n",
    )
    with closing(port):
        try:
            server.wait_until(lambda: "Ready to accept connections" in server.output())
            yield f"rediss://:secret@{port.address}/0", f"?ssl_ca_certs={identity.certificate}"
        finally:
            server.stop()


async def test_a_sweep_is_handed_over_and_reads_cost_windows_over_tls(deployment, secure):
    url = "".join(secure)
    async with working(deployment, url, cost_window_redis_url=url) as worker:
        run = await worker.sweep("settlement")

    assert (run.status, run.failed) == ("succeeded", 0)


async def test_a_redis_that_is_not_trusted_or_has_another_name_is_refused(secure):
    url, trusting = secure
    for wrong in (url, url.replace("127.0.0.1", "localhost") + trusting):
        with closing(Broker(wrong)) as broker, pytest.raises(Unavailable) as refusal:
            await broker.send("run_1")
        assert "secret" not in refusal.value.message
