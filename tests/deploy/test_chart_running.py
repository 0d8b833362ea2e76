"""Installs the documented release as real processes, in production mode."""

import re
import secrets
import shlex
import ssl
from contextlib import asynccontextmanager
from types import SimpleNamespace

import grpc
import httpx
import pytest

from quotum.base.sweeps.schedule import Sweep
from tests.deploy.chart import (
    DOCUMENTED,
    PLAINTEXT,
    SIDECAR,
    WITH_HTTP_API,
    Release,
    pod_of,
    variables_of,
)
from tests.deploy.kubelet import Kubelet, free_ports
from tests.support.api import Api
from tests.support.certificates import Identity
from tests.support.deployment import Deployment, connected
from tests.support.examples import example
from tests.support.processes import quotum
from tests.support.waiting import eventually


def tls_secret(own, trusting):
    return {
        "tls.crt": own.certificate.read_bytes(),
        "tls.key": own.key.read_bytes(),
        "ca.crt": trusting.certificate.read_bytes(),
    }


@pytest.fixture(scope="module")
async def cluster(tmp_path_factory, postgres, valkey):
    release, database = Release(DOCUMENTED), await Deployment.empty(postgres)
    servers, callers = (Identity(tmp_path_factory.mktemp("identity")) for _ in range(2))
    held = {
        "quotum": {
            "database-url": database.runtime_url,
            "redis-url": valkey.url,
            "encryption-keys": secrets.token_hex(32) + "\n",
            "stripe-webhook-secrets": "whsec_" + secrets.token_hex(16),
        },
        "quotum-owner": {"database-url": database.owner_url},
        "quotum-tls": tls_secret(servers, trusting=callers),
        "shop-quotum-tls": tls_secret(callers, trusting=servers),
    }
    kubelet = Kubelet(tmp_path_factory.mktemp("volumes"), release, held)
    await run_hooks(kubelet, release)
    async with (
        kubelet.start(release.pods["quotum-server"]) as server,
        kubelet.start(release.pods["quotum-worker"]) as worker,
    ):
        for container in (server, worker):
            await container.wait_for("startupProbe")
            await container.wait_for("readinessProbe")
        command = example("docs/operating/deployment.md", "kubectl exec").splitlines()[0]
        words = shlex.split(command.partition(" -- quotum ")[2])
        key = (await quotum(*words, env=server.env)).succeeded().strip()
        yield SimpleNamespace(
            release=release,
            database=database,
            kubelet=kubelet,
            server=server,
            worker=worker,
            admin_key=key,
            servers=servers,
            callers=callers,
        )
        for container in (server, worker):
            (await container.process.stop()).succeeded()


async def run_hooks(kubelet, release):
    def weight(job):
        return int(job["metadata"]["annotations"]["helm.sh/hook-weight"])

    jobs = sorted(release.all("Job").values(), key=weight)
    return [(await kubelet.complete(pod_of(job))).succeeded() for job in jobs]


@asynccontextmanager
async def calling(cluster, shown=("tls.key", "tls.crt")):
    files = cluster.kubelet.secrets["shop-quotum-tls"]
    credentials = grpc.ssl_channel_credentials(files["ca.crt"], *(files[name] for name in shown))
    address = f"127.0.0.1:{cluster.server.ports['grpc']}"
    async with grpc.aio.secure_channel(address, credentials) as channel:
        yield Api(channel, cluster.admin_key)


async def test_the_first_key_decides_under_the_releases_catalog_over_mutual_tls(cluster):
    async with calling(cluster) as api:
        tenant = await api.new_tenant()
        answers = [await api.consume(tenant, exports=20), await api.consume(tenant, exports=1)]

    assert [answer.allowed for answer in answers] == [True, False]
    assert (await cluster.server.process.logged("serving"))["environment"] == "production"


async def test_a_caller_with_no_certificate_is_refused(cluster):
    async with calling(cluster, shown=()) as api:
        with pytest.raises(grpc.aio.AioRpcError) as refused:
            await api.GetCatalog()

    assert refused.value.code() is grpc.StatusCode.UNAVAILABLE


async def test_an_upgrade_runs_the_hooks_again_beside_the_servers(cluster):
    migrated, applied = await run_hooks(cluster.kubelet, cluster.release)

    assert "up to date, for production" in migrated
    assert "No changes" in applied


async def test_servers_and_workers_answer_their_probes_and_prometheus(cluster):
    [scrape] = cluster.release.all("PodMonitor")["quotum"]["spec"]["podMetricsEndpoints"]

    for container in (cluster.server, cluster.worker):
        assert await container.passes("livenessProbe")
        assert "quotum_" in (await container.get(scrape["port"], scrape["path"])).text


