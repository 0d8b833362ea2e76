"""What an orchestrator sees of a process whose surroundings fail."""

import signal
import socket

import httpx

from tests.support.patience import PATIENT, PATIENT_SECONDS
from tests.support.processes import running, serving
from tests.support.proxy import proxying
from tests.support.receivers import partner_server
from tests.support.waiting import eventually


async def test_a_worker_is_alive_but_not_ready_without_postgres_and_while_it_stops(
    deployment, api, redis_url
):
    postgres = f"127.0.0.1:{deployment.postgres.port}"
    limits = PATIENT | {"quotum_jobs.worker.FINISH_TIMEOUT_SECONDS": PATIENT_SECONDS}
    async with proxying(postgres) as proxy, partner_server() as partner:
        url = deployment.runtime_url.replace(postgres, proxy.address)
        env = deployment.env | {"QUOTUM_DATABASE_URL": url, "QUOTUM_REDIS_URL": redis_url}
        async with (
            running("worker", "--http-port", "0", env=env, limits=limits) as worker,
            httpx.AsyncClient(
                base_url=(await worker.logged("serving"))["http_url"], timeout=60
            ) as http,
        ):

            async def is_alive_and(saying):
                assert (await http.get("/healthz", timeout=30)).is_success
                return saying in (await http.get("/readyz", timeout=30)).text

            proxy.go_away()
            await eventually(lambda: is_alive_and("the database is away"))
            proxy.target, released = postgres, partner.hang()
            await api.SendTestWebhook(endpoint_id=(await partner.subscribe(api)).id)
            await partner.has_received(1)

            worker.send(signal.SIGTERM)
            await worker.logged("draining")
            assert await is_alive_and("shutting down")
            released.set()
            (await worker.finished()).succeeded()


async def test_a_silent_collector_holds_up_neither_calls_nor_the_exit(deployment):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        env = deployment.env | {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "OTEL_EXPORTER_OTLP_TIMEOUT": "100000",
            "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "1",
        }
        limits = {"quotum.base.telemetry.tracing.FLUSH_TIMEOUT_SECONDS": 0}
        async with serving(env, deployment.admin_key, limits) as server:
            assert await server.api.plan(await server.api.new_tenant("pro")) == "pro"
            (await server.stop()).succeeded()
            assert "dropped the last spans" in server.stderr
