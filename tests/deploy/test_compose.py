"""Has Compose read deploy/compose.yaml, and runs what it would as real processes."""

import json
import re
import shlex
import shutil
import stat
import subprocess
from contextlib import contextmanager
from pathlib import Path

import grpc
import pytest

from quotum.base.settings import Settings
from quotum.base.sweeps.schedule import Sweep
from quotum.dev import binaries
from quotum.dev.postgres import running_postgres
from tests.deploy.chart import CATALOG
from tests.deploy.kubelet import free_ports, succeeds, translator, while_running
from tests.support.api import Api
from tests.support.certificates import Identity
from tests.support.deployment import connected
from tests.support.examples import ROOT, example
from tests.support.processes import Finished, quotum, running
from tests.support.tools import program


@pytest.fixture
def folder(tmp_path):
    """A copy of deploy/, with new secrets."""
    ignored = shutil.ignore_patterns("secrets*", "helm")
    folder = shutil.copytree(ROOT / "deploy", tmp_path / "deploy", ignore=ignored)
    subprocess.run([folder / "compose/make-secrets.sh"], check=True, umask=0o077)
    return folder


def read_by_compose(folder):
    command = [program("docker-compose"), "-f", folder / "compose.yaml", "config", "--format=json"]
    env = {"HOME": str(folder), "DOCKER_HOST": f"unix://{folder}/no-engine"}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    return Finished(done.returncode, done.stdout, done.stderr)


@pytest.fixture
def config(folder):
    return json.loads(read_by_compose(folder).succeeded())


@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_a_key_with_dollar_signs_arrives_whole(folder, monkeypatch, quote):
    key = "$aact_prod_000Mzk::$aach_${x}#1=="
    with (folder / "secrets/settings.env").open("a") as settings:
        settings.write(f"QUOTUM_ASAAS_API_KEY={quote}{key}{quote}\r\n")

    worker = json.loads(read_by_compose(folder).succeeded())["services"]["worker"]

    # Compose doubles each dollar sign as it prints.
    given = worker["environment"]["QUOTUM_ASAAS_API_KEY"].replace("$$", "$")
    monkeypatch.setenv("QUOTUM_ASAAS_API_KEY", given)
    assert Settings().asaas_api_key.get_secret_value() == key


def test_secrets_are_private_to_the_host_readable_in_containers_and_made_once(folder):
    def contents():
        return {file: file.read_text() for file in (folder / "secrets").iterdir()}

    before = contents()

    subprocess.run([folder / "compose/make-secrets.sh"], check=True)

    assert contents() == before
    assert stat.S_IMODE((folder / "secrets").stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in before} == {0o644}
    assert len(set(re.findall("[0-9a-f]{64}", str(before)))) == 5


def test_only_loopback_is_published_and_only_the_migration_is_the_owner(config):
    services = config["services"]

    published = [port for each in services.values() for port in each.get("ports", [])]

    assert {port["host_ip"] for port in published} == {"127.0.0.1"}
    assert [name for name in services if "owner_database_url" in str(services[name])] == ["migrate"]
    for name in ("server", "worker", "migrate"):
        build = services[name]["build"]
        assert services[name]["read_only"]
        assert Path(build["context"], build["dockerfile"]).exists()


async def test_the_health_check_passes_when_the_http_port_has_tls(config, deployment, tmp_path):
    own = Identity(tmp_path)
    _, *command = config["services"]["server"]["healthcheck"]["test"]

    async with deployment.server(http_api=True, tls_cert=own.certificate, tls_key=own.key) as api:
        local = translator({"127.0.0.1:8080": api.replica.http_url.removeprefix("https://")})

        assert await succeeds(map(local, command))