async def test_the_ingress_routes_the_console_widgets_and_gateways(cluster):
    [rule] = cluster.release.all("Ingress")["quotum-web"]["spec"]["rules"]
    prefixes = tuple(path["path"] + "/" for path in rule["http"]["paths"])
    url = f"http://127.0.0.1:{cluster.server.ports['http']}"

    async with httpx.AsyncClient(
        base_url=url, trust_env=False, follow_redirects=True, timeout=60
    ) as client:
        page = await client.get("/console")
        script = await client.get("/widgets/v1/widgets.js")
        unsigned = await client.post("/gateways/stripe", content="{}")

    assert (page.status_code, script.status_code, unsigned.status_code) == (200, 200, 401)
    needed = re.findall(r'(?:href|src|action)="(/[^"]*)"', page.text)
    assert needed
    for path in [*needed, page.url.path, script.url.path, unsigned.url.path]:
        assert f"{path}/".startswith(prefixes)


async def test_each_cron_job_has_its_sweep_run_by_the_worker(cluster):
    for job in cluster.release.all("CronJob").values():
        (await cluster.kubelet.complete(pod_of(job))).succeeded()

    async with connected(cluster.database.owner_url) as owner:

        async def ended():
            runs = await owner.fetch("SELECT * FROM quotum.sweep_runs")
            return all(run["ended_at"] for run in runs) and runs

        runs = await eventually(ended, 120)

    assert {(run["sweep"], run["error"] or None, run["failed"]) for run in runs} == {
        (sweep, None, 0) for sweep in Sweep
    }


async def test_a_server_starts_in_plaintext_where_that_was_chosen(cluster):
    async with cluster.kubelet.start(Release(PLAINTEXT).pods["quotum-server"]) as server:
        await server.wait_for("readinessProbe")
        async with grpc.aio.insecure_channel(f"127.0.0.1:{server.ports['grpc']}") as channel:
            api = Api(channel, cluster.admin_key)

            assert (await api.consume(await api.new_tenant(), exports=1)).allowed


async def test_with_the_http_api_its_port_has_tls_and_is_still_probed_and_scraped(cluster):
    release = Release(WITH_HTTP_API)
    scrapes = release.all("PodMonitor")["quotum"]["spec"]["podMetricsEndpoints"]
    trusting = ssl.create_default_context(cafile=cluster.servers.certificate)
    trusting.load_cert_chain(cluster.callers.certificate, cluster.callers.key)

    async with cluster.kubelet.start(release.pods["quotum-server"]) as server:
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            await server.wait_for(probe)
        for container in (server, cluster.worker):
            [scrape] = [each for each in scrapes if each["port"] in container.ports]
            page = await container.get(scrape["port"], scrape["path"], scrape.get("scheme", "http"))
            assert "quotum_" in page.text
        async with httpx.AsyncClient(verify=trusting, trust_env=False, timeout=30) as client:
            answer = await client.post(
                f"https://127.0.0.1:{server.ports['https']}/quotum.v1.CatalogService/GetCatalog",
                json={},
                headers={"authorization": f"Bearer {cluster.admin_key}"},
            )

    assert "starter" in answer.raise_for_status().text


async def test_an_application_decides_through_the_example_sidecar(cluster):
    pod = pod_of(SIDECAR)
    [application] = pod["spec"]["containers"]
    ports = free_ports([each["value"].rpartition(":")[2] for each in application["env"]])
    port, http_port = ports.values()
    service = cluster.release.all("Service")["quotum-headless"]
    name = "{name}.{namespace}.svc".format(**service["metadata"])
    upstream = f"{name}:{service['spec']['ports'][0]['port']}"
    assert upstream in str(pod), "Only a loopback address may be called."
    assert "QUOTUM_API_KEY" not in variables_of(pod)
    async with calling(cluster) as admin:
        tenant = await admin.new_tenant()
        key = (await admin.new_key("consume", "read")).key
    cluster.kubelet.secrets["shop-quotum-key"] = {"api-key": key}
    replacing = {upstream: f"127.0.0.1:{cluster.server.ports['grpc']}", **ports}

    async with cluster.kubelet.start(pod, replacing) as sidecar:
        await sidecar.wait_for("startupProbe")
        async with grpc.aio.insecure_channel(f"127.0.0.1:{port}") as channel:
            answer = await Api(channel, None).consume(tenant, exports=3)
        async with httpx.AsyncClient(trust_env=False, timeout=30) as client:
            url = f"http://127.0.0.1:{http_port}/quotum.v1.EntitlementService/GetEntitlements"
            (await client.post(url, json={"tenantId": tenant})).raise_for_status()
        metrics = await sidecar.get("quotum-metrics", "/metrics")
        (await sidecar.process.stop()).succeeded()

    assert (answer.allowed, answer.quotas[0].remaining) == (True, 17)
    assert "quotum_sidecar_calls_total{" in metrics.text
    assert not await sidecar.passes("startupProbe")
