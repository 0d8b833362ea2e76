import subprocess

import pytest
import redis

from quotum.base.settings import Settings
from quotum.dev import binaries
from tests.deploy.kubelet import free_ports
from tests.support.processes import quotum


@pytest.fixture
def cluster(tmp_path):
    """The address of a Valkey in cluster mode that has every slot."""
    port, bus = map(str, free_ports([6379, 16379]).values())
    options = ["--bind", "127.0.0.1", "--port", port, "--cluster-port", bus, "--save", ""]
    command = [
        binaries.valkey_server(Settings().valkey_server),
        *options,
        "--cluster-enabled",
        "yes",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Ready to accept connections" in line for line in server.stdout)
            with redis.Redis("127.0.0.1", int(port)) as client:
                client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
            yield f"127.0.0.1:{port}"
        finally:
            server.kill()


async def test_a_sharded_redis_is_refused_by_saying_what_is_needed(deployment, cluster):
    env = deployment.env | {"QUOTUM_REDIS_URL": f"redis://{cluster}/0"}

    for command in ("worker", "sweep downgrade"):
        (await quotum(*command.split(), env=env)).refused(
            "QUOTUM_REDIS_URL", "cluster mode disabled"
        )