class Host:
    """Gives each service its own secrets and ports, and the stores loopback addresses."""

    def __init__(self, config, postgres_port):
        self.services = config["services"]
        self._files = {name: Path(each["file"]) for name, each in config["secrets"].items()}
        self._stores = {5432: postgres_port, **free_ports([6379])}
        local = translator({"postgres": "127.0.0.1", "valkey": "127.0.0.1", **self._stores})
        for file in self._files.values():
            file.write_text(local(file.read_text()))

    def local(self, name, more=None):
        mounted = {
            f"/run/secrets/{each['source']}": self._files[each["source"]]
            for each in self.services[name]["secrets"]
        }
        return translator(mounted | self._stores | free_ports([50051, 8080]) | (more or {}))

    def environment(self, name, local):
        return {key: local(value) for key, value in self.services[name]["environment"].items()}

    def start(self, name, local):
        command = map(local, self.services[name]["command"])
        return running(*command, env=self.environment(name, local))

    async def is_healthy(self, name, local):
        kind, *command = self.services[name]["healthcheck"]["test"]
        assert kind == "CMD"
        return await succeeds(map(local, command))


async def initialise(host, postgres):
    """As the image does on an empty volume."""
    async with connected(postgres.superuser_url()) as superuser:
        await superuser.execute("DROP DATABASE quotum")
        await superuser.execute("DROP ROLE quotum_owner")
    local = host.local("postgres", {"pg_isready": postgres.bin_dir / "pg_isready"})
    assert Path(host.environment("postgres", local)["POSTGRES_PASSWORD_FILE"]).read_text()
    [script] = [
        Path(volume["source"])
        for volume in host.services["postgres"]["volumes"]
        if volume["target"].startswith("/docker-entrypoint-initdb.d/")
    ]
    psql = [postgres.bin_dir / "psql", "--no-psqlrc", "-vON_ERROR_STOP=1", postgres.superuser_url()]
    subprocess.run(psql, input=local(script.read_text()), text=True, check=True)
    assert await host.is_healthy("postgres", local)


@contextmanager
def valkey_of(host, folder):
    name, *arguments = map(host.local("valkey"), host.services["valkey"]["command"])
    assert name == "valkey-server"
    command = [binaries.valkey_server(Settings().valkey_server), *arguments, "--bind", "127.0.0.1"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Ready to accept connections" in line for line in server.stdout)
            yield
        finally:
            server.kill()


def typed(containing):
    """The arguments that the docs give to `docker compose run server`."""
    lines = (
        example("docs/operating/deployment.md", "docker compose up")
        .replace("\\\n", " ")
        .splitlines()
    )
    [line] = [each for each in lines if containing in each]
    return shlex.split(line.partition(" server ")[2])


async def test_the_services_start_in_production_and_decide_and_sweep(
    config, folder, tmp_path_factory, postgres_bin
):
    catalog = folder / "catalog.yaml"
    catalog.write_text(CATALOG)
    with running_postgres(tmp_path_factory.mktemp("stores"), postgres_bin) as postgres:
        host = Host(config, postgres.port)
        await initialise(host, postgres)
        async with host.start("migrate", host.local("migrate")) as migration:
            assert "for production" in (await migration.finished(120)).succeeded()
        on_server, on_worker = (
            host.local("server", {"/catalog.yaml": catalog}),
            host.local("worker"),
        )
        env = host.environment("server", on_server)
        assert not await host.is_healthy("server", on_server)

        with valkey_of(host, folder):
            async with (
                host.start("server", on_server) as server,
                host.start("worker", on_worker) as worker,
            ):
                await while_running(server, lambda: host.is_healthy("server", on_server))
                await while_running(worker, lambda: host.is_healthy("worker", on_worker))
                (await quotum(*map(on_server, typed("catalog apply")), env=env)).succeeded()
                key = (await quotum(*typed("key create"), env=env)).succeeded().strip()
                port = host.services["server"]["ports"][0]["target"]
                async with grpc.aio.insecure_channel(on_server(f"127.0.0.1:{port}")) as channel:
                    api = Api(channel, key)
                    answer = await api.consume(await api.new_tenant(), exports=1)
                swept = await quotum("sweep", Sweep.DOWNGRADE, "--wait", env=env)
                stopped = [await each.stop() for each in (server, worker)]

    assert (answer.allowed, answer.quotas[0].remaining) == (True, 19)
    assert "0 failed" in swept.succeeded()
    assert [each.code for each in stopped] == [0, 0]
